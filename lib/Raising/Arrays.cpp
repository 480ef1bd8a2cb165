#include "Arrays.h"

#include <numeric>

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// The terms that all of `values` have.
static Polynomial getCommonTerms(ArrayRef<Polynomial> values) {
  return values.front().filter([&](const Monomial &monomial) {
    return llvm::all_of(values, [&](const Polynomial &value) {
      return value.getFactor(monomial) == values.front().getFactor(monomial);
    });
  });
}

/// All accesses to a written base are one array. Others need not be, so those
/// that are unknown or at unrelated offsets get their own.
SmallVector<SmallVector<Access *>> Arrays::group() {
  using Origin = std::tuple<Symbol, size_t, int64_t>;
  auto getOrigin = [](const Access &access) {
    return Origin(access.base, access.hops.size(), access.getField());
  };
  std::set<Origin> written;
  for (Access &access : llvm::make_second_range(accesses))
    if (access.op.isWrite())
      written.insert(getOrigin(access));

  std::map<std::pair<Origin, std::optional<Polynomial>>, unsigned> indices;
  SmallVector<SmallVector<Access *>> groups;
  for (Access &access : llvm::make_second_range(accesses)) {
    std::optional<Polynomial> shift;
    if (access.offset && access.hops.empty() &&
        !written.count(getOrigin(access))) {
      SmallVector<Polynomial, 0> rest{*access.offset};
      shift = 0;
      for (const Dimension &dimension : divideByStrides(symbols, rest))
        *shift +=
            getForeignTerms(dimension.subscripts.front()) * dimension.stride;
      *shift += getForeignTerms(rest.front());
    }
    auto [entry, isNew] =
        indices.try_emplace({getOrigin(access), shift}, groups.size());
    if (isNew)
      groups.emplace_back();
    groups[entry->second].push_back(&access);
  }
  return groups;
}

void Arrays::setRelation(Access &access, ArrayRef<Polynomial> subscripts,
                         Area &area) {
  const Scope &scope = domains.getScope(access.op->getBlock());
  isl::map relation =
      domains.translator.getMap(subscripts, scope.counters, scope.conditions);
  // { [i] -> [a..., any] } for the dimensions that an unknown access lacks.
  relation =
      relation.add_dims(isl::dim::out, area.strides.size() - subscripts.size());
  isl::map performed = relation.intersect_domain(scope.domain);
  access.relation =
      scope.isExact
          ? relation
          : performed.project_out(isl::dim::in, scope.depth,
                                  scope.counters.size() - scope.depth);

  isl::set elements = performed.range();
  int64_t extra = getByteSize(nest.region, access.op.getType()) /
                      getByteSize(nest.region, area.element) -
                  1;
  if (extra > 0 && access.offset) {
    SmallVector<Polynomial, 0> last(subscripts);
    last.back() += extra;
    elements = elements.unite(domains.getImage(last, access.op->getBlock()));
  }
  elements = dropStrides(elements.intersect_params(setUp.getContext()));
  area.extent =
      area.extent.is_null() ? elements : area.extent.unite(elements).coalesce();
}

