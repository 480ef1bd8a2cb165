#include "BlockLoop.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

LoopBoundary scop::findLoopBoundary(ArrayRef<Block *> blocks) {
  SmallPtrSet<Block *, 16> members(llvm::from_range, blocks);
  Region &region = *blocks.front()->getParent();
  LoopBoundary boundary;
  auto visit = [&](ValueRange values) {
    for (Value value : values)
      if (llvm::any_of(value.getUsers(), [&](Operation *user) {
            return !members.contains(
                region.findAncestorBlockInRegion(*user->getBlock()));
          }))
        boundary.liveOuts.push_back(value);
  };
  for (Block &block : region) {
    if (!members.contains(&block))
      continue;
    visit(block.getArguments());
    for (Operation &op : block)
      visit(op.getResults());
    for (Block *next : block.getSuccessors())
      if (!members.contains(next) && !llvm::is_contained(boundary.exits, next))
        boundary.exits.push_back(next);
  }
  return boundary;
}

Location raising::getLocation(CFGLoop &loop) {
  SmallVector<Block *> latches;
  loop.getLoopLatches(latches);
  Operation *branch = latches.front()->getTerminator();
  auto annotation =
      branch->getAttrOfType<LLVM::LoopAnnotationAttr>("loop_annotation");
  return annotation && annotation.getStartLoc() ? annotation.getStartLoc()
                                                : branch->getLoc();
}

LoopEntry::LoopEntry(CFGLoop &loop) {
  Block *header = loop.getHeader();
  block->insertBefore(header);
  for (BlockOperand &edge : header->getUses())
    if (!loop.contains(edge.getOwner()->getBlock()))
      edges.push_back(&edge);
  for (BlockArgument argument : header->getArguments()) {
    auto values = llvm::map_to_vector(edges, [&](BlockOperand *edge) {
      return getOperands(edge)[argument.getArgNumber()];
    });
    initial.push_back(
        llvm::all_equal(values)
            ? values.front()
            : block->addArgument(argument.getType(), argument.getLoc()));
  }
}

void LoopEntry::connect() {
  for (BlockOperand *edge : edges) {
    for (unsigned i : llvm::reverse(llvm::seq(initial.size())))
      if (initial[i].getParentBlock() != block)
        getOperands(edge).erase(i);
    edge->set(block);
  }
}

static void createBranch(OpBuilder &builder, Location loc, bool inLLVM,
                         Block *target, ValueRange operands) {
  if (inLLVM)
    LLVM::BrOp::create(builder, loc, operands, target);
  else
    cf::BranchOp::create(builder, loc, target, operands);
}

std::optional<Refusal> raising::screenEdges(CFGLoop &loop,
                                            const LoopBoundary &boundary) {
  if (boundary.exits.size() != 1) {
    SmallVector<Block *> exiting;
    loop.getExitingBlocks(exiting);
    auto *early = llvm::find_if_not(
        exiting, [&](Block *block) { return loop.isLoopLatch(block); });
    return Refusal{early == exiting.end() ? getLocation(loop)
                                          : (*early)->getTerminator()->getLoc(),
                   "the loop does not end in exactly one place",
                   "avoid returning or throwing from within the nest"};
  }
  for (Block *block : loop.getBlocks())
    for (Block *source : block->getPredecessors())
      if (!loop.contains(source) &&
          (block != loop.getHeader() ||
           !isa<BranchOpInterface>(source->getTerminator())))
        return Refusal{source->getTerminator()->getLoc(),
                       "the loop is entered in an unusual way", ""};
  return std::nullopt;
}

void raising::enclose(CFGLoop &loop, const LoopBoundary &boundary,
                      ValueRange initial, RegionOp region) {
  Block *exit = boundary.exits.front();
  Region &fallback = region.getFallback();
  Location loc = region.getLoc();
  bool inLLVM =
      isa<LLVM::LLVMDialect>(loop.getHeader()->getTerminator()->getDialect());
  OpBuilder builder(region.getContext());
  builder.createBlock(&fallback);
  createBranch(builder, loc, inLLVM, loop.getHeader(), initial);
  Block *end = builder.createBlock(&fallback, fallback.end());
  for (BlockArgument argument : exit->getArguments())
    end->addArgument(argument.getType(), argument.getLoc());
  SmallVector<Value> yielded(end->getArguments());
  yielded.append(boundary.liveOuts);
  YieldOp::create(builder, loc, yielded);

  for (Block &block : llvm::make_early_inc_range(*exit->getParent()))
    if (loop.contains(&block)) {
      for (BlockOperand &edge : block.getTerminator()->getBlockOperands())
        if (edge.get() == exit)
          edge.set(end);
      block.moveBefore(end);
    }
  ValueRange results = region.getResults();
  for (auto [inside, result] : llvm::zip(
           boundary.liveOuts, results.drop_front(exit->getNumArguments())))
    Value(inside).replaceUsesWithIf(result, [&](OpOperand &use) {
      return !region->isAncestor(use.getOwner());
    });
  builder.setInsertionPointAfter(region);
  createBranch(builder, loc, inLLVM, exit,
               results.take_front(exit->getNumArguments()));
}
