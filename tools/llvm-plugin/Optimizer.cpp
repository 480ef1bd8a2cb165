#include "Optimizer.h"

#include "Export.h"
#include "Outline.h"
#include "Remarks.h"
#include "ScopDialect/Pipelines/Pipelines.h"
#include "ScopDialect/Pipelines/Registration.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::plugin;

static bool hasVector(llvm::Type *type) {
  return type->isVectorTy() || llvm::any_of(type->subtypes(), hasVector);
}

/// Rewires the way into the nest, and returns the call of the gate, if any:
///   if (gate(...) && fast(...)) goto exit; else goto original;
static llvm::CallInst *callBeforeNest(const Outlined &nest,
                                      llvm::Function *gate,
                                      llvm::Function *fast) {
  // The new loops have no lifetime markers, so these last the whole function.
  for (llvm::Value *variable : nest.scopedVariables)
    for (llvm::User *user : llvm::make_early_inc_range(variable->users()))
      if (auto *marker = dyn_cast<llvm::LifetimeIntrinsic>(user))
        marker->eraseFromParent();

  llvm::BasicBlock *before = nest.entry->getParent();
  llvm::BasicBlock *original = before->splitBasicBlock(nest.entry, "scop.else");
  before->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(nest.location);

  llvm::CallInst *isLarge = nullptr;
  if (gate) {
    auto *large = llvm::BasicBlock::Create(builder.getContext(), "scop.large",
                                           before->getParent(), original);
    isLarge = builder.CreateCall(gate, nest.arguments);
    // Only small sizes feel the spills around the call, so they go on its side.
    builder.CreateCondBr(
        isLarge, large, original,
        llvm::MDBuilder(builder.getContext()).createBranchWeights(1, 15));
    builder.SetInsertPoint(large);
  }
  llvm::CallInst *outcome = builder.CreateCall(fast, nest.arguments);
  // The original nest may still follow, and keeps its values in registers.
  if (const llvm::Triple &triple = fast->getParent()->getTargetTriple();
      triple.isX86_64() || triple.isAArch64()) {
    fast->setCallingConv(llvm::CallingConv::PreserveMost);
    outcome->setCallingConv(llvm::CallingConv::PreserveMost);
  }
  auto *done = llvm::BasicBlock::Create(builder.getContext(), "scop.done",
                                        before->getParent(), original);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 0), done, original);

  builder.SetInsertPoint(done);
  unsigned field = 1;
  llvm::Value *position = nest.exits.size() > 1
                              ? builder.CreateExtractValue(outcome, field++)
                              : builder.getInt32(0);
  for (llvm::BasicBlock *exit : nest.exits)
    for (llvm::PHINode &phi : exit->phis())
      phi.addIncoming(builder.CreateExtractValue(outcome, field++), done);
  llvm::SwitchInst *choice = builder.CreateSwitch(position, nest.exits.front());
  for (auto [index, exit] : llvm::drop_begin(llvm::enumerate(nest.exits)))
    choice->addCase(builder.getInt32(index), exit);
  return isLarge;
}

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
  SmallVector<Outlined> outlineRegions(Imported &imported,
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

SmallVector<Outlined> Optimizer::outlineRegions(Imported &imported,
                                                llvm::LoopInfo &loops) {
  SmallVector<Outlined> nests;
  SmallVector<RegionOp> regions;
  // The test of a sequence goes before that of its first nest.
 imported.function.walk<WalkOrder::PreOrder>([&](RegionOp region) { regions.push_back(region); });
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
  for (const Outlined &nest : nests) {
    llvm::Function *gate = exported.byName.lookup(nest.gateName);
    llvm::Function *fast = exported.byName.lookup(nest.fastName);
    fast->addFnAttr(llvm::Attribute::NoInline);
    // This decides in which registers vectors are passed, and `fast` has none.
    if (hasVector(fast->getFunctionType()))
      function.removeFnAttr("min-legal-vector-width");
    llvm::CallInst *call = callBeforeNest(nest, gate, fast);
    llvm::InlineFunctionInfo info;
    if (call && llvm::InlineFunction(*call, info).isSuccess()) {
      analyses.clear(*gate, gate->getName());
      gate->eraseFromParent();
    }
  }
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
  SmallVector<Outlined> nests = outlineRegions(*imported, loops);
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
