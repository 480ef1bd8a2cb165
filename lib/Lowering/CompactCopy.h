// A second copy of the original code, for tiny sizes. It spares them the tests
// and the set-up of unrolled and vector loops, which outweighs Scop's own test.

#ifndef SCOP_LOWERING_COMPACTCOPY_H
#define SCOP_LOWERING_COMPACTCOPY_H

#include "ScopDialect/IR/Scop.h"

namespace mlir::scop {

/// Whether the original code has loops, and they are all the source's.
bool deservesCompactCopy(RegionOp region);

/// Lets the original code choose between itself and the copy, unless one of
/// `sizes` is known only within the run-time test.
void addCompactCopy(RegionOp region, ArrayRef<ParamOp> sizes);

} // namespace mlir::scop

#endif
