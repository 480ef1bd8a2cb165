#include "ScopDialect/Pipelines/Registration.h"

#include "ScopDialect/Analysis/Legality.h"
#include "ScopDialect/Lowering/Passes.h"
#include "ScopDialect/Pipelines/Pipelines.h"
#include "ScopDialect/Raising/Passes.h"
#include "ScopDialect/Scheduling/Passes.h"
#include "ScopDialect/Transforms/Passes.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

void scop::registerDialect(DialectRegistry &registry) {
  registry.insert<ScopDialect>();
  registerReferenceChecker(registry);
}

void scop::registerPasses() {
  registerRaisingPasses();
  registerTransformsPasses();
  registerSchedulingPasses();
  registerLoweringPasses();

  PassPipelineRegistration<OptimizeOptions>(
      "scop-plan", "Optimize loop nests, leaving regions that are not lowered",
      buildPlanningPipeline);
  PassPipelineRegistration<OptimizeOptions>(
      "scop-optimize", "Optimize loop nests, leaving upstream dialects",
      buildOptimizePipeline);
}
