// Moves accesses out of the branches of a statement.

#ifndef SCOP_SCHEDULING_BRANCHES_H
#define SCOP_SCHEDULING_BRANCHES_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// For the only write of an element in its statement, if that is under a
/// branch: an earlier read that always gets the old value.
ReadOp findOldValue(AccessOp write);

/// Moves `write` after the outermost branch around it; no access to its element
/// may follow it there. Where that did not reach
/// the write, it now writes `otherwise`, which must be defined before.
void sinkWrite(WriteOp write, Value otherwise);

} // namespace mlir::scop

#endif
