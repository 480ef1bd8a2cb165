// Scalar expansion along the loops in which a scalar is private.

#include "ScopDialect/Transforms/Remapping.h"
#include "Support.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPEXPAND
#include "ScopDialect/Transforms/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

/// Repeats each of `accesses` that writes a result of the region, for just the
/// instances that do so.
static void copyFinalWrites(Model &model, ScalarOp scalar,
                            ArrayRef<AccessOp> accesses) {
  SmallVector<AccessOp> writes = getWrites(model, scalar);
  for (AccessOp write :
       llvm::make_filter_range(accesses, llvm::IsaPred<WriteOp>)) {
    isl::set last = findDemand(model, write, writes).liveOut;
    if (!last.is_empty().is_false())
      continue;
    OpBuilder builder(write);
    builder.setInsertionPointAfter(write);
    model.createWrite(builder, write.getLoc(), write.getValue(), scalar,
                      model.getRelation(write).intersect_domain(last));
  }
}

void scop::giveOwnScalars(Model &model, ArrayRef<StmtOp> statements,
                          unsigned depth) {
  for (ScalarOp scalar :
       llvm::to_vector(model.getRegion().getBody().getOps<ScalarOp>())) {
    SmallVector<AccessOp> accesses = getAccesses(model, scalar);
    llvm::erase_if(accesses, [&](AccessOp access) {
      return !llvm::is_contained(statements, access.getStatement());
    });
    if (accesses.empty() || getPrivateDepth(model, scalar) < depth)
      continue;
    ScalarOp own = model.createScalar(scalar.getLoc(), scalar.getName(),
                                      scalar.getElementType(), scalar.getPhi());
    for (AccessOp access : accesses)
      model.redirect(access, own,
                     withRangeName(model.getRelation(access), own.getName()));
  }
}

void scop::moveIntoBuffer(Model &model, ScalarOp scalar,
                          ArrayRef<AccessOp> accesses, unsigned depth,
                          unsigned reused) {
  BufferOp buffer =
      model.createBuffer(scalar.getLoc(), (scalar.getName() + "_x").str(),
                         scalar.getElementType(), depth - reused);
  for (AccessOp access : accesses) {
    isl::map iteration =
        sliceRange(model.getCounters(access.getStatement()), reused,
                   depth - reused)
            .intersect_domain(model.getRelation(access).domain());
    model.redirect(access, buffer, withRangeName(iteration, buffer.getName()));
  }
  if (scalar.use_empty())
    scalar.erase();
}

StringRef scop::expand(Model &model, ScalarOp scalar) {
  if (!getByteSize(scalar, scalar.getElementType()))
    return "memory cannot hold its type";
  SmallVector<AccessOp> accesses = getAccesses(model, scalar);
  if (scalar.escapes()) {
    DenseSet<Operation *> read;
    for (const Lifetime &lifetime : computeLifetimes(model, scalar))
      read.insert(AccessOp(lifetime.write));
    llvm::erase_if(accesses, [&](AccessOp access) {
      return access.isWrite() && !read.contains(access);
    });
    if (accesses.empty())
      return "its value is only used after the region";
  }
  unsigned depth = getFedDepth(model, accesses);
  if (depth == 0)
    return "no loop starts each iteration with a new value in it";

  if (scalar.escapes())
    copyFinalWrites(model, scalar, accesses);
  moveIntoBuffer(model, scalar, accesses, depth);
  clearLoopMarks(model);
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
