#include "BlockLoop.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// The blocks of `region` in which `value` is used.
static SmallVector<Block *> getUsingBlocks(Value value, Region &region) {
  return llvm::map_to_vector(value.getUsers(), [&](Operation *user) {
    return region.findAncestorBlockInRegion(*user->getBlock());
  });
}

LoopBoundary::LoopBoundary(CFGLoop &loop) {
  Region &region = *loop.getHeader()->getParent();
  auto visit = [&](ValueRange values) {
    for (Value value : values)
      if (llvm::any_of(getUsingBlocks(value, region),
                       [&](Block *block) { return !loop.contains(block); }))
        liveOuts.push_back(value);
  };
  for (Block *block : loop.getBlocks()) {
    visit(block->getArguments());
    for (Operation &op : *block)
      visit(op.getResults());
    for (Block *next : block->getSuccessors())
      if (!loop.contains(next) && !llvm::is_contained(exits, next))
        exits.push_back(next);
  }
}

SmallVector<Type> LoopBoundary::getResultTypes() const {
  SmallVector<Type> types;
  for (Block *exit : exits)
    llvm::append_range(types, exit->getArgumentTypes());
  llvm::append_range(types, ValueRange(liveOuts).getTypes());
  if (exits.size() > 1)
    types.push_back(IntegerType::get(exits[0]->getParent()->getContext(), 32));
  return types;
}

/// Whether each path from `block` soon ends in a call that does not return.
/// Adds the blocks on the way, each after all its successors.
static bool isDeadEnd(Block *block, SetVector<Block *> &blocks,
                      unsigned length = 0) {
  constexpr unsigned maxLength = 8;
  if (blocks.contains(block))
    return true;
  Operation *last = &block->back();
  if (length == maxLength ||
      !isa<LLVM::UnreachableOp, LLVM::BrOp, LLVM::CondBrOp, LLVM::InvokeOp>(
          last))
    return false;
  // Unwinding is what a failure is about.
  for (Block *next : last->getSuccessors())
    if (!(isa<LLVM::InvokeOp>(last) && next != last->getSuccessor(0)) &&
        !isDeadEnd(next, blocks, length + 1))
      return false;
  return blocks.insert(block);
}

