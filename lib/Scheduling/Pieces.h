// Cuts statements where a subscript changes its formula.

#ifndef SCOP_SCHEDULING_PIECES_H
#define SCOP_SCHEDULING_PIECES_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// Tells the cost model that a statement has few instances.
inline constexpr llvm::StringLiteral borderAttrName = "scop.border";

/// Whether they lie on a line or a plane, as those of one row do.
bool isThin(const isl::set &points);

/// Disjoint ones that make up `set`.
SmallVector<isl::set> getConvexParts(const isl::set &set);

/// Replaces `statement` with one for each of `parts`, which make up its domain.
/// All but the first are borders.
SmallVector<StmtOp> divide(Model &model, StmtOp statement,
                           ArrayRef<isl::set> parts);

/// Erases the reads and the arithmetic whose results nothing needs.
void eraseUnused(StmtOp statement);

/// Divides `statements`, which are all in some outer loops, into the given
/// `iterations` of those and a border. Returns the former, which get their own
/// scalars.
SmallVector<StmtOp> setApart(Model &model, ArrayRef<StmtOp> statements,
                             const isl::set &iterations);

/// Divides each statement with piecewise subscripts, such as those clamped at a
/// border, so that its interior has plain strides. Returns whether there was
/// one.
bool separatePieces(Model &model);

} // namespace mlir::scop

#endif
