#include "Splice.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::scop::plugin;

static bool hasVector(llvm::Type *type) {
  return type->isVectorTy() || llvm::any_of(type->subtypes(), hasVector);
}

/// Keeps LLVM from giving the loop of `latch` a vector or an unrolled part.
static void keepCompact(llvm::Instruction *latch) {
  llvm::LLVMContext &context = latch->getContext();
  auto getName = [&](StringRef name) {
    return llvm::MDString::get(context, name);
  };
  llvm::Metadata *one =
      llvm::ConstantAsMetadata::get(llvm::IRBuilder<>(context).getInt32(1));
  latch->setMetadata(
      llvm::LLVMContext::MD_loop,
      llvm::makePostTransformationMetadata(
          context, latch->getMetadata(llvm::LLVMContext::MD_loop),
          {"llvm.loop.vectorize.", "llvm.loop.interleave.",
           "llvm.loop.unroll."},
          {llvm::MDNode::get(context, {getName("llvm.loop.isvectorized"), one}),
           llvm::MDNode::get(context, getName("llvm.loop.unroll.disable"))}));
}

/// Copies the original code, from `start` on. The copy spares tiny sizes the
/// tests and the set-up of what they never reach, which outweighs its own test.
static llvm::BasicBlock *copyCompactly(const Outlined &nest,
                                       llvm::BasicBlock *start) {
  SmallVector<llvm::BasicBlock *> originals = {start}, copies;
  llvm::append_range(originals, nest.blocks);
  llvm::ValueToValueMapTy mapping;
  for (llvm::BasicBlock *block : originals) {
    copies.push_back(
        llvm::CloneBasicBlock(block, mapping, ".tiny", start->getParent()));
    mapping[block] = copies.back();
  }
  llvm::remapInstructionsInBlocks(copies, mapping);
  for (llvm::BasicBlock *exit : nest.exits)
    for (llvm::PHINode &phi : exit->phis())
      for (unsigned edge : llvm::seq(phi.getNumIncomingValues()))
        if (llvm::Value *source = mapping.lookup(phi.getIncomingBlock(edge))) {
          llvm::Value *value = phi.getIncomingValue(edge);
          llvm::Value *copy = mapping.lookup(value);
          phi.addIncoming(copy ? copy : value, cast<llvm::BasicBlock>(source));
        }
  for (llvm::BasicBlock *latch : nest.latches)
    keepCompact(cast<llvm::BasicBlock>(mapping[latch])->getTerminator());
  return copies.front();
}

/// Goes on to the exit that `fast` names, or else to `original`.
static void callFast(llvm::IRBuilder<> &builder, const Outlined &nest,
                     llvm::Function *fast, llvm::BasicBlock *original) {
  fast->addFnAttr(llvm::Attribute::NoInline);
  // This decides in which registers vectors are passed, and `fast` has none.
  if (hasVector(fast->getFunctionType()))
    original->getParent()->removeFnAttr("min-legal-vector-width");
  llvm::CallInst *outcome = builder.CreateCall(fast, nest.arguments);
  // The original nest may still follow, and keeps its values in registers.
  if (const llvm::Triple &triple = fast->getParent()->getTargetTriple();
      triple.isX86_64() || triple.isAArch64()) {
    fast->setCallingConv(llvm::CallingConv::PreserveMost);
    outcome->setCallingConv(llvm::CallingConv::PreserveMost);
  }
  auto *done = llvm::BasicBlock::Create(builder.getContext(), "scop.done",
                                        original->getParent(), original);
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
}

void scop::plugin::splice(const Outlined &nest, const Exported &exported,
                          llvm::FunctionAnalysisManager &analyses) {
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

  SmallVector<llvm::CallInst *, 2> tests;
  // Only small sizes feel the spills around the call, so they go on its side.
  auto leaveUnless = [&](llvm::Function *test, bool wanted,
                         llvm::BasicBlock *way) {
    auto *next = llvm::BasicBlock::Create(builder.getContext(), "scop.larger",
                                          original->getParent(), original);
    tests.push_back(builder.CreateCall(test, nest.arguments));
    builder.CreateCondBr(
        builder.CreateICmpEQ(tests.back(), builder.getInt1(wanted)), next, way,
        llvm::MDBuilder(builder.getContext()).createBranchWeights(1, 15));
    builder.SetInsertPoint(next);
  };
  if (llvm::Function *tiny = exported.byName.lookup(nest.tinyName))
    leaveUnless(tiny, false, copyCompactly(nest, original));
  if (llvm::Function *gate = exported.byName.lookup(nest.gateName))
    leaveUnless(gate, true, original);
  callFast(builder, nest, exported.byName.lookup(nest.fastName), original);

  for (llvm::CallInst *call : tests) {
    llvm::Function *test = call->getCalledFunction();
    llvm::InlineFunctionInfo info;
    if (llvm::InlineFunction(*call, info).isSuccess()) {
      analyses.clear(*test, test->getName());
      test->eraseFromParent();
    }
  }
}
