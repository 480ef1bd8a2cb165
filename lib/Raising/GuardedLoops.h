// Gets a test on data out of the way of the loop that it guards, in
// `if (c) { A; for (...) B; }`, so that the loop can be modelled.
//
// The test is there to save work, which a model would do nonetheless. So the
// set-up must be able to see that little is saved (see `Census.cpp`):
//
//   If the loop stores, `c` must always hold, and the test goes away.
//   If not, `c` must mostly hold, and sinks: `if (c) A; for (...) if (c) B;`
//
// A value that is computed under a sunk test is undefined without it, which the
// evaluator sees through. So the new form is only right if the schedule runs
// its loops, and `checkGuardedLoops` sees to that.

#ifndef SCOP_RAISING_GUARDEDLOOPS_H
#define SCOP_RAISING_GUARDEDLOOPS_H

#include "Domains.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::scop::raising {

/// An `i1` and the outcome that is wanted of it.
using Test = std::pair<Value, bool>;

/// An arm with counted loops, of a branch on data.
struct GuardedArm {
  /// The affine tests that hold whenever it runs.
  SmallVector<Test> affineParts;
  /// Whether it is presumed to run always if those hold, or else mostly.
  bool isAlways = false;
};

/// The loops to bring out, which are found before anything changes.
struct GuardedLoops {
  /// Counted loops, and the branches around them.
  DenseSet<Operation *> skeleton;
  /// Those of the branches whose test sinks.
  DenseSet<Operation *> sinking;
  llvm::MapVector<Block *, GuardedArm> arms;
  /// Whether every test sinks, and nothing is presumed.
  bool sinksAll = false;
};

GuardedLoops findGuardedLoops(Nest &nest, bool sinksAll);
void openGuardedLoops(Nest &nest, const GuardedLoops &found);
/// Has `checkGuardedLoops` check a loop or a branch.
void requireModelled(Operation *op);
/// Refuses the nest unless the opened loops have turned out to be modelled.
LogicalResult checkGuardedLoops(Nest &nest, Domains &domains);

} // namespace mlir::scop::raising

#endif
