// The tests on a table of rows load every entry in its extent, so the source
// must load each too, or the table must be known to have it.

#include "Arrays.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Whether it loads the start of a `std::vector`, which the end follows in both
/// libstdc++ and libc++.
static bool loadsStartOfVector(MemoryOp load) {
  LLVM::TBAATagAttr tag = load.getTag();
  StringRef type = tag ? tag.getBaseType().getId() : "";
  return tag && tag.getOffset() == 0 &&
         ((type.starts_with("_ZTSNSt12_Vector_base") &&
           type.ends_with("_Vector_impl_dataE")) ||
          type.starts_with("_ZTSNSt3__16vectorI"));
}

/// A load that LLVM has moved out of a condition loses its type. Then the signs
/// are a reference to three pointers, the first of which leads to vectors.
static bool loadsTableOfVectors(LLVM::LoadOp table, MemoryOp row) {
  constexpr int64_t vectorBytes = 24;
  return loadsStartOfVector(MemoryOp(table)) ||
         (!MemoryOp(table).getTag() && loadsStartOfVector(row) &&
          getDereferenceableBytes(table.getAddr()) == vectorBytes);
}

/// Whether the object that a pointer leads into lasts as long as the function.
static bool outlivesNest(Value pointer) {
  while (auto member = pointer.getDefiningOp<LLVM::GEPOp>())
    pointer = member.getBase();
  return getDereferenceableBytes(pointer) > 0 ||
         isa_and_present<LLVM::AllocaOp, LLVM::AddressOfOp>(
             pointer.getDefiningOp());
}

std::optional<Symbol> Arrays::findTableBytes(const Access &access) {
  Symbol table = access.base;
  Type pointer = LLVM::LLVMPointerType::get(nest.region.getContext());
  auto load = setUp.getValue(table, pointer).getDefiningOp<LLVM::LoadOp>();
  if (!load || !loadsTableOfVectors(load, access.hops.front().load) ||
      (load->getParentOp() != nest.region && !outlivesNest(load.getAddr())))
    return std::nullopt;
  ImplicitLocOpBuilder builder(load.getLoc(), setUp.getBuilder());
  auto getMember = [&](int32_t index) -> Value {
    Value address = LLVM::GEPOp::create(builder, pointer, pointer,
                                        load.getAddr(), {LLVM::GEPArg(index)});
    return LLVM::PtrToIntOp::create(
        builder, builder.getI64Type(),
        LLVM::LoadOp::create(builder, pointer, address));
  };
  Value start = getMember(0), end = getMember(1);
  // The vector may have grown since a load before the nest.
  Value isSame = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, start,
                                       setUp.getInteger(table));
  Value exists = arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, start,
                                       setUp.getInteger(0));
  RequireOp::create(builder, arith::AndIOp::create(builder, isSame, exists));
  return symbols.getLeaf(SymbolKind::Parameter,
                         arith::SubIOp::create(builder, end, start),
                         Interval::ofSignedBits(64));
}

LogicalResult Arrays::checkTable(ArrayRef<Access *> members) {
  auto getEntries = [&](Access *access, Block *block) {
    return domains.getImage(
        llvm::map_to_vector<0>(access->hops,
                               [](const Hop &hop) { return hop.offset; }),
        block);
  };
  isl::set loaded;
  SmallVector<Access *> unsure;
  for (Access *access : members) {
    Block *block = access->hops.back().load->getBlock();
    if (!domains.getScope(block).isExact) {
      unsure.push_back(access);
      continue;
    }
    isl::set entries = getEntries(access, block);
    loaded = loaded.is_null() ? entries : loaded.unite(entries);
  }

  std::optional<Symbol> bytes;
  for (Access *access : unsure) {
    Block *block = access->op->getBlock();
    if (!loaded.is_null() &&
        getEntries(access, block).is_subset(loaded).is_true())
      continue;
    auto isNonNegative = [&](const Polynomial &value) {
      return succeeded(domains.discharge(
          Obligation{value, 0, INT64_MAX, block, access->op->getLoc()}, block));
    };
    const Polynomial &entry = access->hops.front().offset;
    if (access->hops.size() > 1 ||
        (!bytes && !(bytes = findTableBytes(*access))) ||
        !isNonNegative(entry) ||
        !isNonNegative(*bytes - entry - sizeof(uint64_t)))
      return nest.refuse(access->op->getLoc(),
                         "a row pointer is only loaded under a condition",
                         "load it before the condition");
  }
  return success();
}

