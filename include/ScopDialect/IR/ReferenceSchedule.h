// How the verifier checks a schedule that a person has edited.

#ifndef SCOP_IR_REFERENCESCHEDULE_H
#define SCOP_IR_REFERENCESCHEDULE_H

#include "ScopDialect/IR/Scop.h"
#include "mlir/IR/DialectInterface.h"

namespace mlir::scop {

/// On a region: a second schedule, which says what the region means. The
/// region's own must then give the same results. Transformations drop it.
inline constexpr llvm::StringLiteral referenceAttrName = "scop.reference";

/// The comparison needs dependences, so the analyses provide it.
class ReferenceChecker : public DialectInterface::Base<ReferenceChecker> {
public:
  explicit ReferenceChecker(Dialect *dialect) : Base(dialect) {}
  virtual LogicalResult check(RegionOp region, ArrayAttr reference) const = 0;
};

} // namespace mlir::scop

#endif
