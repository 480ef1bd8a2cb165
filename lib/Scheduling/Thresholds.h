// The sizes and strides at which a plan pays, as parts of the run-time test.

#ifndef SCOP_SCHEDULING_THRESHOLDS_H
#define SCOP_SCHEDULING_THRESHOLDS_H

#include "Plan.h"

namespace mlir::scop {

/// Instances below which the test and the edges of tiles eat the gain.
inline constexpr int64_t minInstances = 2048;

/// Makes the region run its original code unless dimension `dim` of `points`
/// takes `least` values while the ones before it stay fixed. Fails, changing
/// nothing, if it never does.
LogicalResult requireExtent(Model &model, const isl::set &points, unsigned dim,
                            int64_t least);

/// Makes the region run its original code unless the instances of `heaviest` in
/// `domain` have long rows, and outgrow the second cache.
void requireLargeGrid(Model &model, const isl::set &domain,
                      const Item &heaviest, const Target &target);

/// Likewise, unless the array that they walk furthest fills half of that cache.
void requireLargeArray(Model &model, const isl::set &domain,
                       const Item &heaviest, const Target &target);

/// Makes the region run its original code where `best` would not beat it.
/// `domain` holds the instances of `heaviest`, in the source's dimensions.
void addThresholds(Model &model, const isl::set &domain, const Item &heaviest,
                   const Sequence &best, double speedUp, const Target &target);

} // namespace mlir::scop

#endif
