#include "ScopDialect/Pipelines/Pipelines.h"

#include "ScopDialect/Lowering/Passes.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void scop::buildPlanningPipeline(OpPassManager &pm,
                                 const OptimizeOptions &options) {}

void scop::buildLoweringPipeline(OpPassManager &pm,
                                 const OptimizeOptions &options) {
  pm.addPass(createScopLower({options.report, options.budget}));
}

void scop::buildOptimizePipeline(OpPassManager &pm,
                                 const OptimizeOptions &options) {
  buildPlanningPipeline(pm, options);
  buildLoweringPipeline(pm, options);
}

void scop::buildToLLVMPipeline(OpPassManager &pm) {
  pm.addPass(createScopToLLVM());
}
