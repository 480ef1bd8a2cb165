// Recovers dimensions from byte offsets.

#ifndef SCOP_RAISING_DELINEARIZE_H
#define SCOP_RAISING_DELINEARIZE_H

#include "Domains.h"

namespace mlir::scop::raising {

struct Dimension {
  Polynomial stride;
  /// One for each offset.
  SmallVector<Polynomial, 0> subscripts;
};

/// Takes the multiples of run-time strides out of `offsets`, largest first:
/// 8ni + 8j gives the stride 8n with the subscript i, and leaves 8j.
SmallVector<Dimension, 0> divideByStrides(Symbols &symbols,
                                          MutableArrayRef<Polynomial> offsets);

/// One access to an array.
struct Footprint {
  Polynomial offset;
  int64_t size;
  Block *block;
};

struct Shape {
  /// Each offset is the sum of its subscripts times the strides.
  SmallVector<Dimension, 0> dimensions;
  int64_t elementSize;
  /// Whether different subscripts are known to be different memory.
  bool isInjective;

  /// Whether no access moves along both of two neighbouring dimensions, which
  /// may then be two views of one: a[i * step] beside a[j].
  bool hasRivalDimensions() const;
};

/// With `wraps`, no column is taken to stay within its row.
Shape findShape(Symbols &symbols, Domains &domains,
                ArrayRef<Footprint> footprints, bool isWritten, bool wraps);

} // namespace mlir::scop::raising

#endif
