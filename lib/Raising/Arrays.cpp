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

/// Which member of its table's entries holds the row pointer.
static int64_t getRowField(const Access &access) {
  int64_t step = access.rowOffset.withoutConstant().getContent();
  return step ? llvm::mod(access.rowOffset.getConstantTerm(), step) : 0;
}

/// All accesses to a written base are one array. Others need not be, so those
/// that are unknown or at unrelated offsets get their own.
SmallVector<SmallVector<Access *>> Arrays::group() {
  using Origin = std::tuple<Symbol, bool, int64_t>;
  auto getOrigin = [](const Access &access) {
    return Origin(access.base, access.rowLoad.has_value(), getRowField(access));
  };
  std::set<Origin> written;
  for (Access &access : llvm::make_second_range(accesses))
    if (access.op.isWrite())
      written.insert(getOrigin(access));

  std::map<std::pair<Origin, std::optional<Polynomial>>, unsigned> indices;
  SmallVector<SmallVector<Access *>> groups;
  for (Access &access : llvm::make_second_range(accesses)) {
    std::optional<Polynomial> shift;
    if (access.offset && !access.rowLoad && !written.count(getOrigin(access))) {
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
  SmallVector<Polynomial, 0> foreign, rows;
  int64_t commonSize = 0;
  for (Access *access : members) {
    int64_t size = getByteSize(nest.region, access->op.getType());
    area.ops.push_back(access->op);
    area.isWritten |= access->op.isWrite();
    commonSize = std::gcd(commonSize, size);
    rows.push_back(access->rowOffset);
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
  area.hasRows = members.front()->rowLoad.has_value();
  if (area.hasRows && failed(checkTable(members)))
    return;
  Polynomial origin = members.front()->base;
  Shape shape{{{commonSize, {}}}, commonSize, true};
  if (!footprints.empty()) {
    Polynomial shift = area.hasRows ? 0 : getCommonTerms(foreign);
    for (Footprint &footprint : footprints)
      footprint.offset -= shift;
    origin += shift;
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

  if (area.hasRows) {
    int64_t field = getRowField(*members.front()), step = 0;
    for (Polynomial &row : rows)
      step = std::gcd(step, (row -= field).getContent());
    step = std::max<int64_t>(step, 1);
    for (Polynomial &row : rows)
      row = row.divideFactors(step);
    origin += field;
    area.strides.push_back(step);
  }
  for (const Dimension &dimension : shape.dimensions)
    area.strides.push_back(dimension.stride);
  area.pointer = setUp.getValue(
      origin, LLVM::LLVMPointerType::get(nest.region.getContext()));
  area.isInjective = shape.isInjective && !area.hasRows;
  area.element =
      IntegerType::get(nest.region.getContext(), 8 * shape.elementSize);
  for (MemoryOp op : llvm::reverse(area.ops))
    if (getByteSize(nest.region, op.getType()) == shape.elementSize)
      area.element = op.getType();

  unsigned known = 0;
  for (auto [access, row] : llvm::zip(members, rows)) {
    SmallVector<Polynomial, 0> subscripts;
    if (area.hasRows)
      subscripts.push_back(row);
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

  if (area.hasRows) {
    Area &table = areas.emplace_back();
    table.pointer = area.pointer;
    table.strides = {area.strides.front()};
    table.element = area.pointer.getType();
    table.extent =
        area.extent.project_out(isl::dim::set, 1, shape.dimensions.size());
    for (Access *access : members)
      table.ops.push_back(*access->rowLoad);
  }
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
             area.hasRows);
}

BufferOp Arrays::getBuffer(Area &area, ArrayRef<Access *> members) {
  Location loc = members.front()->op->getLoc();
  if (!area.isInjective || area.extent.is_null() ||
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
  if (&written == &other ? written.isInjective
                         : llvm::none_of(written.ops, mayConflict))
    return success();
  if (!isTestable) {
    auto *unknown = llvm::find_if(accesses, [&](const auto &entry) {
      Operation *op = entry.first;
      return !entry.second.offset &&
             llvm::any_of((written.extent.is_null() ? written : other).ops,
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
  ArrayOp first = getArray(written), second = getArray(other);
  OpBuilder builder = setUp.getBuilder();
  if (first == second)
    RequireInjectiveOp::create(builder, first.getLoc(), first);
  else
    RequireDisjointOp::create(builder, first.getLoc(), first, second);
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
      if (access.op.isWrite() && !access.rowLoad && access.offset &&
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