void LoopBoundary::findFailures(CFGLoop &loop) {
  SetVector<Block *> deadEnds;
  auto goesOn = [&](Block *exit) { return !isDeadEnd(exit, deadEnds); };
  // After the main loop of a program, even the ordinary way may end in `exit`.
  auto followsLatch = [&](Block *exit) {
    return llvm::any_of(exit->getPredecessors(), [&](Block *source) {
      return loop.contains(source) && loop.isLoopLatch(source);
    });
  };
  auto ordinary = llvm::filter_to_vector(exits, goesOn);
  if (ordinary.empty())
    ordinary = llvm::filter_to_vector(exits, followsLatch);
  if (ordinary.empty())
    return;
  auto isOrdinary = [&](Block *block) {
    return llvm::is_contained(ordinary, block);
  };
  llvm::erase_if(exits, isOrdinary);
  failureCount = exits.size();
  exits.insert(exits.begin(), ordinary.begin(), ordinary.end());

  DenseSet<Block *> unreached(llvm::from_range, loop.getBlocks());
  auto isUnreached = [&](Block *block) { return unreached.contains(block); };
  for (Block *block : llvm::reverse(deadEnds))
    if (llvm::all_of(block->getPredecessors(), isUnreached) &&
        !isOrdinary(block))
      unreached.insert(block);
  for (Value value : liveOuts)
    if (llvm::all_of(getUsingBlocks(value, *loop.getHeader()->getParent()),
                     isUnreached))
      reported.insert(value);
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

CFGLoop &raising::treatAsLoop(ArrayRef<Block *> blocks, CFGLoopInfo &loops) {
  CFGLoop *whole = loops.AllocateLoop(blocks.front());
  for (Block *block : blocks.drop_front())
    whole->addBlockEntry(block);
  for (CFGLoop *loop : loops.getLoopsInPreorder()) {
    CFGLoop *parent = loop->getParentLoop();
    if (!whole->contains(loop->getHeader()) ||
        (parent && whole->contains(parent->getHeader())))
      continue;
    whole->addChildLoop(parent ? parent->removeChildLoop(loop)
                               : loops.removeLoop(llvm::find(loops, loop)));
  }
  loops.addTopLevelLoop(whole);
  return *whole;
}

namespace {
/// The way into a loop of blocks, through a new block. That has an argument
/// only where the entering edges disagree.
class LoopEntry {
public:
  explicit LoopEntry(CFGLoop &loop);

  /// Sends the entering edges to the new block.
  void connect();

  Block *block = new Block;
  /// For the header's arguments.
  SmallVector<Value> initial;

private:
  static SuccessorOperands getOperands(BlockOperand *edge) {
    return cast<BranchOpInterface>(edge->getOwner())
        .getSuccessorOperands(edge->getOperandNumber());
  }

  SmallVector<BlockOperand *> edges;
};
} // namespace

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

std::optional<Refusal> raising::screenEntries(CFGLoop &loop) {
  for (Block *block : loop.getBlocks())
    for (Block *source : block->getPredecessors())
      if (!loop.contains(source) &&
          (block != loop.getHeader() ||
           !isa<BranchOpInterface>(source->getTerminator())))
        return Refusal{source->getTerminator()->getLoc(),
                       "the loop is entered in an unusual way", ""};
  return std::nullopt;
}

namespace {
/// Builds control flow in the dialect of the loop.
struct BranchBuilder : ImplicitLocOpBuilder {
  BranchBuilder(Location loc, CFGLoop &loop)
      : ImplicitLocOpBuilder(loc, loc.getContext()),
        inLLVM(isa<LLVM::LLVMDialect>(
            loop.getHeader()->getTerminator()->getDialect())) {}

  Value getUndefined(Type type) {
    return inLLVM ? Value(LLVM::PoisonOp::create(*this, type))
                  : ub::PoisonOp::create(*this, type);
  }
  Value getPosition(size_t position) {
    return LLVM::ConstantOp::create(*this, getI32Type(), position);
  }
  void branch(Block *target, ValueRange operands) {
    if (inLLVM)
      LLVM::BrOp::create(*this, operands, target);
    else
      cf::BranchOp::create(*this, target, operands);
  }
  /// The first target is the default.
  void choose(Value position, ArrayRef<Block *> targets,
              ArrayRef<ValueRange> operands) {
    auto cases = llvm::to_vector(llvm::seq<int32_t>(1, targets.size()));
    if (inLLVM)
      LLVM::SwitchOp::create(*this, position, targets[0], operands[0], cases,
                             targets.drop_front(), operands.drop_front());
    else
      cf::SwitchOp::create(*this, position, targets[0], operands[0], cases,
                           targets.drop_front(), operands.drop_front());
  }

  bool inLLVM;
};
} // namespace

/// Sends the loop's edges to one of its exits to a new block, and
/// returns the results of the region there.
static SmallVector<Value> divertExit(BranchBuilder &builder, CFGLoop &loop,
                                     const LoopBoundary &boundary,
                                     size_t position, Region &fallback,
                                     const DominanceInfo &dominance) {
  Block *exit = boundary.exits[position];
  Block *detour = builder.createBlock(&fallback, fallback.end());
  // A block is known by the location of its branch, and this one stands for the
  // exit. So does the branch after the region, which may come to end it.
  builder.setLoc(exit->back().getLoc());
  SmallVector<Block *> sources;
  for (BlockOperand &edge : llvm::make_early_inc_range(exit->getUses()))
    if (Block *source = edge.getOwner()->getBlock(); loop.contains(source)) {
      sources.push_back(source);
      edge.set(detour);
    }

  SmallVector<Value> results;
  for (Block *other : boundary.exits)
    for (BlockArgument argument : other->getArguments())
      results.push_back(
          other == exit
              ? detour->addArgument(argument.getType(), argument.getLoc())
              : builder.getUndefined(argument.getType()));
  for (Value value : boundary.liveOuts) {
    bool isDefined = llvm::all_of(sources, [&](Block *source) {
      return dominance.dominates(value.getParentBlock(), source);
    });
    results.push_back(isDefined ? value
                                : builder.getUndefined(value.getType()));
  }
  if (boundary.exits.size() > 1)
    results.push_back(builder.getPosition(position));
  return results;
}

/// Moves the loop into the `else` region, and joins `region` to the exits.
static void enclose(CFGLoop &loop, const LoopBoundary &boundary,
                    ValueRange initial, RegionOp region,
                    const DominanceInfo &dominance) {
  Region &fallback = region.getFallback();
  BranchBuilder builder(region.getLoc(), loop);
  Block *start = builder.createBlock(&fallback);
  builder.branch(loop.getHeader(), initial);

  bool hasOneExit = boundary.exits.size() == 1;
  Block *end = hasOneExit ? nullptr : new Block;
  for (size_t position : llvm::seq(boundary.exits.size())) {
    SmallVector<Value> results =
        divertExit(builder, loop, boundary, position, fallback, dominance);
    if (hasOneExit)
      YieldOp::create(builder, results);
    else
      builder.branch(end, results);
  }
  if (end) {
    fallback.push_back(end);
    for (Type type : region.getResultTypes())
      end->addArgument(type, region.getLoc());
    builder.setInsertionPointToEnd(end);
    YieldOp::create(builder, end->getArguments());
  }
  Block *firstDetour = start->getNextNode();
  for (Block &block : llvm::make_early_inc_range(*region->getParentRegion()))
    if (loop.contains(&block))
      block.moveBefore(firstDetour);

  ValueRange results = region.getResults();
  SmallVector<ValueRange> operands;
  for (Block *exit : boundary.exits) {
    operands.push_back(results.take_front(exit->getNumArguments()));
    results = results.drop_front(exit->getNumArguments());
  }
  for (auto [inside, result] : llvm::zip(boundary.liveOuts, results))
    Value(inside).replaceUsesWithIf(result, [&](OpOperand &use) {
      return !region->isAncestor(use.getOwner());
    });
  builder.setInsertionPointAfter(region);
  if (hasOneExit)
    builder.branch(boundary.exits.front(), operands.front());
  else
    builder.choose(results.back(), boundary.exits, operands);
}

RegionOp raising::raiseBlocks(CFGLoop &loop, const LoopBoundary &boundary,
                              const DominanceInfo &dominance, Location loc,
                              Modeler model) {
  LoopEntry entry(loop);
  OpBuilder builder(loc.getContext());
  builder.setInsertionPointToEnd(entry.block);
  RegionOp region =
      model(builder, loc, boundary.getResultTypes(),
            [&](Nest &nest, OpBuilder &inner) {
              nest.predecessor = loop.getLoopPredecessor();
              return structurize(nest, inner, loop, boundary, entry.initial);
            });
  if (!region) {
    entry.block->erase();
    return nullptr;
  }
  entry.connect();
  enclose(loop, boundary, entry.initial, region, dominance);
  return region;
}
