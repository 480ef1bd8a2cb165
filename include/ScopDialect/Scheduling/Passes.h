// The pass that chooses schedules.

#ifndef SCOP_SCHEDULING_PASSES_H
#define SCOP_SCHEDULING_PASSES_H

#include "ScopDialect/Support/Isl.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::scop {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ScopDialect/Scheduling/Passes.h.inc"

} // namespace mlir::scop

#endif
