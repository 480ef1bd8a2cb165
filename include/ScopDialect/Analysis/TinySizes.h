// The sizes at which a nest is better off without LLVM's loop optimizations.

#ifndef SCOP_ANALYSIS_TINYSIZES_H
#define SCOP_ANALYSIS_TINYSIZES_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// Marks a region whose original loops LLVM would vectorize.
inline constexpr llvm::StringLiteral vectorizableAttrName = "scop.vectorizable";

/// Below this, a loop never gets as far as its unrolled or vector part.
inline int64_t getTinyLimit(RegionOp region) {
  return region->hasAttr(vectorizableAttrName) ? 4 : 8;
}

/// The check that asks for the most points; null if there is none.
RequireVolumeOp getHighestThreshold(RegionOp region);

/// The parameters of that check, if no loop is long while each of them is from
/// zero to below that limit; otherwise none.
SmallVector<ParamOp> findTinySizes(Model &model);

/// Whether `sizes`, which are integers or indices, all lie from zero to below
/// `limit`, a power of two.
Value emitAreBelow(ImplicitLocOpBuilder &builder, ValueRange sizes,
                   int64_t limit);

} // namespace mlir::scop

#endif
