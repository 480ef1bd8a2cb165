// What the passes of this layer share.

#ifndef SCOP_LIB_TRANSFORMS_SUPPORT_H
#define SCOP_LIB_TRANSFORMS_SUPPORT_H

#include "ScopDialect/Analysis/KnownValues.h"
#include "ScopDialect/Transforms/Passes.h"
#include "mlir/IR/Remarks.h"

namespace mlir::scop {

/// Removes the marks on loops, which a change of accesses may make untrue.
void clearLoopMarks(Model &model);

/// Erases the ops, storage and statements that no result depends on, and
/// returns their number.
unsigned sweep(Model &model);

/// Assumes the distance between parameters that are counters of one outer loop.
void relateParams(Model &model);

struct Link;
/// Lets the read of a scalar get its value from an element that a conditional
/// store keeps equal to it, if there is one. `sources` cover all its instances.
bool reloadFromMirror(Model &model, AccessOp read, ArrayRef<Link> sources);

/// Sets the first iteration of the loop around `read` apart, if the others get
/// a formula of the counters from the iteration before.
bool peelFirstRow(Model &model, AccessOp read, ArrayRef<Link> sources);

/// Gives `scalar` an element for each iteration that it is private to, or says
/// why not. One that escapes is left with only its final value.
StringRef expand(Model &model, ScalarOp scalar);

/// Changes the domain of a statement, and restates its relations within it.
void restateDomain(Model &model, StmtOp statement, const isl::set &domain);

/// Whether `set` is one polyhedron without strides.
bool isConvex(const isl::set &set);

/// Emits a remark with counts and the number of scalars left in the region.
void reportCounts(Model &model, llvm::StringLiteral passName,
                  ArrayRef<std::pair<llvm::StringLiteral, size_t>> counts);

/// Emits a remark that a pass left `storage` alone. `explain` runs only if
/// someone listens.
void reportRefusal(Model &model, llvm::StringLiteral passName,
                   llvm::StringLiteral remarkName, StorageOp storage,
                   function_ref<std::string()> explain);

} // namespace mlir::scop

#endif
