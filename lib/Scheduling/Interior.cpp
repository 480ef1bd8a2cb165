// Tests for the border of a grid, as in `if (j > 0) sum += a[i][j - 1]`, keep a
// loop from vectors. The iterations that pass them all need none.

#include "Forms.h"
#include "Pieces.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "ScopDialect/Support/Relations.h"

#include <isl/aff.h>

using namespace mlir;
using namespace mlir::scop;

/// A test that fails further in than this is about more than a border.
static constexpr int64_t maxBorder = 8;

/// Whether `all` adds only a border to `interior`, and at an end of the
/// innermost loop.
static bool isBordered(const isl::set &interior, const isl::set &all) {
  bool cutsRows = false;
  for (const isl::aff &distance : getConstraints(interior.simple_hull())) {
    if (isl_aff_involves_dims(distance.get(), isl_dim_in, 0, getRank(all)) !=
        isl_bool_true)
      continue;
    std::optional<int64_t> least = toInteger(all.min_val(distance));
    if (!least || *least < -maxBorder)
      return false;
    cutsRows |= *least < 0 &&
                isl_aff_involves_dims(distance.get(), isl_dim_in,
                                      getRank(all) - 1, 1) == isl_bool_true;
  }
  return cutsRows;
}

LogicalResult scop::separateInterior(Draft &draft) {
  Model &model = draft.model;
  ScheduleNode root = model.getSchedule();
  ArrayRef<ScheduleNode> body = root.findParent(draft.statement)->children;
  if (body.size() < 2 ||
      !llvm::all_of(body, std::mem_fn(&ScheduleNode::isLeaf)))
    return failure();
  unsigned depth = model.getCommonDepth(draft.statement, draft.statement);
  isl::set interior = model.getCounters(draft.statement).range(),
           all = interior;
  for (const ScheduleNode &leaf : body)
    if (isl::set own = model.getCounters(leaf.statement).range();
        !own.is_equal(all).is_true() && !isThin(own)) {
      interior = interior.intersect(own).coalesce();
      all = all.unite(own).coalesce();
    }
  if (countOf(interior.n_basic_set()) != 1 || isThin(interior) ||
      !isBordered(interior, all))
    return failure();

  // Any other scalar would tie the interior to the border.
  for (const ScheduleNode &leaf : body)
    for (AccessOp write : StmtOp(leaf.statement).getAccesses())
      if (write.isWrite() && isa<ScalarOp>(write.getStorage()) &&
          getPrivateDepth(model, write.getStorage()) < depth)
        return failure();

  // The two groups share no iteration, so either may come first in the body.
  SmallVector<StmtOp> inside = setApart(
      model, llvm::map_to_vector(body, std::mem_fn(&ScheduleNode::statement)),
      interior);
  if (inside.empty() || model.hasFailed())
    return failure();
  root = model.getSchedule();
  std::ranges::stable_partition(
      root.findParent(inside.front())->children, [&](const ScheduleNode &leaf) {
        return llvm::is_contained(inside, leaf.statement);
      });
  model.setSchedule(root);
  return success();
}
