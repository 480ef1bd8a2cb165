// Scop as a pass plugin for clang, flang and opt: when it runs, and on what.

#include "Invariants.h"
#include "Optimizer.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Vectorize/SLPVectorizer.h"

using namespace llvm;
using namespace mlir::scop::plugin;

// Each `-scop-<name>` sets the option `<name>` of `--scop-optimize`.
static cl::opt<bool> force("scop-force",
                           cl::desc("Rewrite nests even without a gain"));
static cl::opt<bool> parallel("scop-parallel",
                              cl::desc("Run loops on OpenMP threads"));
static cl::opt<bool> report("scop-report",
                            cl::desc("Count the run-time tests that pass"));
static cl::opt<bool> wrapRows("scop-wrap-rows",
                              cl::desc("Let columns leave their row"));
static cl::opt<uint64_t> amounts[] = {
    cl::opt<uint64_t>("scop-vector-bits", cl::desc("Vector width")),
    cl::opt<uint64_t>("scop-vector-registers", cl::desc("Vector registers")),
    cl::opt<uint64_t>("scop-l1-bytes", cl::desc("First-level data cache")),
    cl::opt<uint64_t>("scop-l2-bytes", cl::desc("Second-level cache")),
    cl::opt<uint64_t>("scop-budget", cl::desc("isl operations per pass"))};

static cl::opt<bool> print("scop-print",
                           cl::desc("Print the regions before lowering them"));

static std::string getPipelineOptions() {
  std::string text;
  raw_string_ostream stream(text);
  auto add = [&](const auto &option) {
    if (option.getNumOccurrences())
      stream << option.ArgStr.drop_front(strlen("scop-")) << '='
             << option.getValue() << ' ';
  };
  for (const cl::opt<bool> *flag : {&force, &parallel, &report, &wrapRows})
    add(*flag);
  for_each(amounts, add);
  return StringRef(text).rtrim().str();
}

static bool mayOptimize(const Function &function) {
  return !function.isDeclarationForLinker() && !function.hasOptNone() &&
         !function.hasOptSize() &&
         !function.hasFnAttribute(Attribute::StrictFP) &&
         !function.isPresplitCoroutine() &&
         !function.hasFnAttribute(Attribute::NoImplicitFloat) &&
         !function.hasFnAttribute(doneAttribute);
}

static bool hasOpaqueCall(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &instruction) {
    auto *call = dyn_cast<CallBase>(&instruction);
    // Functions of numbers alone, such as complex products, often lack
    // attributes.
    auto isNumber = [](Value *argument) {
      return argument->getType()->isFloatingPointTy();
    };
    return call && (call->arg_empty() || !all_of(call->args(), isNumber)) &&
           isModAndRefSet(
               call->getMemoryEffects().getModRef(IRMemLocation::Other));
  });
}

/// The cheap test that keeps nearly all functions away from MLIR.
static bool hasCandidate(Function &function,
                         FunctionAnalysisManager &analyses) {
  bool wantsReasons =
      OptimizationRemarkEmitter::allowExtraAnalysis(function, passName);
  LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  return any_of(loops.getLoopsInPreorder(), [&](const Loop *loop) {
    return (force || !loop->isInnermost()) &&
           (wantsReasons || none_of(loop->blocks(), hasOpaqueCall));
  });
}

namespace {
class ScopPass : public PassInfoMixin<ScopPass> {
public:
  explicit ScopPass(PassBuilder &builder) {
    // New functions have missed the simplifications that all others have had.
    cantFail(builder.parsePassPipeline(
        cleanUp, "lower-expect,sroa,early-cse<memssa>,simplifycfg,"
                 "instcombine<no-verify-fixpoint>,"
                 "loop-mssa(loop-rotate,licm),simplifycfg,loop(indvars),gvn,"
                 "instcombine<no-verify-fixpoint>,adce"));
  }

  static StringRef name() { return passName; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &moduleAnalyses) {
    FunctionAnalysisManager &analyses =
        moduleAnalyses.getResult<FunctionAnalysisManagerModuleProxy>(module)
            .getManager();
    SmallVector<Function *> candidates;
    for (Function &function : module)
      if (mayOptimize(function) && hasCandidate(function, analyses))
        candidates.push_back(&function);
    if (candidates.empty())
      return PreservedAnalyses::all();

    optimize(candidates, {getPipelineOptions(), print}, analyses, cleanUp);

    // `optimize` has invalidated the analyses of the functions that it changed.
    PreservedAnalyses preserved;
    preserved.preserve<FunctionAnalysisManagerModuleProxy>();
    preserved.preserveSet<AllAnalysesOn<Function>>();
    // Calls may now pass on the address of a global that nothing passed before.
    moduleAnalyses.invalidate(module, preserved);
    RecomputeGlobalsAAPass().run(module, moduleAnalyses);
    return preserved;
  }

private:
  FunctionPassManager cleanUp;
};
} // namespace

/// Where Scop has made the vectors, LLVM's SLP vectorizer would spend long on
/// the rest: addresses and bounds.
static bool isWorthRunning(StringRef pass, Any unit) {
  const auto *function = any_cast<const Function *>(&unit);
  return pass != SLPVectorizerPass::name() || !function ||
         !(*function)->hasFnAttribute(vectorizedAttribute);
}

static void registerCallbacks(PassBuilder &builder) {
  if (auto *callbacks = builder.getPassInstrumentationCallbacks())
    callbacks->registerShouldRunOptionalPassCallback(isWorthRunning);
  // Here inlining and the scalar passes are done, and vectorizing is to come.
  // With LTO the pass runs when compiling, so the linker needs no plugin.
  builder.registerOptimizerEarlyEPCallback(
      [&builder](ModulePassManager &passes, OptimizationLevel level,
                 ThinOrFullLTOPhase phase) {
        if (level.getSpeedupLevel() >= 2 && !level.isOptimizingForSize() &&
            phase != ThinOrFullLTOPhase::ThinLTOPostLink)
          passes.addPass(ScopPass(builder));
      });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
        passes.addPass(createModuleToFunctionPassAdaptor(HideInvariantsPass()));
      });
  builder.registerPipelineParsingCallback(
      [&builder](StringRef name, ModulePassManager &passes,
                 ArrayRef<PassBuilder::PipelineElement>) {
        if (name == passName)
          passes.addPass(ScopPass(builder));
        return name == passName;
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Scop", LLVM_VERSION_STRING,
          registerCallbacks};
}
