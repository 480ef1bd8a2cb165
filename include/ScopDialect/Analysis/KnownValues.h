// Which elements are known to hold a value.

#ifndef SCOP_ANALYSIS_KNOWNVALUES_H
#define SCOP_ANALYSIS_KNOWNVALUES_H

#include "ScopDialect/Analysis/ValueFlow.h"

namespace mlir::scop {

/// Whether `value` is the same in all instances of all statements.
bool isInvariant(Value value);
/// Whether the two are one SSA value, or equal constants.
bool isSameValue(Value first, Value second);
/// Whether `value` is a short formula of invariants and dimensions.
bool isFormula(Value value);

/// Elements that hold a value just before an access runs.
struct Holder {
  StorageOp storage;
  /// { At[i] -> A[a] }, a function that is never empty.
  isl::map elements;
};

/// The elements that hold `value` just before `at`, because it was read from
/// them or written to them. Copies of the value are followed back a few steps.
/// `value` is taken as `owner` computed it in the instance that the function
/// `instances`, { At[i] -> Owner[j] }, gives. Only storage that `accepts` is
/// searched.
SmallVector<Holder> findHolders(Model &model, AccessOp at, Value value,
                                StmtOp owner, const isl::map &instances,
                                function_ref<bool(StorageOp)> accepts);

/// The elements of `storage` that hold the value of `access` just before it
/// runs: { S[i] -> A[a] }, null if there are none.
isl::map findElementsHolding(Model &model, AccessOp access, StorageOp storage);

/// The instances of `write` that store what the element already holds.
isl::set findRedundantInstances(Model &model, AccessOp write);

} // namespace mlir::scop

#endif
