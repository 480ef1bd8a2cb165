#include "ScopDialect/Pipelines/Pipelines.h"

#include "ScopDialect/Lowering/Passes.h"
#include "ScopDialect/Raising/Passes.h"
#include "ScopDialect/Scheduling/Passes.h"
#include "ScopDialect/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void scop::buildPlanningPipeline(OpPassManager &pm,
                                 const OptimizeOptions &options) {
  ScopRaiseOptions raise;
  raise.wrapRows = options.wrapRows;
  raise.sequences = true;
  raise.budget = options.budget;
  pm.addPass(createScopRaise(raise));
  // These six share two budgets, which keeps the sum for a nest in bounds.
  uint64_t share = llvm::divideCeil(options.budget, 3);
  // Undo what LLVM's scalar passes did: its scalars would forbid any
  // reordering.
  pm.addPass(createScopSimplify({share}));
  pm.addPass(createScopForward({share}));
  // A private scalar is faster than a buffer or an element of another type.
  pm.addPass(createScopDeLICM(
      {.mixedTypes = false, .shadows = false, .budget = share}));
  pm.addPass(createScopSimplify({share}));
  // Only now does a statement's shared work show, which splitting keeps whole.
  pm.addPass(createScopSplit({share}));
  pm.addPass(createScopSimplify({share}));
  pm.addPass(
      createScopSchedule({options.force, options.parallel, options.vectorBits,
                          options.vectorRegisters, options.l1Bytes,
                          options.l2Bytes, options.budget}));
}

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
