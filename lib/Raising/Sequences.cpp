#include "Sequences.h"

#include "BlockLoop.h"
#include "Memory.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Each nest of a sequence is modelled twice, and all pairs are compared.
static constexpr size_t maxLength = 8;
/// The ops between them are modelled too.
static constexpr size_t maxOpsBetween = 1000;

/// Two or more regions, in the order in which they run.
using Sequence = SmallVector<RegionOp>;
using Grids = SmallPtrSet<const void *, 4>;

/// The argument, global or allocation that `pointer` is computed or loaded
/// from. Equal origins are only a hint that two arrays are one.
static const void *getOrigin(Value pointer) {
  while (Operation *op = pointer.getDefiningOp()) {
    if (auto global = dyn_cast<LLVM::AddressOfOp>(op))
      return global.getGlobalNameAttr().getAsOpaquePointer();
    if (!derivesPointer(op) && !isa<LLVM::LoadOp>(op))
      break;
    pointer = op->getOperand(0);
  }
  return pointer.getAsOpaquePointer();
}

/// The arrays that have a subscript for each loop of the nest. A nest without
/// any reuses its data, and does not wait for memory.
static Grids getGrids(RegionOp region) {
  unsigned depth = 2;
  for (StmtOp statement : region.getStatements())
    depth = std::max(depth, statement.getBody()->getNumArguments());
  Grids grids;
  // Only plain original code can be read a second time.
  Region &original = region.getFallback();
  if (original.empty() || !original.getOps<RegionOp>().empty())
    return grids;
  for (ArrayOp array : region.getBody().getOps<ArrayOp>())
    if (array.getRank() >= depth)
      grids.insert(getOrigin(array.getBase()));
  return grids;
}

/// The block whose branch leads to all of `sequence`, or null.
static Block *findStart(const Sequence &sequence,
                        const DominanceInfo &dominance) {
  Block *start = sequence.front()->getBlock();
  auto *above =
      dominance.getDomTree(start->getParent()).getNode(start)->getIDom();
  if (!above)
    return nullptr;
  start = above->getBlock();
  for (RegionOp region : sequence)
    start = dominance.findNearestCommonDominator(start, region->getBlock());
  return start;
}

/// The blocks on the ways from `start` to `regions`, which it dominates, but
/// for `start` itself.
static SetVector<Block *> findBlocksBetween(Block *start,
                                            ArrayRef<RegionOp> regions,
                                            const DominanceInfo &dominance) {
  SetVector<Block *> blocks;
  for (RegionOp region : llvm::reverse(regions))
    blocks.insert(region->getBlock());
  for (size_t i = 0; i < blocks.size(); ++i)
    for (Block *source : blocks[i]->getPredecessors())
      if (source != start && dominance.isReachableFromEntry(source))
        blocks.insert(source);
  return blocks;
}

static auto getOpsBetween(const Sequence &sequence) {
  return llvm::make_range(sequence.front()->getIterator(),
                          std::next(sequence.back()->getIterator()));
}

/// Whether it computes or allocates, and can do that any time earlier.
static bool isEarlyWork(Operation *op) {
  return op->getNumRegions() == 0 &&
         (isPure(op) || hasSingleEffect<MemoryEffects::Allocate>(op));
}

/// Whether one region could stand for `sequence`, and all that lies within it.
static bool canJoin(const Sequence &sequence, const DominanceInfo &dominance,
                    const CFGLoopInfo *loops) {
  size_t count = 0;
  auto isAllowed = [&](Operation &op) {
    if (auto region = dyn_cast<RegionOp>(op))
      return llvm::is_contained(sequence, region);
    return !op.walk([&](Operation *inner) {
                return ++count > maxOpsBetween || findObstacle(inner)
                           ? WalkResult::interrupt()
                           : WalkResult::advance();
              }).wasInterrupted();
  };
  Block *first = sequence.front()->getBlock(),
        *last = sequence.back()->getBlock();
  if (first == last)
    return llvm::all_of(getOpsBetween(sequence), [&](Operation &op) {
      return isEarlyWork(&op) || isAllowed(op);
    });

  Block *start = findStart(sequence, dominance);
  return start && isa<BranchOpInterface>(start->getTerminator()) &&
         loops->getLoopFor(start) == loops->getLoopFor(first) &&
         loops->getLoopFor(start) == loops->getLoopFor(last) &&
         llvm::all_of(
             findBlocksBetween(start, sequence, dominance),
             [&](Block *block) { return llvm::all_of(*block, isAllowed); });
}

