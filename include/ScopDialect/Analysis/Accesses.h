// Look-ups of storage and accesses, and the strides of accesses.

#ifndef SCOP_ANALYSIS_ACCESSES_H
#define SCOP_ANALYSIS_ACCESSES_H

#include "ScopDialect/Analysis/Dependences.h"

namespace mlir::scop {

/// The array, buffer or scalar of that name, or null.
StorageOp findStorage(RegionOp region, StringRef name);
/// The arrays that start at `base`.
SmallVector<ArrayOp> findArrays(RegionOp region, Value base);

/// A value's definitions or a phi's incoming writes, and their uses, in the
/// order of the schedule. `computeLifetimes` pairs their instances.
SmallVector<AccessOp> getWrites(Model &model, StorageOp storage);
SmallVector<AccessOp> getReads(Model &model, StorageOp storage);

enum class AccessKind { Read, MustWrite, MayWrite };
AccessKind getKind(AccessOp access);

/// { S[i] -> A[a] } for all accesses of a kind, or only those to `storage`.
isl::union_map collectElements(Model &model, AccessKind kind,
                               StorageOp storage = nullptr);

/// How each subscript changes when dimension `dim` of `schedule`,
/// { S[i] -> [t0, t1, ...] }, takes its next value and the others stay.
/// Nothing if that is not constant.
std::optional<SmallVector<int64_t>> getSubscriptSteps(Model &model,
                                                      AccessOp access,
                                                      const isl::map &schedule,
                                                      unsigned dim);

/// The same in elements of memory: 0 for one element, 1 for consecutive ones.
/// Nothing if that is not a constant, or not whole.
std::optional<int64_t> getStride(Model &model, AccessOp access,
                                 const isl::map &schedule, unsigned dim);
/// Along the innermost loop around the access; 0 if there is none.
std::optional<int64_t> getStride(Model &model, AccessOp access);

} // namespace mlir::scop

#endif
