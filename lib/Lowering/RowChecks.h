// Tests that the rows behind a table of pointers do not overlap.

#ifndef SCOP_LOWERING_ROWCHECKS_H
#define SCOP_LOWERING_ROWCHECKS_H

#include "Emitter.h"

namespace mlir::scop {

/// At least one run of bytes, all of the same length. The numbers are i64.
struct Rows {
  /// The entries that are used of each table at one level.
  struct Table {
    Index first, count, stride;
  };

  Value base;
  /// Outermost first; none for a plain array.
  SmallVector<Table, 1> tables;
  Index count;
  /// From a row's pointer to the start of its run.
  Value offset, length;
};

/// Both take linear time if the addresses in each table rise or fall. Otherwise
/// they compare all pairs if `mayBeQuadratic`, and else they fail.
Value emitRowsAreDistinct(Emitter &emitter, const Rows &rows,
                          bool mayBeQuadratic);
Value emitRowsAreApart(Emitter &emitter, const Rows &first, const Rows &second,
                       bool mayBeQuadratic);

} // namespace mlir::scop

#endif
