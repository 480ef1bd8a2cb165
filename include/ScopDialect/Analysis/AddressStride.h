// How a computed address moves with a statement's counters.

#ifndef SCOP_ANALYSIS_ADDRESSSTRIDE_H
#define SCOP_ANALYSIS_ADDRESSSTRIDE_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// The domain dimensions along which the address of `access` goes to the next
/// element, as `j` does in `a[row[i] * n + j]`. It is a guess, since it takes
/// no narrow integer to wrap.
SmallVector<unsigned> guessContiguousDims(Model &model, AccessOp access);

} // namespace mlir::scop

#endif
