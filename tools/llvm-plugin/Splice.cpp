#include "Splice.h"

#include "llvm/IR/DebugInfoMetadata.h"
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

/// The original nest may still follow, and keeps its values in registers.
static llvm::CallInst *callApart(llvm::IRBuilder<> &builder,
                                 llvm::Function *callee,
                                 ArrayRef<llvm::Value *> arguments) {
  callee->addFnAttr(llvm::Attribute::NoInline);
  if (const llvm::Triple &triple = callee->getParent()->getTargetTriple();
      triple.isX86_64() || triple.isAArch64())
    callee->setCallingConv(llvm::CallingConv::PreserveMost);
  llvm::CallInst *call = builder.CreateCall(callee, arguments);
  call->setCallingConv(callee->getCallingConv());
  return call;
}

/// Replaces `call` and its callee with the callee's code.
static void absorb(llvm::CallInst *call,
                   llvm::FunctionAnalysisManager &analyses) {
  llvm::Function *callee = call->getCalledFunction();
  llvm::InlineFunctionInfo info;
  if (llvm::InlineFunction(*call, info).isSuccess()) {
    analyses.clear(*callee, callee->getName());
    callee->eraseFromParent();
  }
}

/// A function like `fast` that spares small sizes its long prologue. In the
/// caller, the gate would add a second way into the original code. LLVM would
/// then lose sight of the tests above it, and unroll and vectorize it worse.
static llvm::Function *putBehindGate(llvm::Function *fast, llvm::Function *gate,
                                     llvm::FunctionAnalysisManager &analyses) {
  auto *entry =
      llvm::Function::Create(fast->getFunctionType(), fast->getLinkage(),
                             fast->getName() + ".entry", fast->getParent());
  entry->copyAttributesFrom(fast);
  entry->setSubprogram(
      gate->getSubprogram()
          ? cast<llvm::DISubprogram>(llvm::MDNode::replaceWithDistinct(
                gate->getSubprogram()->clone()))
          : nullptr);
  if (auto count = fast->getEntryCount())
    entry->setEntryCount(*count);
  llvm::LLVMContext &context = fast->getContext();
  auto addBlock = [&] { return llvm::BasicBlock::Create(context, "", entry); };
  llvm::IRBuilder<> builder(addBlock());
  if (llvm::DISubprogram *scope = entry->getSubprogram())
    builder.SetCurrentDebugLocation(
        llvm::DILocation::get(context, 0, 0, scope));
  auto arguments = llvm::to_vector_of<llvm::Value *>(
      llvm::make_pointer_range(entry->args()));
  llvm::CallInst *test = builder.CreateCall(gate, arguments);
  llvm::BasicBlock *large = addBlock(), *small = addBlock();
  builder.CreateCondBr(test, large, small);
  builder.SetInsertPoint(large);
  llvm::CallInst *outcome = callApart(builder, fast, arguments);
  outcome->setTailCall();
  builder.CreateRet(outcome);
  builder.SetInsertPoint(small);
  builder.CreateRet(builder.CreateInsertValue(
      llvm::PoisonValue::get(outcome->getType()), builder.getFalse(), 0));
  absorb(test, analyses);
  return entry;
}

/// Goes on to the exit that `fast` names, or else to `original`.
static void callFast(llvm::IRBuilder<> &builder, const Outlined &nest,
                     llvm::Function *fast, llvm::BasicBlock *original) {
  // This decides in which registers vectors are passed, and `fast` has none.
  if (hasVector(fast->getFunctionType()))
    original->getParent()->removeFnAttr("min-legal-vector-width");
  llvm::CallInst *outcome = callApart(builder, fast, nest.arguments);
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

  llvm::CallInst *isTiny = nullptr;
  if (llvm::Function *tiny = exported.byName.lookup(nest.tinyName)) {
    auto *larger = llvm::BasicBlock::Create(builder.getContext(), "scop.larger",
                                            original->getParent(), original);
    isTiny = builder.CreateCall(tiny, nest.arguments);
    // Only tiny sizes feel the spills around the call, so they go on its side.
    builder.CreateCondBr(
        isTiny, copyCompactly(nest, original), larger,
        llvm::MDBuilder(builder.getContext()).createBranchWeights(15, 1));
    builder.SetInsertPoint(larger);
  }
  llvm::Function *fast = exported.byName.lookup(nest.fastName);
  if (llvm::Function *gate = exported.byName.lookup(nest.gateName))
    fast = putBehindGate(fast, gate, analyses);
  callFast(builder, nest, fast, original);
  if (isTiny)
    absorb(isTiny, analyses);
}
