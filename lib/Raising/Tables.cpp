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
  if (!load || !loadsTableOfVectors(load, *access.rowLoad) ||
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
  isl::set loaded;
  SmallVector<Access *> unsure;
  for (Access *access : members) {
    Block *block = (*access->rowLoad)->getBlock();
    if (!domains.getScope(block).isExact) {
      unsure.push_back(access);
      continue;
    }
    isl::set entries = domains.getImage(access->rowOffset, block);
    loaded = loaded.is_null() ? entries : loaded.unite(entries);
  }

  std::optional<Symbol> bytes;
  for (Access *access : unsure) {
    Block *block = access->op->getBlock();
    if (!loaded.is_null() &&
        domains.getImage(access->rowOffset, block).is_subset(loaded).is_true())
      continue;
    auto isNonNegative = [&](const Polynomial &value) {
      return succeeded(domains.discharge(
          Obligation{value, 0, INT64_MAX, block, access->op->getLoc()}, block));
    };
    if ((!bytes && !(bytes = findTableBytes(*access))) ||
        !isNonNegative(access->rowOffset) ||
        !isNonNegative(*bytes - access->rowOffset - sizeof(uint64_t)))
      return nest.refuse(access->op->getLoc(),
                         "a row pointer is only loaded under a condition",
                         "load it before the condition");
  }
  return success();
}
