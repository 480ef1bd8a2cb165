// From the `scop` dialect to upstream dialects.

#ifndef SCOP_LOWERING_PASSES_H
#define SCOP_LOWERING_PASSES_H

#include "ScopDialect/Analysis/Model.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::scop {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ScopDialect/Lowering/Passes.h.inc"

/// The schedule as C-like loops.
std::string printLoops(Model &model);

} // namespace mlir::scop

#endif
