// How an access relates to the others in its innermost loop.

#ifndef SCOP_LOWERING_NEIGHBOURS_H
#define SCOP_LOWERING_NEIGHBOURS_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// See the fields of `Subscripts`.
int64_t getOffsetFromWrite(Model &model, AccessOp read);
bool mayBeBatched(Model &model, AccessOp access);

} // namespace mlir::scop

#endif
