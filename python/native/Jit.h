// Compiles one function for this machine.

#ifndef SCOP_PYTHON_JIT_H
#define SCOP_PYTHON_JIT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::scop::python {

class Jit {
public:
  /// Reads each argument of the LLVM function from the start of a slot, and
  /// writes each result likewise.
  using Entry = void (*)(const uint64_t *arguments, uint64_t *results);
  using Symbols = ArrayRef<std::pair<StringRef, void *>>;

  Jit();
  ~Jit();

  /// `module` is in the LLVM dialect, and may call `symbols`.
  llvm::Expected<Entry> compile(ModuleOp module, StringRef function,
                                Symbols symbols);

private:
  std::unique_ptr<llvm::orc::LLJIT> jit;
};

} // namespace mlir::scop::python

#endif
