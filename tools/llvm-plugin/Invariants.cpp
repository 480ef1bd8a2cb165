#include "Invariants.h"

#include "Optimizer.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

using namespace llvm;
using namespace mlir::scop::plugin;

/// Lifetime markers must name their `alloca`, and a test has no terms.
static bool isWorthHiding(Instruction *value) {
  Type *type = value->getType();
  return type->isIntOrPtrTy() && !type->isIntegerTy(1) &&
         !isa<FreezeInst, AllocaInst>(value) && !value->isTerminator();
}

/// Whether it has branches or masks. Full tiles have none, and gain a few
/// percent from LLVM's search.
static bool isEdge(const Loop &loop) {
  return loop.getNumBlocks() > 1 ||
         any_of(*loop.getHeader(), [](const Instruction &instruction) {
           auto *call = dyn_cast<CallBase>(&instruction);
           Intrinsic::ID id = call ? call->getIntrinsicID() : 0;
           return is_contained({Intrinsic::masked_load, Intrinsic::masked_store,
                                Intrinsic::masked_gather,
                                Intrinsic::masked_scatter},
                               id);
         });
}

static void hideInvariants(Loop &loop, Instruction *entry) {
  DenseMap<Value *, Value *> hidden;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &user : *block)
      for (Use &use : user.operands()) {
        auto *value = dyn_cast<Instruction>(use);
        if (!value || loop.contains(value) || !isWorthHiding(value))
          continue;
        Value *&frozen = hidden[value];
        if (!frozen)
          frozen = new FreezeInst(value, "", entry->getIterator());
        use.set(frozen);
      }
}

PreservedAnalyses HideInvariantsPass::run(Function &function,
                                          FunctionAnalysisManager &analyses) {
  if (!function.hasFnAttribute(vectorizedAttribute))
    return PreservedAnalyses::all();
  for (Loop *loop :
       analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (BasicBlock *before = loop->getLoopPredecessor();
        before && loop->isInnermost() && isEdge(*loop))
      hideInvariants(*loop, before->getTerminator());
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}
