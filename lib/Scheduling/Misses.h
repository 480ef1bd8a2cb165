// What a plan costs in cache misses.

#ifndef SCOP_SCHEDULING_MISSES_H
#define SCOP_SCHEDULING_MISSES_H

#include "Plan.h"

namespace mlir::scop {

/// With more, a plan that wastes half its work could win, and lose on two.
inline constexpr double assumedThreads = 2;

/// The cycles in which the two caches are filled, under `depth` placed loops.
double estimateMissCycles(ArrayRef<Plan> plans, unsigned depth,
                          const Target &target);

} // namespace mlir::scop

#endif
