// Partial results of reductions.

#include "Coordinates.h"
#include "Copies.h"
#include "Forms.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "ScopDialect/Analysis/Reductions.h"
#include "ScopDialect/Transforms/Remapping.h"
#include "Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::scop;

/// Combining the partial results costs about as much as one update of each.
static constexpr int64_t minUpdates = 8;

/// The number of loops outside the outermost one that updates a single element,
/// which nothing else in it touches.
static unsigned findScope(Model &model, Reduction reduction) {
  StmtOp statement = reduction.write.getStatement();
  auto isScope = [&](unsigned depth) {
    isl::map element = model.getTouched(reduction.write, depth);
    return element.is_single_valued().is_true() &&
           llvm::all_of(getAccesses(model, reduction.write.getStorage()),
                        [&](AccessOp other) {
                          return other == reduction.read ||
                                 other == reduction.write ||
                                 model.getCommonDepth(other.getStatement(),
                                                      statement) <= depth ||
                                 model.getTouched(other, depth)
                                     .is_disjoint(element)
                                     .is_true();
                        });
  };
  unsigned depth = model.getCommonDepth(statement, statement);
  while (depth > 0 && isScope(depth - 1))
    --depth;
  return depth;
}

/// The loop that suits the lanes best; of equals, the innermost.
static unsigned findLaneLoop(Model &model, StmtOp statement,
                             const isl::multi_aff &counters) {
  Workload work(model, statement);
  auto score = [&](unsigned loop) {
    int dim = Loop::get(0, counters.at(loop)).dim, sum = 0;
    for (const Walk &walk : work.walks)
      if (walk.dims & dimBit(dim))
        sum += walk.isContiguous(dim) ? 1 : -1;
    return std::pair(sum, loop);
  };
  auto scores = llvm::map_to_vector(llvm::seq(countOf(counters.size())), score);
  return scores.empty() ? 0 : llvm::max_element(scores)->second;
}

/// The scalars of the statements around a reduction would tie the iterations of
/// the loop at `depth` together. Gives each of those its own.
static void spreadScalars(Model &model, StmtOp statement, unsigned depth) {
  for (ScalarOp scalar :
       llvm::to_vector(model.getRegion().getBody().getOps<ScalarOp>())) {
    SmallVector<AccessOp> accesses = getAccesses(model, scalar);
    auto isAround = [&](AccessOp access) {
      return access.isCertain() && model.getCommonDepth(access.getStatement(),
                                                        statement) == depth + 1;
    };
    if (getByteSize(scalar, scalar.getElementType()) &&
        llvm::all_of(accesses, isAround) &&
        getPrivateDepth(model, scalar) > depth)
      moveIntoBuffer(model, scalar, accesses, depth + 1, depth);
  }
}

static LogicalResult split(Draft &draft, Reduction reduction) {
  Model &model = draft.model;
  StmtOp statement = reduction.write.getStatement();
  isl::multi_aff counters = getCounterFunction(model, statement);
  unsigned depth = countOf(counters.size());
  Type type = reduction.write.getValue().getType();
  if (!reduction.isReorderable || !model.isPlain(reduction.write) ||
      depth < 2 || !type.isIntOrFloat() || type.isInteger(1))
    return failure();
  unsigned scope = findScope(model, reduction);
  unsigned lanes = findLaneLoop(model, statement, counters);
  if (scope + (lanes >= scope) >= depth)
    return failure();
  isl::map times = model.getCounters(statement);
  if (draft.mayAskForSizes &&
      failed(requireExtent(model, times.range(), scope + (lanes == scope),
                           minUpdates)))
    return failure();

  // { S[i] -> [outer counters, and that of the lanes if it is not among them] }
  isl::map toPoints = sliceRange(times, 0, scope);
  if (lanes >= scope)
    toPoints = toPoints.flat_range_product(sliceRange(times, lanes, 1));
  Location loc = reduction.write.getLoc();
  StorageOp total = reduction.write.getStorage();
  BufferOp partial = model.createBuffer(loc, "partial", type, 1);
  isl::map slot =
      withRangeName(isl::map::from_aff(counters.at(lanes)), partial.getName());
  isl::map element = model.getRelation(reduction.write);

  for (bool starts : {false, true}) {
    isl::map toOwn = withRangeName(
        toPoints, model.getFreshName(starts ? "Start" : "Combine"));
    StmtOp added = model.createStatement(loc, toOwn.range().coalesce());
    isl::map own = withRangeName(
        sliceRange(getPoints(model, added), std::min(lanes, scope), 1),
        partial.getName());
    auto builder = OpBuilder::atBlockEnd(added.getBody());
    if (starts) {
      model.createWrite(
          builder, loc,
          arith::ConstantOp::create(builder, loc, getIdentity(reduction)),
          partial, own);
    } else {
      Value old =
          model.createRead(builder, loc, total, element.apply_domain(toOwn));
      Value term = model.createRead(builder, loc, partial, own);
      model.createWrite(builder, loc,
                        createUpdate(builder, reduction, old, term), total,
                        element.apply_domain(toOwn));
    }
    (starts ? insertBefore : insertAfter)(model, {statement, scope},
                                          nestPoints(model, added, scope));
  }
  if (lanes + 1 == scope)
    spreadScalars(model, statement, lanes);
  allowAnyOrder(reduction);
  for (AccessOp access : {reduction.read, reduction.write})
    model.redirect(access, partial, slot);
  return success();
}

LogicalResult scop::splitReductions(Draft &draft) {
  bool changed = false;
  for (Reduction reduction : findReductions(draft.model))
    changed |= succeeded(split(draft, reduction));
  return success(changed);
}