int64_t Access::getField() const {
  if (hops.empty())
    return 0;
  const Polynomial &entry = hops.front().offset;
  int64_t step = entry.withoutConstant().getContent();
  return step ? llvm::mod(entry.getConstantTerm(), step) : 0;
}

void Arrays::describeHops(
    Area &area, ArrayRef<Access *> members,
    MutableArrayRef<SmallVector<Polynomial, 0>> subscripts) {
  int64_t field = members.front()->getField();
  area.origin += field;
  for (unsigned level : llvm::seq(area.levels)) {
    int64_t step = 0;
    for (auto [access, row] : llvm::zip(members, subscripts)) {
      row.push_back(access->hops[level].offset - (level == 0 ? field : 0));
      step = std::gcd(step, row.back().getContent());
    }
    step = std::max<int64_t>(step, 1);
    for (SmallVector<Polynomial, 0> &row : subscripts)
      row.back() = row.back().divideFactors(step);
    area.strides.push_back(step);
  }
}

/// Entries of one table are only loaded. Those that lead to further tables are
/// followed too, so the source must follow the same.
bool Arrays::mayScan(const Area &area, ArrayRef<Access *> members,
                     ArrayRef<SmallVector<Polynomial, 0>> subscripts) {
  if (area.levels < 2)
    return true;
  // { [row subscripts] }
  isl::set loaded =
      isl::set::empty(isl::space(area.extent.ctx(), 0, area.levels));
  for (auto [access, row] : llvm::zip(members, subscripts)) {
    ArrayRef<Hop> hops = ArrayRef(access->hops).take_front(area.levels);
    for (const Hop &hop : hops.drop_back())
      if (!isNeverWritten(nest, hop.load))
        return false;
    if (Block *block = hops.back().load->getBlock();
        domains.getScope(block).isExact)
      loaded = loaded.unite(
          domains.getImage(ArrayRef(row).take_front(area.levels), block));
  }
  isl::set box =
      domains.translator.getUniverse({}).intersect_params(setUp.getContext());
  for (unsigned dim : llvm::seq(area.levels)) {
    isl::set side =
        area.extent
            .project_out(isl::dim::set, dim + 1, area.strides.size() - dim - 1)
            .project_out(isl::dim::set, 0, dim)
            .remove_divs();
    box = isl::manage(isl_set_flat_product(
        box.release(), isl::set(side.simple_hull()).release()));
  }
  return box.is_subset(loaded).is_true();
}

void Arrays::addTables(Area &area, ArrayRef<Access *> members,
                       ArrayRef<SmallVector<Polynomial, 0>> subscripts) {
  if (area.levels == 0)
    return;
  Area &table = areas.emplace_back();
  table.origin = area.origin;
  table.pointer = area.pointer;
  table.levels = area.levels - 1;
  table.strides.assign(area.strides.begin(),
                       area.strides.begin() + area.levels);
  table.element = area.pointer.getType();
  table.extent = area.extent.project_out(isl::dim::set, area.levels,
                                         area.strides.size() - area.levels);
  for (Access *access : members)
    table.ops.push_back(access->hops[table.levels].load);
  area.table = &table;
  area.hasOwnRows = llvm::all_of(table.ops, loadsStartOfVector);
  area.mayBeScanned = mayScan(area, members, subscripts);
  addTables(table, members, subscripts);
}
