// Updates that fold many values into one element.

#ifndef SCOP_ANALYSIS_REDUCTIONS_H
#define SCOP_ANALYSIS_REDUCTIONS_H

#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop {

/// Marks both accesses of a reduction with the name of its kind.
inline constexpr llvm::StringLiteral reductionAttrName = "scop.reduction";

enum class ReductionKind { Add, Mul, Or, Xor, And, Min, Max };
StringRef getName(ReductionKind kind);

/// `element = element op x`, where several instances update one element and
/// the statement makes no other use of it.
struct Reduction {
  AccessOp read;
  AccessOp write;
  ReductionKind kind;
  /// Whether the updates may run in any order, after `allowAnyOrder`: integer
  /// arithmetic, floating point that allows reassociation, or the extreme of
  /// values among which equal ones have equal bits.
  bool isReorderable;
};

SmallVector<Reduction> findReductions(Model &model);

/// The value that changes no result.
TypedAttr getIdentity(Reduction reduction);
/// Folds the partial result `term` into `old`.
Value createUpdate(OpBuilder &builder, Reduction reduction, Value old,
                   Value term);
/// Drops the flags that promise something about the intermediate results.
void allowAnyOrder(Reduction reduction);

} // namespace mlir::scop

#endif
