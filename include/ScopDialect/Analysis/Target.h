// The machine that a region will run on.

#ifndef SCOP_ANALYSIS_TARGET_H
#define SCOP_ANALYSIS_TARGET_H

#include "ScopDialect/IR/Scop.h"

namespace mlir::scop {

struct Target {
  unsigned vectorBits = 128;
  unsigned vectorRegisters = 16;
  /// Whether loads and stores can skip lanes.
  bool hasMasks = false;
  bool hasFma = false;
  /// Whether masks have registers of their own, as with AVX-512. Without them,
  /// a masked store takes a dozen cycles on AMD's processors.
  bool hasMaskRegisters = false;
  /// Whether LLVM fuses `fmuladd`, but not in a sum that it vectorizes in
  /// order.
  bool unfusesSums = false;
  int64_t l1Bytes = 32 << 10;
  int64_t l2Bytes = 512 << 10;

  /// Masks for bytes and halves came with AVX-512.
  bool canMask(int64_t elementBytes) const {
    return hasMasks && (elementBytes >= 4 || hasMaskRegisters);
  }
  /// Whether masks serve for all the accesses of `statement` in so many lanes.
  /// LLVM would make a branch for each lane of the others.
  bool canMask(StmtOp statement, unsigned lanes) const;
};

/// Without masks, the edge of a tile runs in vectors of at most so many lanes.
inline constexpr unsigned maxEdgeLanes = 8;

/// With masks, lanes up to this many elements apart are accessed as one run of
/// memory and shuffled.
inline constexpr int64_t maxShuffledStride = 4;

/// Where the lanes lie in different rows and an innermost loop walks along
/// them, this many of its iterations load their elements as one block.
inline constexpr unsigned transposedColumns = 4;

/// From the enclosing function's CPU and features, or the host's if it names
/// none.
Target getTarget(Operation *op);

/// Whether several runs of `block` can share vectors: its values are scalars,
/// and its only control flow is `scf.if` and `scf.while`. An arm that does not
/// fit must have no accesses; the lanes that take it run it one after the
/// other.
bool fitsInLanes(Block &block);
inline bool isVectorizable(StmtOp statement) {
  return fitsInLanes(*statement.getBody());
}

/// Whether `op` computes each lane alone when given vectors.
bool worksOnVectors(Operation *op);

/// Whether `op` traps on some divisors, and has one that may be among them.
bool mayTrap(Operation *op);

/// Whether `op` calls the C library's square root, which differs from the
/// instruction only in setting `errno`.
bool isSquareRootCall(Operation *op);

} // namespace mlir::scop

#endif
