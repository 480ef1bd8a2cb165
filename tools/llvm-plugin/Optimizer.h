// Runs the optimizer on functions of LLVM IR.

#ifndef SCOP_PLUGIN_OPTIMIZER_H
#define SCOP_PLUGIN_OPTIMIZER_H

#include "llvm/IR/PassManager.h"

namespace mlir::scop::plugin {

/// The name in pipelines and remarks.
inline constexpr char passName[] = "scop";
/// Marks functions that hold new loops or their fallbacks.
inline constexpr llvm::StringLiteral doneAttribute = "scop-done";
/// Marks the new functions that have vectors.
inline constexpr llvm::StringLiteral vectorizedAttribute = "scop-vectorized";

struct Settings {
  /// The options of `--scop-optimize`, as text.
  std::string pipelineOptions;
  bool printRegions = false;
};

/// Puts, before each nest that is worth it, a call of a faster version that
/// skips the nest if its run-time test passes. `cleanUp` runs on new functions.
void optimize(llvm::ArrayRef<llvm::Function *> functions,
              const Settings &settings, llvm::FunctionAnalysisManager &analyses,
              llvm::FunctionPassManager &cleanUp);

} // namespace mlir::scop::plugin

#endif
