// Other ways to write a region, in which the planner may find more.

#ifndef SCOP_SCHEDULING_FORMS_H
#define SCOP_SCHEDULING_FORMS_H

#include "ScopDialect/Analysis/Model.h"
#include "ScopDialect/Analysis/Target.h"

namespace mlir::scop {

/// A copy of a region. Each function below rewrites one, with the same results,
/// or fails if it does not apply; the draft must then be thrown away.
struct Draft {
  Model &model;
  const Target &target;
  /// The one with the most work.
  StmtOp statement;
  /// Whether the run-time test may ask for sizes at which the form pays.
  bool mayAskForSizes;
  /// Whether LLVM would vectorize the original, which makes those larger.
  bool rivalsVectors;
  /// How many instances of the source one of the new heaviest statement's
  /// stands for.
  unsigned termsPerInstance = 1;
};

/// Shifts the outermost loops of several nests, and makes them one.
LogicalResult fuseNests(Draft &draft);

/// Keeps only the rows that are in use of the arrays that nothing else reads.
LogicalResult contractTemporaries(Draft &draft);

/// Removes loops over blocks that the author chose by hand.
LogicalResult removeStrips(Draft &draft);

/// Lets each loop over a section `a(k + 1 : n)` count as the subscript does,
/// and not from the section's start.
LogicalResult alignSections(Draft &draft);

/// Where a subscript of the output is the sum of two counters, makes that sum a
/// loop. A scatter becomes a gather, and diagonals become columns.
LogicalResult alignOutputs(Draft &draft);

/// Lets each loop over a window that slides with an outer loop count from the
/// window's start, so that neighbouring iterations of that loop agree on it.
LogicalResult alignWindows(Draft &draft);

/// Sets apart the iterations in which all the statements of the innermost loop
/// run, where the others are a border.
LogicalResult separateInterior(Draft &draft);

/// Changes nothing. Succeeds if the statement sweeps arrays of one dimension
/// again and again, which may be far longer than a grid's rows.
LogicalResult sweepsLine(Draft &draft);

/// Turns short branches into selections. Their reads become unconditional where
/// the region touches those elements in any case.
LogicalResult flattenBranches(Draft &draft);

/// Gives the scalars that only follow a table's values, such as its maximum, a
/// statement of their own.
LogicalResult detachTrackers(Draft &draft);

/// Gives each iteration of one loop its own partial result of a reduction that
/// may be reordered, and combines these afterwards.
LogicalResult splitReductions(Draft &draft);

/// Takes the terms of a sum of products of 16-bit integers two at a time.
LogicalResult pairProducts(Draft &draft);

/// Gives each row of a strip its own copy of the rows that a recurrence in two
/// loops overwrites as it goes.
LogicalResult tabulateRows(Draft &draft);

/// For two outer loops over the pairs of a triangle: goes panel by panel, and
/// first takes the pairs whose other member lies in an earlier one.
LogicalResult makePanels(Draft &draft);

/// For steps that each update a matrix from their pivot's row and column: keeps
/// copies of those, and makes the updates of a block of steps together.
LogicalResult deferUpdates(Draft &draft);

/// The iterations in a panel, or in a strip of interleaved rows.
int64_t getStripWidth(Draft &draft);

/// Where each iteration of a loop works long in its own row of an array, lets a
/// strip of them work in a buffer in which their elements are adjacent.
LogicalResult interleaveRows(Draft &draft);

/// Likewise, but also for columns, whose pieces a copy keeps aligned and out of
/// each other's way in the cache.
LogicalResult interleavePanel(Draft &draft);

/// Frees a loop around the statement from the scalars and scratch arrays that
/// its iterations reuse: cuts it into strips, and gives each iteration of a
/// strip its own elements in a buffer.
LogicalResult expandInStrips(Draft &draft);

/// Exchanges the subscripts of expanded storage, so that the iterations of a
/// strip are adjacent.
LogicalResult transposeExpanded(Draft &draft);

} // namespace mlir::scop

#endif
