// From loops to the `scop` dialect.

#ifndef SCOP_RAISING_PASSES_H
#define SCOP_RAISING_PASSES_H

#include "ScopDialect/Support/Isl.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::scop {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ScopDialect/Raising/Passes.h.inc"

} // namespace mlir::scop

#endif
