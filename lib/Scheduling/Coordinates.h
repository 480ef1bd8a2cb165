// New coordinates for the instances of a statement.

#ifndef SCOP_SCHEDULING_COORDINATES_H
#define SCOP_SCHEDULING_COORDINATES_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// The counters of `statement` as the schedule writes them; null if they are
/// not one function.
isl::multi_aff getCounterFunction(Model &model, StmtOp statement);

/// The integer factors of the inputs of `function`; nothing if it divides.
std::optional<SmallVector<int64_t>> getFactors(const isl::aff &function);

/// Rewrites the sets and relations of `statement`, but not its body.
///   toOld: { S[new] -> S[old] }    counters: { S[new] -> [c0, c1, ...] }
void changeCoordinates(Model &model, StmtOp statement, const isl::set &domain,
                       const isl::multi_aff &toOld,
                       const isl::multi_aff &counters);

/// Gives `statement` a dimension for each of its outer `depth` counters that
/// divides. Subscripts that count from the start of a strip are then linear.
void exposeStrips(Model &model, StmtOp statement, unsigned depth);

/// Makes the counters of each statement its dimensions, where a counter mixes
/// several or a dimension has no loop. The cost model thinks in dimensions.
LogicalResult adoptCounters(Model &model);

/// { [outer, inner] -> [inner - start(outer)] } for `depth` outer dimensions.
/// An inner one that stays in no window of constant size starts at zero.
isl::multi_aff getWindowSlots(const isl::set &points, unsigned depth);

} // namespace mlir::scop

#endif
