// Passes what MLIR has to say on to LLVM's remarks.

#ifndef SCOP_PLUGIN_REMARKS_H
#define SCOP_PLUGIN_REMARKS_H

#include "mlir/IR/Remarks.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Function.h"

namespace mlir::scop::plugin {

/// While it lives, the remarks of the context are LLVM's too. An error becomes
/// a missed optimization, as the original code is still there.
class RemarkForwarder {
public:
  /// `function` is the one that remarks are about.
  RemarkForwarder(MLIRContext &context, llvm::Function &function);

  void setFunction(llvm::Function &next) {
    function = &next;
    seen.clear();
  }
  void forward(const remark::detail::Remark &remark);

private:
  template <typename Kind>
  void emit(Location loc, StringRef name,
            ArrayRef<remark::detail::Remark::Arg> parts);

  llvm::Function *function;
  /// LLVM copies nests, and one obstacle stops each loop around it.
  llvm::StringSet<> seen;
  ScopedDiagnosticHandler errors;
};

} // namespace mlir::scop::plugin

#endif
