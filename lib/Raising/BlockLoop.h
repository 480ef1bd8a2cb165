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

/// Lets `blocks`, which are entered at the first, pass for a loop that nothing
/// repeats. It takes over the loops among them, and belongs to `loops`.
CFGLoop &treatAsLoop(ArrayRef<Block *> blocks, CFGLoopInfo &loops);

/// Why the ways into the loop do not suit a region.
std::optional<Refusal> screenEntries(CFGLoop &loop);

/// Copies the loop, given the header's first arguments, and returns the results
/// of its region. A branch to a failure becomes a `cf.assert`.
FailureOr<SmallVector<Value>> structurize(Nest &nest, OpBuilder &builder,
                                          CFGLoop &loop,
                                          const LoopBoundary &boundary,
                                          ValueRange initial);

/// Copies `ops`, and of regions among them the original code.
LogicalResult structurize(Nest &nest, OpBuilder &builder,
                          ArrayRef<Operation *> ops);

/// Puts a region in the place of the loop, which becomes its `else` region.
/// Returns null, and changes nothing, if there is no model.
RegionOp raiseBlocks(CFGLoop &loop, const LoopBoundary &boundary,
                     const DominanceInfo &dominance, Location loc,
                     Modeler model);

} // namespace mlir::scop::raising

#endif
