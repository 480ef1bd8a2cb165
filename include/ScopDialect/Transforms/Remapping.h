// Checked changes to where values are kept.

#ifndef SCOP_TRANSFORMS_REMAPPING_H
#define SCOP_TRANSFORMS_REMAPPING_H

#include "ScopDialect/Analysis/ValueFlow.h"

namespace mlir::scop {

/// Why a change was refused. It must not outlive the model.
struct Conflict {
  std::string reason;
  /// The pairs of instances, or of instances and elements, at fault; may be
  /// null.
  isl::map pairs = {};

  /// The reason, with one of the pairs as an example.
  std::string describe() const;
};

/// Keeps the values of `scalar` in `target`, and erases the scalar. `elements`,
/// { S[i] -> Target[a] }, says where each instance that writes the scalar puts
/// its value; reads follow their definitions. On a conflict nothing changes.
/// If isl fails, the model says so and the region must be thrown away.
std::optional<Conflict> mapScalar(Model &model, ScalarOp scalar,
                                  StorageOp target,
                                  const isl::union_map &elements);
/// Likewise, given the scalar's lifetimes.
std::optional<Conflict> mapScalar(Model &model, ScalarOp scalar,
                                  StorageOp target,
                                  const isl::union_map &elements,
                                  ArrayRef<Lifetime> lifetimes);

/// Points one access to other elements, if that provably changes no result: a
/// read must find the same value there, and a write must matter in neither
/// place. Conflicts and failures are as for `mapScalar`.
std::optional<Conflict> replaceRelation(Model &model, AccessOp access,
                                        StorageOp target,
                                        const isl::map &relation);

/// Points `accesses` of `scalar` to a new buffer with an element for each
/// iteration of the outer `depth` loops, which no value may cross. Erases the
/// scalar if that leaves it unused. The outer `reused` loops share elements.
void moveIntoBuffer(Model &model, ScalarOp scalar, ArrayRef<AccessOp> accesses,
                    unsigned depth, unsigned reused = 0);

/// Gives `statements`, which have whole iterations of the outer `depth` loops
/// to themselves, copies of the scalars private to those. They can then move
/// apart from the other users.
void giveOwnScalars(Model &model, ArrayRef<StmtOp> statements, unsigned depth);

/// Folds `buffer` as far as the schedule allows, or replaces it with a scalar.
/// The marks of loops may no longer hold.
std::optional<Conflict> contractBuffer(Model &model, BufferOp buffer);

} // namespace mlir::scop

#endif
