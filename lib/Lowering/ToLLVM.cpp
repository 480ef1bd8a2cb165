// Takes a module down to the LLVM dialect with upstream's conversions.

#include "ScopDialect/Lowering/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/OpenMPToLLVM/ConvertOpenMPToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPTOLLVM
#include "ScopDialect/Lowering/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

namespace {
/// A pass, and the dialect whose ops call for it.
struct Step {
  StringRef dialect;
  std::unique_ptr<Pass> pass;
};
} // namespace

static std::vector<Step> getSteps() {
  std::vector<Step> steps;
  auto add = [&](StringRef dialect, std::unique_ptr<Pass> pass) {
    steps.push_back({dialect, std::move(pass)});
  };
  add("scop", createScopLower());
  add("linalg", createConvertLinalgToLoopsPass());
  add("vector", createConvertVectorToSCFPass());
  add("memref", memref::createExpandStridedMetadataPass());
  add("affine", createLowerAffinePass());
  add("complex", createConvertComplexToStandardPass());
  add("scf", createSCFToControlFlowPass());
  add("math", createConvertMathToLLVMPass());
  add("math", createConvertMathToLibmPass());
  add("vector", createConvertVectorToLLVMPass());
  add("complex", createConvertComplexToLLVMPass());
  add("memref", createFinalizeMemRefToLLVMConversionPass());
  add("func", createConvertFuncToLLVMPass());
  add("arith", createArithToLLVMConversionPass());
  add("index", createConvertIndexToLLVMPass());
  add("cf", createConvertControlFlowToLLVMPass());
  add("ub", createUBToLLVMConversionPass());
  add("omp", createConvertOpenMPToLLVMPass());
  add("builtin", createReconcileUnrealizedCastsPass());
  return steps;
}

namespace {
struct ToLLVM : scop::impl::ScopToLLVMBase<ToLLVM> {
  void getDependentDialects(DialectRegistry &registry) const override {
    for (const Step &step : getSteps())
      step.pass->getDependentDialects(registry);
  }

  /// Several of these passes also fold whatever they meet. Skipping the idle
  /// ones lets a module that is already lowered pass through untouched.
  void runOnOperation() override {
    for (Step &step : getSteps()) {
      WalkResult search = getOperation().getBody()->walk([&](Operation *op) {
        return op->getName().getDialectNamespace() == step.dialect
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      });
      if (!search.wasInterrupted())
        continue;
      OpPassManager pipeline(ModuleOp::getOperationName());
      pipeline.addPass(std::move(step.pass));
      if (failed(runPipeline(pipeline, getOperation())))
        return signalPassFailure();
    }
  }
};
} // namespace
