// Strips of loops as dimensions of a domain, and storage that is private to
// their iterations.

#ifndef SCOP_SCHEDULING_STRIPS_H
#define SCOP_SCHEDULING_STRIPS_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// The counters of `statement` as the schedule writes them; null if they are
/// not one function.
isl::multi_aff getCounterFunction(Model &model, StmtOp statement);

/// Gives `statement` a dimension for each of its outer `depth` counters that
/// divides. Subscripts that count from the start of a strip are then linear.
void exposeStrips(Model &model, StmtOp statement, unsigned depth);

/// Frees a loop around `statement` from the scalars and scratch arrays that its
/// iterations reuse: cuts it into strips, and gives each iteration of a strip
/// its own elements in a buffer. Fails, changing nothing, if that cannot help.
LogicalResult expandInStrips(Model &model, StmtOp statement);

} // namespace mlir::scop

#endif
