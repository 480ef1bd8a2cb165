// Nests that follow each other over the same grids, and might share one pass.

#ifndef SCOP_RAISING_SEQUENCES_H
#define SCOP_RAISING_SEQUENCES_H

#include "Nest.h"

namespace mlir::scop::raising {

/// Puts one more region around each run of the regions in `parent` that touch
/// every element only a few times, and share a grid.
void joinSequences(Region &parent, Modeler model);

/// Marks the arrays that are allocated in the function, and that nothing but
/// the region reads.
void markLocalArrays(RegionOp region);

} // namespace mlir::scop::raising

#endif
