// Small pieces of `scf` that both the new loops and the original code need.

#ifndef SCOP_LOWERING_STRUCTURED_H
#define SCOP_LOWERING_STRUCTURED_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::scop {

/// Tells LLVM not to unroll an `scf.for`, or the loop of a latch's branch.
void keepRolled(Operation *loop, bool mayVectorize = true);

/// Moves `code`, which ends in a `scop.yield`, into a new op.
scf::ExecuteRegionOp execute(ImplicitLocOpBuilder &builder, Region &code);

} // namespace mlir::scop

#endif
