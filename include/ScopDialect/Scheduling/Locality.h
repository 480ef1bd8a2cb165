// Moves data closer to the loops that use it: into buffers and into registers.

#ifndef SCOP_SCHEDULING_LOCALITY_H
#define SCOP_SCHEDULING_LOCALITY_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// Computes `values` of one statement ahead, into new dense buffers that the
/// statement then reads. The copying goes inside the statement's outer `depth`
/// loops, just before the next one. The domain dimension `contiguousDim`, or
/// else the innermost, is last in the buffers, and is copied in vectors of
/// `lanes`.
///
/// Fails, changing nothing, unless the values are functions, without ordered
/// effects, of total reads of elements that the loop at `depth` does not write.
LogicalResult packValues(Model &model, ArrayRef<Value> values, unsigned depth,
                         int contiguousDim = -1, unsigned lanes = 1);

/// Keeps in a scalar each array element that an unmarked loop uses again and
/// again, loading it before the loop and storing it after.
void promoteAccumulators(Model &model);

} // namespace mlir::scop

#endif