void Arrays::describe(ArrayRef<Access *> members) {
  Area &area = areas.emplace_back();
  SmallVector<Footprint, 0> footprints;
  SmallVector<Polynomial, 0> foreign;
  int64_t commonSize = 0;
  for (Access *access : members) {
    int64_t size = getByteSize(nest.region, access->op.getType());
    area.ops.push_back(access->op);
    area.isWritten |= access->op.isWrite();
    commonSize = std::gcd(commonSize, size);
    if (access->offset)
      footprints.push_back({*access->offset, size, access->op->getBlock()});
  }
  assumeContiguous(members.front()->base, footprints);
  unifyStrides(footprints);
  for (const Footprint &footprint : footprints)
    foreign.push_back(getForeignTerms(footprint.offset));
  for (Access *access : members)
    if (access->mustBeUnchanged && area.isWritten)
      return (void)nest.refuse(access->op->getLoc(),
                               "the nest changes what it tests");
  area.levels = members.front()->hops.size();
  if (area.levels != 0 && failed(checkTable(members)))
    return;
  area.origin = members.front()->base;
  Shape shape{{{commonSize, {}}}, commonSize, true};
  if (!footprints.empty()) {
    Polynomial shift = area.levels != 0 ? 0 : getCommonTerms(foreign);
    for (Footprint &footprint : footprints)
      footprint.offset -= shift;
    area.origin += shift;
    shape = findShape(symbols, domains, footprints, area.isWritten,
                      area.isWritten && nest.wrapsRows);
  }
  for (const Dimension &dimension : shape.dimensions)
    for (const Polynomial &subscript : dimension.subscripts)
      if (!domains.translator.canTranslate(subscript))
        return (void)nest.refuse(
            members.front()->op->getLoc(),
            "the subscripts of an array do not fit together");
  if (area.isWritten && nest.evaluator.hasRunTimeSteps &&
      shape.hasRivalDimensions())
    return (void)nest.refuse(members.front()->op->getLoc(),
                             "loops walk a written array with different steps",
                             "make the steps constant");
  if (footprints.size() != members.size() &&
      llvm::any_of(area.ops, [&](MemoryOp op) {
        return getByteSize(nest.region, op.getType()) != shape.elementSize;
      }))
    return (void)nest.refuse(
        members.front()->op->getLoc(),
        "accesses of several sizes have unknown subscripts");

  SmallVector<SmallVector<Polynomial, 0>> rows(members.size());
  describeHops(area, members, rows);
  for (const Dimension &dimension : shape.dimensions)
    area.strides.push_back(dimension.stride);
  area.pointer = setUp.getValue(
      area.origin, LLVM::LLVMPointerType::get(nest.region.getContext()));
  area.isInjective = shape.isInjective;
  area.element =
      IntegerType::get(nest.region.getContext(), 8 * shape.elementSize);
  for (MemoryOp op : llvm::reverse(area.ops))
    if (getByteSize(nest.region, op.getType()) == shape.elementSize)
      area.element = op.getType();

  unsigned known = 0;
  for (auto [access, row] : llvm::zip(members, rows)) {
    SmallVector<Polynomial, 0> subscripts = row;
    if (access->offset) {
      for (const Dimension &dimension : shape.dimensions)
        subscripts.push_back(dimension.subscripts[known]);
      ++known;
    }
    setRelation(*access, subscripts, area);
  }
  accessed.emplace_back(&area, members);
  // Strides may need loads, which must all be known before the checks.
  for (const Polynomial &stride : area.strides)
    setUp.getInteger(stride);

  addTables(area, members, rows);
  if (!area.extent.is_bounded().is_true())
    area.extent = {};
}

ArrayOp Arrays::getArray(Area &area) {
  if (area.array)
    return area.array;
  SmallVector<Value> dynamicStrides;
  SmallVector<int64_t> staticStrides;
  for (const Polynomial &stride : area.strides) {
    staticStrides.push_back(stride.asConstant().value_or(ShapedType::kDynamic));
    if (!stride.asConstant())
      dynamicStrides.push_back(setUp.getInteger(stride));
  }
  DataLayout layout = DataLayout::closest(nest.region);
  uint64_t natural = layout.getTypeABIAlignment(area.element), least = natural;
  for (MemoryOp op : area.ops)
    if (op.getAlignment() != 0)
      least = std::min(least, op.getAlignment());

  OpBuilder builder = setUp.getBuilder();
  std::string name = setUp.getFreshName(
      area.pointer, "A",
      llvm::range_size(nest.region.getBody().getOps<ArrayOp>()));
  SetAttr extent;
  if (!area.extent.is_null())
    extent = model.getAttr(
        withName(area.extent.gist_params(setUp.getContext()), name));
  return area.array = ArrayOp::create(
             builder, area.ops.front()->getLoc(),
             builder.getType<StorageType>(), name, area.pointer, dynamicStrides,
             staticStrides, area.element, extent,
             least < natural ? builder.getI32IntegerAttr(least) : nullptr,
             area.levels);
}

BufferOp Arrays::getBuffer(Area &area, ArrayRef<Access *> members) {
  Location loc = members.front()->op->getLoc();
  if (!area.isInjective || area.levels != 0 || area.extent.is_null() ||
      llvm::any_of(members, [&](Access *access) {
        return access->needsAddress || access->op.getType() != area.element;
      })) {
    (void)nest.refuse(loc, "memory that the nest allocates needs an address",
                      "allocate it before the outermost loop");
    return nullptr;
  }
  return model.createBuffer(loc, "T", area.element, area.strides.size());
}

