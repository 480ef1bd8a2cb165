// The pairs of statement instances whose order matters.

#ifndef SCOP_ANALYSIS_DEPENDENCES_H
#define SCOP_ANALYSIS_DEPENDENCES_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// { First[i] -> Second[j] }: `first` runs before `second`, and they may touch
/// the same element. Both must access the same storage.
isl::map getConflicts(Model &model, AccessOp first, AccessOp second);

enum class Moment { Before, After };

/// Whether the loop around `read` that has `depth` loops around itself may
/// write an element before, or else after, it reads it there.
bool isWrittenWithin(Model &model, AccessOp read, unsigned depth,
                     Moment moment);

/// Instances of one statement that must stay before instances of another.
struct Dependence {
  StmtOp source;
  StmtOp sink;
  /// What they conflict on; null for side effects that keep their order.
  StorageOp storage;
  /// { Source[i] -> Sink[j] }, never empty.
  isl::map instances;
};

/// All pairs of distinct instances that touch one element, one of them writing.
/// A schedule is legal exactly if it keeps each pair in order. If there is a
/// `filter`, only for the sources and sinks that pass it.
SmallVector<Dependence>
computeDependences(Model &model,
                   function_ref<bool(StmtOp, StmtOp)> filter = {});

/// The number of outer loops of the schedule in which a scalar or buffer is
/// private: no value enters or leaves an iteration of them in it.
unsigned getPrivateDepth(Model &model, StorageOp storage);
/// Likewise, but an array counts too, though its last values outlive the
/// region.
unsigned getFedDepth(Model &model, StorageOp storage);
/// Likewise for some accesses to one storage, in the order of the schedule.
unsigned getFedDepth(Model &model, ArrayRef<AccessOp> accesses);

/// The accesses to `storage`, in the order of the schedule's leaves.
SmallVector<AccessOp> getAccesses(Model &model, StorageOp storage);

} // namespace mlir::scop

#endif
