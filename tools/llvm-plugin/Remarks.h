// Passes what MLIR has to say on to LLVM's remarks.

#ifndef SCOP_PLUGIN_REMARKS_H
#define SCOP_PLUGIN_REMARKS_H

#include "mlir/IR/Remarks.h"
#include "llvm/IR/Function.h"

namespace mlir::scop::plugin {

/// While it lives, the remarks of the context are LLVM's too. An error becomes
/// a missed optimization, as the original code is still there.
class RemarkForwarder {
public:
  /// `function` is the one that remarks are about.
  RemarkForwarder(MLIRContext &context, llvm::Function &function);

  void setFunction(llvm::Function &next) { function = &next; }

private:
  llvm::Function *function;
  ScopedDiagnosticHandler errors;
};

} // namespace mlir::scop::plugin

#endif
