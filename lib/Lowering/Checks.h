// The parts of the run-time test.

#ifndef SCOP_LOWERING_CHECKS_H
#define SCOP_LOWERING_CHECKS_H

#include "Statement.h"

namespace mlir::scop {

/// A test may branch on values that the original code never looked at, which
/// could be poison.
Value freeze(Emitter &emitter, Value value);

/// Whether `check`, an op with the `ScopCheck` trait, passes.
Value emitCheck(Lowering &lowering, Operation *check);

/// The product of `scale` and the extents of a box; zero if it is empty. It
/// saturates far beyond any size in memory.
Value emitVolume(Emitter &emitter, const Box &box, int64_t scale = 1);

/// A test in a few instructions that holds where the `scop.require_volume`
/// does, and fails for the smallest sizes; null if there is none.
Value emitMayBeLarge(Lowering &lowering, Operation *check);

} // namespace mlir::scop

#endif
