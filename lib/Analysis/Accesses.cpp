#include "ScopDialect/Analysis/Accesses.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::scop;

StorageOp scop::findStorage(RegionOp region, StringRef name) {
  for (StorageOp storage : region.getStorage())
    if (storage.getName() == name)
      return storage;
  return nullptr;
}

SmallVector<ArrayOp> scop::findArrays(RegionOp region, Value base) {
  SmallVector<ArrayOp> arrays;
  for (ArrayOp array : region.getBody().getOps<ArrayOp>())
    if (array.getBase() == base)
      arrays.push_back(array);
  return arrays;
}

SmallVector<AccessOp> scop::getWrites(Model &model, StorageOp storage) {
  return llvm::filter_to_vector(getAccesses(model, storage),
                                llvm::IsaPred<WriteOp>);
}

SmallVector<AccessOp> scop::getReads(Model &model, StorageOp storage) {
  return llvm::filter_to_vector(getAccesses(model, storage),
                                llvm::IsaPred<ReadOp>);
}

AccessKind scop::getKind(AccessOp access) {
  if (!access.isWrite())
    return AccessKind::Read;
  return access.isCertain() ? AccessKind::MustWrite : AccessKind::MayWrite;
}

isl::union_map scop::collectElements(Model &model, AccessKind kind,
                                     StorageOp storage) {
  isl::union_map all = isl::union_map::empty(model.getIsl().get());
  for (StmtOp statement : model.getRegion().getStatements())
    for (AccessOp access : statement.getAccesses())
      if (getKind(access) == kind &&
          (!storage || access.getStorage() == storage))
        all = all.unite(model.getElements(access).to_union_map());
  return all.coalesce();
}

std::optional<SmallVector<int64_t>>
scop::getSubscriptSteps(Model &model, AccessOp access, const isl::map &schedule,
                        unsigned dim) {
  // { [t] -> A[a] }
  isl::map elements = model.getRelation(access).apply_domain(schedule);
  isl::set times = model.getDomain(access.getStatement()).apply(schedule);
  if (dim >= getRank(times) || access.getAddress())
    return std::nullopt;
  isl::map later = isl::map::from_domain_and_range(times, times);
  for (unsigned other : llvm::seq(getRank(times)))
    later = other == dim
                ? later.order_lt(isl::dim::in, dim, isl::dim::out, dim)
                : later.equate(isl::dim::in, other, isl::dim::out, other);
  isl::set deltas =
      later.lexmin().apply_domain(elements).apply_range(elements).deltas();

  SmallVector<int64_t> steps(getRank(deltas), 0);
  if (deltas.is_empty().is_true())
    return steps;
  for (auto [subscript, step] : llvm::enumerate(steps)) {
    std::optional<int64_t> least = getConstantMin(deltas, subscript);
    if (!least || least != getConstantMax(deltas, subscript))
      return std::nullopt;
    step = *least;
  }
  return model.hasFailed() ? std::nullopt : std::optional(steps);
}

std::optional<int64_t> scop::getStride(Model &model, AccessOp access,
                                       const isl::map &schedule, unsigned dim) {
  auto steps = getSubscriptSteps(model, access, schedule, dim);
  if (!steps)
    return std::nullopt;
  StorageOp storage = access.getStorage();
  auto array = dyn_cast<ArrayOp>(*storage);
  int64_t size = getByteSize(access, storage.getElementType()), bytes = 0;
  for (auto [subscript, step] : llvm::enumerate(*steps)) {
    if (step == 0)
      continue;
    // The rows of a buffer get their length only when it is lowered.
    int64_t stride = ShapedType::kDynamic, term;
    if (array && subscript >= array.getRows())
      stride = array.getStaticStrides()[subscript];
    else if (!array && subscript + 1 == steps->size())
      stride = size;
    if (ShapedType::isDynamic(stride) ||
        llvm::MulOverflow(step, stride, term) ||
        llvm::AddOverflow(bytes, term, bytes))
      return std::nullopt;
  }
  if (bytes == 0)
    return 0;
  return bytes % size == 0 ? std::optional(bytes / size) : std::nullopt;
}

std::optional<int64_t> scop::getStride(Model &model, AccessOp access) {
  isl::map counters = model.getCounters(access.getStatement());
  unsigned depth = getRangeRank(counters);
  return depth == 0 ? 0 : getStride(model, access, counters, depth - 1);
}
