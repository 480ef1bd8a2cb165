#include "ScopDialect/Analysis/Reductions.h"
#include "Support.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPMARKREDUCTIONS
#include "ScopDialect/Transforms/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

static void markReductions(Model &model) {
  RegionOp region = model.getRegion();
  region.walk([](AccessOp access) { access->removeAttr(reductionAttrName); });
  SmallVector<Reduction> reductions = findReductions(model);
  unsigned reorderable = 0;
  for (auto [read, write, kind, isReorderable] : reductions) {
    auto name = StringAttr::get(region.getContext(), getName(kind));
    read->setAttr(reductionAttrName, name);
    write->setAttr(reductionAttrName, name);
    reorderable += isReorderable;
  }
  reportCounts(
      model, "scop-mark-reductions",
      {{"reductions", reductions.size()}, {"reorderable", reorderable}});
}

namespace {
struct MarkReductionsPass
    : scop::impl::ScopMarkReductionsBase<MarkReductionsPass> {
  using Base::Base;
  void runOnOperation() override {
    transformRegions(getOperation(), "scop-mark-reductions", budget,
                     markReductions);
  }
};
} // namespace
