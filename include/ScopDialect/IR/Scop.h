// The `scop` dialect: its type, attributes and ops.

#ifndef SCOP_IR_SCOP_H
#define SCOP_IR_SCOP_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"

#include "ScopDialect/IR/ScopDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "ScopDialect/IR/ScopTypes.h.inc"
#define GET_ATTRDEF_CLASSES
#include "ScopDialect/IR/ScopAttributes.h.inc"

namespace mlir::OpTrait {
/// A part of the run-time test.
template <typename Op>
class ScopCheck : public TraitBase<Op, ScopCheck> {};
} // namespace mlir::OpTrait

namespace mlir::scop {
class StmtOp;

/// Marks an op in a statement whose side effects commute with all others.
inline constexpr llvm::StringLiteral unorderedAttrName = "scop.unordered";

/// The limits of the marks on a loop.
inline constexpr unsigned maxLanes = 64;
inline constexpr unsigned maxCopies = 64;

/// The bytes that a value of `type` takes in memory, seen from `scope`; zero
/// for a type that memory cannot hold.
int64_t getByteSize(Operation *scope, Type type);
} // namespace mlir::scop

#include "ScopDialect/IR/ScopInterfaces.h.inc"

#define GET_OP_CLASSES
#include "ScopDialect/IR/ScopOps.h.inc"

#endif
