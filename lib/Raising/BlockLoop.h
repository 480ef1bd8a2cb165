// The edges around a loop of blocks, and how a region takes its place.

#ifndef SCOP_RAISING_BLOCKLOOP_H
#define SCOP_RAISING_BLOCKLOOP_H

#include "Nest.h"
#include "ScopDialect/Raising/LoopBoundary.h"
#include "mlir/Analysis/CFGLoopInfo.h"

namespace mlir::scop::raising {

Location getLocation(CFGLoop &loop);

/// Why the ways in and out of the loop do not suit a region.
std::optional<Refusal> screenEdges(CFGLoop &loop, const LoopBoundary &boundary);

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

/// Moves the loop into the `else` region, and joins `region` to the exit.
void enclose(CFGLoop &loop, const LoopBoundary &boundary, ValueRange initial,
             RegionOp region);

} // namespace mlir::scop::raising

#endif
