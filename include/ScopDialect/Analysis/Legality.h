// Whether a change to a region keeps its results.

#ifndef SCOP_ANALYSIS_LEGALITY_H
#define SCOP_ANALYSIS_LEGALITY_H

#include "ScopDialect/Analysis/Model.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::scop {

/// What a change would break, with an example; nothing if it is legal.
using Violation = std::optional<std::string>;

/// Checks the region's schedule, marks included, against `reference`. It must
/// keep every dependence, except that a scalar or a buffer may be reused in
/// another order if each read still gets the same value.
Violation checkSchedule(Model &model, ArrayAttr reference);

/// Which write each read of some storage gets its value from, and which writes
/// outlast the region. It needs accesses that are certain.
class Dataflow {
public:
  Dataflow(Model &model, ArrayRef<StorageOp> storages);

  /// Checks this against the dataflow of the same accesses before a change.
  Violation checkAgainst(const Dataflow &before) const;

private:
  /// By write and read: { Write[i] -> Read[j] }.
  llvm::MapVector<std::pair<Operation *, Operation *>, isl::map> flows;
  /// { S[i] -> A[a] }: the reads of what an element held before the region, and
  /// the writes of what it holds afterwards.
  llvm::MapVector<Operation *, isl::map> boundary;
  llvm::DenseMap<Operation *, StringRef> storageNames;
};

/// Makes the verifier check regions against their reference schedule.
void registerReferenceChecker(DialectRegistry &registry);

} // namespace mlir::scop

#endif
