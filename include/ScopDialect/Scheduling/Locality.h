// Moves data closer to the loops that use it: into buffers and into registers.

#ifndef SCOP_SCHEDULING_LOCALITY_H
#define SCOP_SCHEDULING_LOCALITY_H

#include "ScopDialect/Analysis/Model.h"
#include "ScopDialect/Analysis/Target.h"

namespace mlir::scop {

/// Computes `values` of one statement ahead, into new dense buffers that the
/// statement then reads. The copying goes inside the statement's outer `depth`
/// loops, just before the next one. The domain dimension `contiguousDim`, or
/// else the innermost, is last in the buffers, and is copied in vectors of
/// `lanes`. If it is cut into strips further in, each strip is dense.
///
/// Fails, changing nothing, unless the values are functions, without ordered
/// effects, of total reads of elements that the loop at `depth` does not write.
LogicalResult packValues(Model &model, ArrayRef<Value> values, unsigned depth,
                         int contiguousDim = -1, unsigned lanes = 1);

/// For statements whose innermost loop is a vector loop: lets the two innermost
/// loops work on copies of the tables whose rows lie across the lanes, in which
/// the lanes are adjacent. It leaves alone a table that is accessed
/// conditionally, or of which those loops touch more than a small tile.
void transposeTiles(Model &model, ArrayRef<StmtOp> statements,
                    const Target &target);

/// Within marked loops, passes in a scalar each element that one iteration of
/// an inner loop writes and the next ones read.
void carryValues(Model &model);

/// Keeps in a scalar each array element that an unmarked loop uses again and
/// again, loading it before the loop and storing it after.
void promoteAccumulators(Model &model);

} // namespace mlir::scop

#endif
