// Offsets that let the loops of several statements advance together.

#ifndef SCOP_SCHEDULING_SHIFTS_H
#define SCOP_SCHEDULING_SHIFTS_H

#include "Plan.h"

namespace mlir::scop {

/// Asks for `shift[to] >= shift[from] + least`.
struct Lag {
  unsigned from, to;
  int64_t least;
};

/// The lag that makes `to`'s counter at least `gap` above `from`'s on `pairs`;
/// nothing if no small one does.
std::optional<Lag> getLag(ArrayRef<Loop> loops, unsigned from, unsigned to,
                          const isl::map &pairs, int64_t gap);

/// Adds to the counters the least shifts that meet `lags`, if there are any.
LogicalResult applyShifts(MutableArrayRef<Loop> loops, ArrayRef<Lag> lags);

} // namespace mlir::scop

#endif
