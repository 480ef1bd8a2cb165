// Loads a block of rows with vector loads, and turns it in registers.

#ifndef SCOP_LOWERING_TRANSPOSE_H
#define SCOP_LOWERING_TRANSPOSE_H

#include "Statement.h"

namespace mlir::scop {

/// Whether each iteration of `loop` makes `read` take the next element of a row
/// that the loop does not write, in a different row for each lane.
bool walksAlongRows(Lowering &lowering, const Node &loop, const Node &call,
                    AccessOp read, const Copy &copy);

/// Whether some read in `loop` does, so that unrolling it lets a block be
/// loaded.
bool readsAlongRows(Lowering &lowering, const Node &loop, const Copy &copy);

/// Element `column` of the `width` adjacent elements at each lane's address.
/// All of them must be safe to read. Calls with the same `key` share one block.
Value loadColumn(Emitter &emitter, const Layout &layout, const Address &address,
                 Type type, unsigned width, unsigned column, Emitter::Key key);

} // namespace mlir::scop

#endif
