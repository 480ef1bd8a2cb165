// Cuts statements where a subscript changes its formula.

#ifndef SCOP_SCHEDULING_PIECES_H
#define SCOP_SCHEDULING_PIECES_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// Replaces `statement` with one for each of `parts`, which make up its domain.
SmallVector<StmtOp> divide(Model &model, StmtOp statement,
                           ArrayRef<isl::set> parts);

/// Replaces each statement with piecewise subscripts, such as those clamped at
/// a border, by one for each piece, if they are few. The interior then has
/// plain strides. Returns whether there was such a statement.
bool separatePieces(Model &model);

} // namespace mlir::scop

#endif
