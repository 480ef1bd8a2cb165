// How a loop of blocks connects to the code after it.

#ifndef SCOP_RAISING_LOOPBOUNDARY_H
#define SCOP_RAISING_LOOPBOUNDARY_H

#include "mlir/IR/Block.h"

namespace mlir::scop {

/// A loop can be raised if it has one exit. The results of its region are the
/// operands for that block's arguments, and then the `liveOuts`. The region
/// stands in a new block that branches to the exit. Its `else` region has a
/// block that branches to the header, the loop's own blocks, and one that
/// yields.
struct LoopBoundary {
  /// The blocks outside that the loop branches to.
  SmallVector<Block *> exits;
  /// The values defined inside and used outside, in the order of the blocks in
  /// their region; within a block, arguments come before results.
  SmallVector<Value> liveOuts;
};

/// `blocks` are all those of one loop, in any order.
LoopBoundary findLoopBoundary(ArrayRef<Block *> blocks);

} // namespace mlir::scop

#endif
