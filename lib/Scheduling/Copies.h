// Statements that passes add around the loops of others.

#ifndef SCOP_SCHEDULING_COPIES_H
#define SCOP_SCHEDULING_COPIES_H

#include "ScopDialect/Scheduling/Primitives.h"

namespace mlir::scop {

/// { S[p] -> [p] } for all points of the space of `statement`.
isl::map getPoints(Model &model, StmtOp statement);

/// Some storage, and { [p] -> [a] } for each point of a copy.
struct Side {
  StorageOp storage;
  isl::map elements;
};
/// A statement for `points`, under a fresh name, that has no place yet.
StmtOp createCopy(Model &model, Location loc, StringRef stem,
                  const isl::set &points, const Side &from, const Side &to);

/// A loop for each of the statement's dimensions from `depth` on.
ScheduleNode nestPoints(Model &model, StmtOp statement, unsigned depth,
                        LoopMarks innermost = {});

void insertBefore(Model &model, primitives::LoopRef loop, ScheduleNode node);
void insertAfter(Model &model, primitives::LoopRef loop, ScheduleNode node);

/// Puts a loop over strips around `loop`, and gives the statements in it a
/// dimension for the strip. The counter of `loop` starts at zero if it can.
void cutIntoStrips(Model &model, primitives::LoopRef loop, int64_t size);

/// { [counters] -> [position in the strip] } for `depth` loops, of which that
/// at `level` counts such strips.
isl::aff getPositionInStrip(isl::ctx ctx, unsigned depth, unsigned level,
                            int64_t size);

} // namespace mlir::scop

#endif
