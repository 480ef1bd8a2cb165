// The passes that change a region's accesses and statements.

#ifndef SCOP_TRANSFORMS_PASSES_H
#define SCOP_TRANSFORMS_PASSES_H

#include "ScopDialect/Support/Isl.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::scop {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ScopDialect/Transforms/Passes.h.inc"

} // namespace mlir::scop

#endif
