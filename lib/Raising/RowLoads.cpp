// Gives each row pointer one load again, which shows which entry of the table
// it is. LLVM passes row `i` on to the next iteration, where it is row `i - 1`,
// and loads a row in both arms of a branch.

#include "Memory.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Whether nothing writes memory from `load` to the start of the nest.
static bool leadsStraightToNest(Nest &nest, Operation *load) {
  constexpr unsigned maxBlocks = 4;
  Block *block = nest.predecessor;
  for (unsigned count = 0; block && count < maxBlocks; ++count) {
    for (Operation &op : llvm::reverse(*block)) {
      if (&op == load)
        return true;
      if (!isa<LLVM::LoadOp>(op) && !isMemoryEffectFree(&op))
        return false;
    }
    block = block->getSinglePredecessor();
  }
  return false;
}

/// The load that gives `value`, if a later one would give the same.
static LLVM::LoadOp findRepeatableLoad(Nest &nest, Value value) {
  auto load = value.getDefiningOp<LLVM::LoadOp>();
  if (!load || (!nest.contains(value) && !leadsStraightToNest(nest, load)))
    return nullptr;
  return isNeverWritten(nest, MemoryOp(load)) ? load : nullptr;
}

/// Makes `argument` carry the address of its row pointer instead.
static bool carryAddress(Nest &nest, Loop loop, BlockArgument argument) {
  unsigned index = argument.getArgNumber();
  if (!isa<LLVM::LLVMPointerType>(argument.getType()) ||
      !loop.getOp().getResult(index).use_empty() ||
      !isa_and_present<LLVM::LoadOp>(loop.getNext(argument).getDefiningOp()))
    return false;
  LLVM::LoadOp first = findRepeatableLoad(nest, loop.getInitial(argument));
  LLVM::LoadOp next = findRepeatableLoad(nest, loop.getNext(argument));
  if (!first || !next || !getWidth(first.getAddr().getType()) ||
      nest.symbols.isInvariant(nest.evaluator.get(next.getAddr()).value))
    return false;

  auto reload =
      cast<LLVM::LoadOp>(OpBuilder::atBlockBegin(loop.getBody()).clone(*next));
  argument.replaceAllUsesWith(reload);
  reload.getAddrMutable().set(argument);
  loop.getOp().getInitsMutable()[index].set(first.getAddr());
  loop.getOp().getConditionOp().getArgsMutable()[index].set(next.getAddr());
  nest.evaluator.forget();
  return true;
}

/// Moves in front of `branch` the rows that both its arms load.
static void hoistCommonRows(Nest &nest, scf::IfOp branch) {
  auto getRows = [&](Block *arm) {
    return llvm::filter_to_vector(
        arm->getOps<LLVM::LoadOp>(), [&](LLVM::LoadOp load) {
          return isa<LLVM::LLVMPointerType>(load.getType()) &&
                 load.getAddr().getParentBlock() != arm &&
                 findRepeatableLoad(nest, load);
        });
  };
  for (LLVM::LoadOp first : getRows(branch.thenBlock()))
    for (LLVM::LoadOp second : getRows(branch.elseBlock())) {
      if (first.getAddr() != second.getAddr() ||
          first.getType() != second.getType())
        continue;
      first->moveBefore(branch);
      second.replaceAllUsesWith(first.getResult());
      nest.discard(second);
      nest.evaluator.forget();
    }
}

void raising::gatherRowLoads(Nest &nest) {
  nest.getBody().walk([&](scf::IfOp branch) {
    if (branch.elseBlock())
      hoistCommonRows(nest, branch);
  });
  nest.getBody().walk([&](scf::WhileOp op) {
    // A row may be passed on several times.
    SmallVector<BlockArgument> pending(op.getBeforeArguments());
    auto carry = [&](BlockArgument each) {
      return carryAddress(nest, op, each);
    };
    for (auto *done = llvm::find_if(pending, carry); done != pending.end();
         done = llvm::find_if(pending, carry))
      pending.erase(done);
  });
}
