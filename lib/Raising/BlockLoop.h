// The edges around a loop of blocks, and how a region takes its place.

#ifndef SCOP_RAISING_BLOCKLOOP_H
#define SCOP_RAISING_BLOCKLOOP_H

#include "Nest.h"
#include "mlir/Analysis/CFGLoopInfo.h"

namespace mlir::scop::raising {

/// How a loop connects to the code after it. The results of its region are the
/// arguments of each exit, the `liveOuts`, and if there are several exits, the
/// position of the one that is taken.
struct LoopBoundary {
  explicit LoopBoundary(CFGLoop &loop);

  SmallVector<Type> getResultTypes() const;
  /// Sorts out the exits that report an error, which the model never takes.
  void findFailures(CFGLoop &loop);
  ArrayRef<Block *> getFailures() const {
    return ArrayRef(exits).take_back(failureCount);
  }

  /// The blocks outside that the loop branches to; failures come last.
  SmallVector<Block *> exits;
  size_t failureCount = 0;
  /// The values defined inside and used outside.
  SmallVector<Value> liveOuts;
  /// Those of them that only failures use.
  DenseSet<Value> reported;
};

Location getLocation(CFGLoop &loop);

/// Why the ways into the loop do not suit a region.
std::optional<Refusal> screenEntries(CFGLoop &loop);

/// Copies the loop, given the header's first arguments, and returns the results
/// of its region. A branch to a failure becomes a `cf.assert`.
FailureOr<SmallVector<Value>> structurize(Nest &nest, OpBuilder &builder,
                                          CFGLoop &loop,
                                          const LoopBoundary &boundary,
                                          ValueRange initial);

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

/// Moves the loop into the `else` region, and joins `region` to the exits.
void enclose(CFGLoop &loop, const LoopBoundary &boundary, ValueRange initial,
             RegionOp region, const DominanceInfo &dominance);

} // namespace mlir::scop::raising

#endif
