// What one op costs: rough figures that fit the larger cores of the last
// decade.

#ifndef SCOP_ANALYSIS_OPCOST_H
#define SCOP_ANALYSIS_OPCOST_H

#include "mlir/IR/Operation.h"

namespace mlir::scop {

struct OpCost {
  /// A division takes longer on wider vectors, and a call runs lane by lane.
  enum class Kind { Free, Load, Store, Arithmetic, Division, Call };
  Kind kind = Kind::Free;
  /// Issue slots, of which a cycle has two; and cycles until the result.
  double slots = 0, latency = 0;
  /// The instructions that it takes outside vectors.
  unsigned scalarParts = 1;
};

/// Of `op` itself, without the ops in its regions.
OpCost getCost(Operation *op);

/// Whether `op` neither calls nor divides by more than a constant.
bool isCheap(Operation *op);

} // namespace mlir::scop

#endif
