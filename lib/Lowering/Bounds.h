// The bounds of a loop, which may differ between lanes and between copies.

#ifndef SCOP_LOWERING_BOUNDS_H
#define SCOP_LOWERING_BOUNDS_H

#include "Emitter.h"

namespace mlir::scop {

/// The least and the greatest of some values.
struct Spread {
  Index least, greatest;
};

/// From the greatest of `firsts` to the least of `lasts`. They are kept apart,
/// as each is mostly linear in the lane, and their extreme is not.
struct Bounds {
  static Bounds get(Emitter &emitter, const Expr &first, const Expr &last,
                    const Bindings &bindings);

  /// Whether `counter` is within it, for each lane.
  Value contains(Emitter &emitter, const Index &counter) const;
  Index getFirst(Emitter &emitter) const;

  SmallVector<Index, 1> firsts, lasts;
};

/// Over all lanes of `ranges`. The bound that is furthest out may be too far.
Spread getFirsts(Emitter &emitter, ArrayRef<Bounds> ranges);
Spread getLasts(Emitter &emitter, ArrayRef<Bounds> ranges);

} // namespace mlir::scop

#endif
