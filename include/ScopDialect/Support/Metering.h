// A budget of isl operations that several contexts share.

#ifndef SCOP_SUPPORT_METERING_H
#define SCOP_SUPPORT_METERING_H

#include "ScopDialect/Support/Isl.h"

namespace mlir::scop {

/// What is left of `budget` after `isl` has spent from it, which began with
/// `share` of it. Never zero, unless `budget` is, as that means no limit.
uint64_t deduct(uint64_t budget, const IslContext &isl, uint64_t share);

} // namespace mlir::scop

#endif
