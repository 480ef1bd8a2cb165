// Scalar expansion along the loops in which a scalar is private.

#include "Support.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPEXPAND
#include "ScopDialect/Transforms/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

/// Returns why `scalar` stays, if it does.
static StringRef expand(Model &model, ScalarOp scalar) {
  if (scalar.escapes())
    return "its value is used after the region";
  if (!getByteSize(scalar, scalar.getElementType()))
    return "memory cannot hold its type";
  unsigned depth = getPrivateDepth(model, scalar);
  if (depth == 0)
    return "no loop starts each iteration with a new value in it";

  BufferOp buffer =
      model.createBuffer(scalar.getLoc(), (scalar.getName() + "_x").str(),
                         scalar.getElementType(), depth);
  for (AccessOp access : getAccesses(model, scalar)) {
    isl::map iteration =
        sliceRange(model.getCounters(access.getStatement()), 0, depth)
            .intersect_domain(model.getRelation(access).domain());
    model.redirect(access, buffer, withRangeName(iteration, buffer.getName()));
  }
  // Only a failure of isl hides accesses, and then the region is restored.
  if (scalar.use_empty())
    scalar.erase();
  return {};
}

static void expandAll(Model &model) {
  unsigned expanded = 0;
  for (ScalarOp scalar :
       llvm::to_vector(model.getRegion().getBody().getOps<ScalarOp>())) {
    StringRef refusal = expand(model, scalar);
    if (refusal.empty())
      ++expanded;
    else
      reportRefusal(model, "scop-expand", "NotExpanded", scalar,
                    [&] { return refusal.str(); });
  }
  if (expanded > 0)
    clearLoopMarks(model);
  reportCounts(model, "scop-expand", {{"expanded", expanded}});
}

namespace {
struct ExpandPass : scop::impl::ScopExpandBase<ExpandPass> {
  using Base::Base;
  void runOnOperation() override {
    transformRegions(getOperation(), "scop-expand", budget, expandAll);
  }
};
} // namespace
