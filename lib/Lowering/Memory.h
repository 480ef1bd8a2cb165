// Loads and stores of array and buffer elements, for one lane or many.

#ifndef SCOP_LOWERING_MEMORY_H
#define SCOP_LOWERING_MEMORY_H

#include "Emitter.h"

namespace mlir::scop {

/// The bytes before and after each buffer that a vector may read and ignore.
inline constexpr int64_t bufferMargin = 64;

/// Where the elements of an array or buffer lie.
struct Layout {
  Value base;
  /// In bytes.
  SmallVector<Index> strides;
  /// The subscripts of the element at `base`; empty if all are zero.
  SmallVector<Index> origin;
  /// How many of the first subscripts choose a pointer.
  unsigned tables = 0;
  unsigned alignment = 1;
  /// Tell LLVM that it overlaps no other storage, where that matters.
  ArrayAttr scopes, otherScopes;
};

/// The lanes that run.
struct Mask {
  /// An i1 for all lanes or a vector of them; null if all run.
  Value active;
  /// Whether at least one lane is known to run.
  bool isOccupied = true;
  /// If set, whether a lane runs here or in another vector of the same jammed
  /// row. Those vectors share all that is the same in each lane.
  Value isRowOccupied = nullptr;

  /// Whether whole vectors may be idle because they lie beyond the arrays.
  bool mayOverrun = false;

  Mask narrow(Emitter &emitter, Value condition) const;
  /// Whether what is the same in each lane is to be run; null if that is known.
  Value any(Emitter &emitter) const;
};

/// An address per lane: `pointer + laneBytes * lane`, or a vector of pointers.
struct Address {
  Value pointer;
  Index laneBytes;
  /// Whether a vector of pointers is worth testing for adjacent elements.
  bool seemsContiguous = false;

  bool isUniform() const { return !isVector(pointer) && laneBytes == Index(0); }
};

Value offsetPointer(Emitter &emitter, Value pointer, const Index &bytes);

Address locate(Emitter &emitter, const Layout &layout,
               ArrayRef<Index> subscripts, const Mask &mask);

/// Asks the second cache for what a later tile will read from the same row.
void prefetchAlongRow(Emitter &emitter, const Address &address);

/// A scalar if all lanes share the address. Touches only the active lanes.
Value load(Emitter &emitter, const Layout &layout, const Address &address,
           Type type, const Mask &mask);
void store(Emitter &emitter, const Layout &layout, const Address &address,
           Value value, const Mask &mask);

} // namespace mlir::scop

#endif