static SmallVector<Sequence> findSequences(Region &parent) {
  if (!llvm::hasNItemsOrMore(parent.getOps<RegionOp>(), 2))
    return {};
  DominanceInfo dominance;
  std::optional<CFGLoopInfo> loops;
  if (!parent.hasOneBlock())
    loops.emplace(dominance.getDomTree(&parent));

  SmallVector<Sequence> sequences;
  Grids shared;
  for (Block *block : llvm::ReversePostOrderTraversal(&parent))
    for (RegionOp region : block->getOps<RegionOp>()) {
      Grids own = getGrids(region);
      if (llvm::set_intersects(own, shared) &&
          sequences.back().size() < maxLength) {
        sequences.back().push_back(region);
        shared.insert_range(own);
        if (canJoin(sequences.back(), dominance, loops ? &*loops : nullptr))
          continue;
        sequences.back().pop_back();
      }
      sequences.push_back({region});
      shared = own;
    }
  llvm::erase_if(sequences, [](Sequence &own) { return own.size() < 2; });
  return sequences;
}

/// For regions of one block. No value may pass from them to later code.
static RegionOp joinOps(const Sequence &sequence, Modeler model) {
  SetVector<Operation *> ops, early;
  for (Operation &op : getOpsBetween(sequence)) {
    bool waits = llvm::any_of(op.getOperands(), [&](Value operand) {
      return ops.contains(operand.getDefiningOp());
    });
    (isEarlyWork(&op) && !waits ? early : ops).insert(&op);
  }
  Block *block = ops.front()->getBlock();
  for (Operation *op : ops)
    for (Operation *user : op->getUsers())
      if (!ops.contains(block->findAncestorOpInBlock(*user)))
        return nullptr;
  for (Operation *op : early)
    op->moveBefore(ops.front());

  OpBuilder builder(ops.front());
  RegionOp region =
      model(builder, ops.front()->getLoc(), TypeRange(),
            [&](Nest &nest, OpBuilder &inner) -> FailureOr<SmallVector<Value>> {
              if (failed(structurize(nest, inner, ops.getArrayRef())))
                return failure();
              return SmallVector<Value>();
            });
  if (!region)
    return nullptr;
  builder.createBlock(&region.getFallback());
  auto yield = YieldOp::create(builder, region.getLoc(), ValueRange());
  for (Operation *op : ops)
    op->moveBefore(yield);
  return region;
}

/// For regions in different blocks. The new one takes in the branch that leads
/// to them all, and values leave it only as the arguments of blocks.
static RegionOp joinBlocks(const Sequence &sequence, Modeler model) {
  DominanceInfo dominance;
  Block *start = findStart(sequence, dominance);
  if (!start)
    return nullptr;

  // Versions of one nest, of which only one runs, make no sequence.
  if (llvm::count_if(
          findBlocksBetween(start, sequence.back(), dominance),
          [](Block *block) { return !block->getOps<RegionOp>().empty(); }) < 2)
    return nullptr;
  auto blocks = llvm::to_vector(
      llvm::reverse(findBlocksBetween(start, sequence, dominance)));
  Operation *branch = start->getTerminator();
  Block *header = start->splitBlock(branch);
  blocks.insert(blocks.begin(), header);
  OpBuilder builder = OpBuilder::atBlockEnd(start);
  Operation *link =
      isa<LLVM::LLVMDialect>(branch->getDialect())
          ? LLVM::BrOp::create(builder, branch->getLoc(), header).getOperation()
          : cf::BranchOp::create(builder, branch->getLoc(), header);

  dominance.invalidate();
  CFGLoopInfo loops(dominance.getDomTree(start->getParent()));
  CFGLoop &whole = treatAsLoop(blocks, loops);
  LoopBoundary boundary(whole);
  if (boundary.liveOuts.empty() && !boundary.exits.empty() &&
      !llvm::is_contained(boundary.exits, start) && !screenEntries(whole))
    if (RegionOp region = raiseBlocks(whole, boundary, dominance,
                                      sequence.front()->getLoc(), model))
      return region;
  branch->moveBefore(link);
  link->erase();
  header->erase();
  return nullptr;
}

void raising::joinSequences(Region &parent, Modeler model) {
  for (const Sequence &sequence : findSequences(parent)) {
    bool isInOneBlock =
        sequence.front()->getBlock() == sequence.back()->getBlock();
    if (RegionOp region =
            (isInOneBlock ? joinOps : joinBlocks)(sequence, model))
      markLocalArrays(region);
  }
}