/// Checks that `written` overlaps neither itself nor `other`.
LogicalResult Arrays::check(Area &written, Area &other) {
  bool isTestable = !written.extent.is_null() && !other.extent.is_null();
  bool isAccessed =
      llvm::is_contained(llvm::make_first_range(accessed), &other);
  auto mayConflict = [&](MemoryOp first) {
    return llvm::any_of(other.ops, [&](MemoryOp second) {
      return (first.isWrite() || second.isWrite()) &&
             mayAlias(nest, first, second, !isTestable || !isAccessed);
    });
  };
  if (&written != &other && llvm::none_of(written.ops, mayConflict))
    return success();
  // Two vectors share no storage, so it is enough that they are two.
  Area *first = &written, *second = &other;
  while (first->hasOwnRows && second->hasOwnRows &&
         (first != second || first->isInjective)) {
    first = first->table;
    second = second->table;
  }
  if (first->levels == 0 && second->levels == 0) {
    std::optional<int64_t> gap = (first->origin - second->origin).asConstant();
    bool areMembers = first != &written && first->strides == second->strides &&
                      gap && *gap % first->strides.front().getConstantTerm();
    if (first == second ? first->isInjective : areMembers)
      return success();
  }
  return require(*first, *second);
}

LogicalResult Arrays::require(Area &first, Area &second) {
  if (first.extent.is_null() || second.extent.is_null()) {
    auto *unknown = llvm::find_if(accesses, [&](const auto &entry) {
      Operation *op = entry.first;
      return !entry.second.offset &&
             llvm::any_of((first.extent.is_null() ? first : second).ops,
                          [&](MemoryOp member) { return member.get() == op; });
    });
    return nest.refuse(
        unknown == accesses.end() ? nest.region.getLoc()
                                  : unknown->first->getLoc(),
        "a subscript has no known bounds, so aliasing cannot be tested",
        "declare the pointers restrict, or keep the subscript affine and "
        "from wrapping",
        /*invitesCaution=*/true);
  }
  for (Area *area : {&first, &second})
    if (!area->mayBeScanned)
      return nest.refuse(area->ops.front()->getLoc(),
                         "the test for aliasing would follow pointers that "
                         "the nest may leave alone or change",
                         "index one array, or one table of rows");
  ArrayOp a = getArray(first), b = getArray(second);
  OpBuilder builder = setUp.getBuilder();
  if (a == b)
    RequireInjectiveOp::create(builder, a.getLoc(), a);
  else
    RequireDisjointOp::create(builder, a.getLoc(), a, b);
  return success();
}

LogicalResult Arrays::declare() {
  for (ArrayRef<Access *> members : group())
    if (!nest.refusal && !model.hasFailed())
      describe(members);
  if (nest.refusal || model.hasFailed())
    return failure();
  for (const Hoister::Load &load : hoister.getLoads()) {
    // The test would always fail, as when a step in time swaps two vectors.
    Polynomial address =
        nest.evaluator.get(load.originals.front().getAddress()).value;
    for (Access &access : llvm::make_second_range(accesses))
      if (access.op.isWrite() && access.hops.empty() && access.offset &&
          *access.offset + access.base == address)
        return nest.refuse(access.op->getLoc(),
                           "the store changes a size or a pointer that the "
                           "nest goes on to use");
    Area &area = areas.emplace_back();
    area.pointer = load.address;
    area.element = load.originals.front().getType();
    area.strides = {getByteSize(nest.region, area.element)};
    area.extent = model.getIsl().parseSet("{ [0] }");
    area.ops = load.originals;
  }

  setUp.emitRangeChecks();
  for (auto &[area, members] : accessed) {
    Operation *storage = nest.isTemporary(members.front()->base)
                             ? getBuffer(*area, members).getOperation()
                             : getArray(*area);
    if (!storage)
      return failure();
    for (Access *access : members)
      access->array = cast<StorageOp>(storage);
  }
  for (auto [index, written] : llvm::enumerate(areas))
    for (auto [otherIndex, other] : llvm::enumerate(areas))
      if (written.isWritten && (otherIndex >= index || !other.isWritten) &&
          failed(check(written, other)))
        return failure();
  return success();
}
