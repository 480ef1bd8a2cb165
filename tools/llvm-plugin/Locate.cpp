#include "Locate.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::plugin;

/// The loop that the `else` region holds.
static llvm::Loop *findLoop(RegionOp region, const Imported &imported,
                            llvm::LoopInfo &loops) {
  llvm::Loop *found = nullptr;
  for (Operation &op : region.getFallback().getOps())
    for (Value result : op.getResults())
      if (llvm::Value *original = imported.getOriginal(result)) {
        llvm::Loop *loop =
            loops.getLoopFor(cast<llvm::Instruction>(original)->getParent());
        while (loop && found && !loop->contains(found))
          loop = loop->getParentLoop();
        if (!loop)
          return nullptr;
        found = loop;
      }
  return found;
}

/// The branch into the original code of `region`, or null.
static llvm::Instruction *findEntry(RegionOp region, const Imported &imported,
                                    llvm::LoopInfo &loops) {
  // The code of a sequence of nests starts with that branch, and no loop.
  Block *first = region.getFallback().front().getSuccessor(0);
  if (first->getSinglePredecessor())
    return findInstruction(first->back().getLoc());
  llvm::Loop *loop = findLoop(region, imported, loops);
  return loop && loop->getLoopPreheader()
             ? loop->getLoopPreheader()->getTerminator()
             : nullptr;
}

/// The blocks that the successors of `branch` stand for.
static LogicalResult findExits(Operation *branch,
                               SmallVectorImpl<llvm::BasicBlock *> &exits) {
  if (!isa<LLVM::BrOp, LLVM::SwitchOp>(branch))
    return failure();
  for (Block *successor : branch->getSuccessors()) {
    llvm::Instruction *last = findInstruction(successor->back().getLoc());
    llvm::BasicBlock *exit = last ? last->getParent() : nullptr;
    if (!exit || exit->isEHPad() ||
        llvm::range_size(exit->phis()) != successor->getNumArguments())
      return failure();
    exits.push_back(exit);
  }
  return success();
}

using Blocks = llvm::SetVector<llvm::BasicBlock *>;

/// The blocks from the entry to the exits. There are none unless the entry is
/// the only way in, and control and values leave only by the exits.
static Blocks findBlocks(const Place &nest) {
  Blocks blocks, reached;
  auto follow = [&](llvm::Instruction *branch) {
    for (llvm::BasicBlock *next : llvm::successors(branch))
      (llvm::is_contained(nest.exits, next) ? reached : blocks).insert(next);
  };
  follow(nest.entry);
  for (size_t i = 0; i < blocks.size(); ++i)
    follow(blocks[i]->getTerminator());
  auto isInside = [&](const llvm::Use &use) {
    auto *user = cast<llvm::Instruction>(use.getUser());
    auto *phi = dyn_cast<llvm::PHINode>(user);
    return blocks.contains(phi ? phi->getIncomingBlock(use)
                               : user->getParent());
  };
  for (llvm::BasicBlock *block : blocks) {
    for (llvm::BasicBlock *source : llvm::predecessors(block))
      if (!blocks.contains(source) && source != nest.entry->getParent())
        return {};
    if (llvm::succ_empty(block) ||
        !llvm::all_of(*block, [&](llvm::Instruction &instruction) {
          return llvm::all_of(instruction.uses(), isInside);
        }))
      return {};
  }
  return reached.size() == nest.exits.size() ? blocks : Blocks();
}

LogicalResult plugin::locate(Place &nest, RegionOp region,
                             const Imported &imported, llvm::LoopInfo &loops) {
  Operation *branch = region->getNextNode();
  nest.entry = findEntry(region, imported, loops);
  Blocks blocks;
  if (!nest.entry || failed(findExits(branch, nest.exits)) ||
      (blocks = findBlocks(nest)).empty() ||
      !llvm::all_of(region->getUsers(),
                    [&](Operation *user) { return user == branch; }))
    return failure();
  nest.blocks = blocks.takeVector();
  for (llvm::BasicBlock *block : nest.blocks)
    if (llvm::Loop *loop = loops.getLoopFor(block);
        loop && loop->isLoopLatch(block))
      nest.latches.push_back(block);
  for (llvm::BasicBlock *block : nest.blocks)
    for (llvm::Instruction &instruction : *block)
      if (instruction.isLifetimeStartOrEnd())
        if (auto *local = dyn_cast<llvm::AllocaInst>(instruction.getOperand(0)))
          nest.scopedVariables.push_back(local);
  nest.location = loops.isLoopHeader(nest.blocks[0])
                      ? loops.getLoopFor(nest.blocks[0])->getStartLoc()
                      : nest.entry->getDebugLoc();
  // Calls need a location in a function that has any.
  llvm::DISubprogram *scope = nest.entry->getFunction()->getSubprogram();
  if (scope && !nest.location)
    nest.location = llvm::DILocation::get(scope->getContext(), 0, 0, scope);
  return success();
}
