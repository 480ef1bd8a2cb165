// Undoes the duplication of a statement over the branches of a condition.

#ifndef SCOP_TRANSFORMS_MERGE_H
#define SCOP_TRANSFORMS_MERGE_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// Makes one statement of two that do the same on disjoint domains, as peeling
/// and jump threading leave them, and returns how often.
unsigned mergeStatements(Model &model);

} // namespace mlir::scop

#endif
