// Moves blocks of rows with vector loads and stores, and turns them in
// registers.

#ifndef SCOP_LOWERING_TRANSPOSE_H
#define SCOP_LOWERING_TRANSPOSE_H

#include "Statement.h"

namespace mlir::scop {

/// If the lanes of `access` lie in different rows, and `loop` walks along them
/// in a way that allows blocks: the bytes of a step. Otherwise zero.
int64_t getStepAlongRows(Lowering &lowering, const Node &loop, const Node &call,
                         AccessOp access, const Copy &copy);
/// Whether an innermost loop has such an access.
bool walksAlongRows(Lowering &lowering, const Node &loop, const Copy &copy);

/// What the lanes read in iteration `column` of a block. The first to ask loads
/// the block from `address`; the others find it by `key`.
Value loadColumn(Emitter &emitter, const Layout &layout, const Address &address,
                 Type type, int64_t step, unsigned column, Emitter::Key key);
/// Stores what the iterations of a block wrote, the last of them to `last`.
void storeBlock(Emitter &emitter, const Layout &layout, const Address &last,
                int64_t step, SmallVector<Value> columns);

} // namespace mlir::scop

#endif
