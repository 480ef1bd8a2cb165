// Keeps LLVM's strength reduction from taking apart what a loop does not
// change.

#ifndef SCOP_PLUGIN_INVARIANTS_H
#define SCOP_PLUGIN_INVARIANTS_H

#include "llvm/IR/PassManager.h"

namespace mlir::scop::plugin {

/// Freezes the addresses and bounds that enter the innermost loops at the edges
/// of Scop's tiles. LLVM would try all the ways to regroup their many terms,
/// which takes long and ends in larger code. It must run last, as `instcombine`
/// would undo it.
struct HideInvariantsPass : llvm::PassInfoMixin<HideInvariantsPass> {
  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &analyses);
};

} // namespace mlir::scop::plugin

#endif
