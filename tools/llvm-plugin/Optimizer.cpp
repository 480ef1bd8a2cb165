#include "Optimizer.h"

#include "Export.h"
#include "Remarks.h"
#include "ScopDialect/Pipelines/Pipelines.h"
#include "ScopDialect/Pipelines/Registration.h"
#include "Splice.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::plugin;

namespace {
class Optimizer {
public:
  Optimizer(const Settings &settings, const OptimizeOptions &options,
            llvm::FunctionAnalysisManager &analyses,
            llvm::FunctionPassManager &cleanUp);

  /// Fails with a diagnostic, and then has added nothing to the function.
  LogicalResult run(llvm::Function &function);

  MLIRContext &getContext() { return context; }

private:
  std::vector<Outlined> outlineRegions(Imported &imported,
                                       llvm::LoopInfo &loops);
  void install(llvm::Function &function, ArrayRef<Outlined> nests,
               const Exported &exported);

  const Settings &settings;
  const OptimizeOptions &options;
  llvm::FunctionAnalysisManager &analyses;
  llvm::FunctionPassManager &cleanUp;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  PassManager planning{&context}, lowering{&context}, toLLVM{&context};
};
} // namespace

Optimizer::Optimizer(const Settings &settings, const OptimizeOptions &options,
                     llvm::FunctionAnalysisManager &analyses,
                     llvm::FunctionPassManager &cleanUp)
    : settings(settings), options(options), analyses(analyses),
      cleanUp(cleanUp) {
  DialectRegistry registry;
  registerDialect(registry);
  registerLLVMDialectImport(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerOpenMPDialectTranslation(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);

  buildPlanningPipeline(planning, options);
  buildLoweringPipeline(lowering, options);
  buildToLLVMPipeline(toLLVM);
  for (PassManager *passes : {&planning, &lowering, &toLLVM})
    passes->enableVerifier(false);
}

std::vector<Outlined> Optimizer::outlineRegions(Imported &imported,
                                                llvm::LoopInfo &loops) {
  std::vector<Outlined> nests;
  SmallVector<RegionOp> regions;
  // The test of a sequence goes before that of its first nest.
  imported.function.walk<WalkOrder::PreOrder>(
      [&](RegionOp region) { regions.push_back(region); });
  for (RegionOp region : regions) {
    if (settings.printRegions)
      llvm::errs() << region << '\n';
    // A gate would hide the failures that the report is there to count.
    FailureOr<Outlined> nest =
        outline(region, imported, loops, /*wantsGate=*/!options.report);
    if (succeeded(nest))
      nests.push_back(std::move(*nest));
  }
  return nests;
}

void Optimizer::install(llvm::Function &function, ArrayRef<Outlined> nests,
                        const Exported &exported) {
  for (llvm::Function *added : exported.functions)
    cleanUp.run(*added, analyses);
  for (const Outlined &nest : nests)
    splice(nest, exported, analyses);
  function.addFnAttr(doneAttribute);
  analyses.invalidate(function, llvm::PreservedAnalyses::none());
}

LogicalResult Optimizer::run(llvm::Function &function) {
  // Now each loop has one way in, and values leave it only through the PHIs of
  // its exit blocks. The passes after this one ask for the same form.
  analyses.invalidate(function,
                      llvm::LoopSimplifyPass().run(function, analyses));
  analyses.invalidate(function, llvm::LCSSAPass().run(function, analyses));
  llvm::LoopInfo &loops = analyses.getResult<llvm::LoopAnalysis>(function);

  FailureOr<Imported> imported = importFunction(function, context);
  if (failed(imported) || failed(planning.run(*imported->module)))
    return failure();
  std::vector<Outlined> nests = outlineRegions(*imported, loops);
  if (nests.empty())
    return success();

  imported->dropBody();
  if (failed(lowering.run(*imported->module)))
    return failure();
  llvm::erase_if(nests, [](Outlined &nest) { return nest.eraseIfRestored(); });
  if (nests.empty())
    return success();
  if (failed(toLLVM.run(*imported->module)))
    return failure();

  FailureOr<Exported> exported = exportFunctions(*imported, function);
  if (failed(exported))
    return failure();
  install(function, nests, *exported);
  return success();
}

void plugin::optimize(ArrayRef<llvm::Function *> functions,
                      const Settings &settings,
                      llvm::FunctionAnalysisManager &analyses,
                      llvm::FunctionPassManager &cleanUp) {
  auto options = OptimizeOptions::createFromString(settings.pipelineOptions);
  if (!options)
    return functions.front()->getContext().emitError(
        "invalid options for Scop: " + settings.pipelineOptions);
  Optimizer optimizer(settings, *options, analyses, cleanUp);
  RemarkForwarder remarks(optimizer.getContext(), *functions.front());
  for (llvm::Function *function : functions) {
    remarks.setFunction(*function);
    (void)optimizer.run(*function);
  }
}
