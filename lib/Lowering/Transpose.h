// Loads a block of rows with vector loads, and turns it in registers.

#ifndef SCOP_LOWERING_TRANSPOSE_H
#define SCOP_LOWERING_TRANSPOSE_H

#include "Memory.h"

namespace mlir::scop {

/// Element `column` of the `width` adjacent elements at each lane's address.
/// All of them must be safe to read. Calls with the same `key` share one block.
Value loadColumn(Emitter &emitter, const Layout &layout, const Address &address,
                 Type type, unsigned width, unsigned column, Emitter::Key key);

} // namespace mlir::scop

#endif
