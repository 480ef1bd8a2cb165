// A copy of one LLVM function in MLIR, with the way back to the original.

#ifndef SCOP_PLUGIN_IMPORT_H
#define SCOP_PLUGIN_IMPORT_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/DebugLoc.h"

namespace mlir::scop::plugin {

struct Imported {
  /// The function, and declarations of all that it uses.
  OwningOpRef<ModuleOp> module;
  LLVM::LLVMFuncOp function;
  /// The debug scope of the copy. It has nothing of the original's.
  LLVM::DISubprogramAttr subprogram;
  /// What each declaration stands for.
  llvm::StringMap<llvm::GlobalValue *> globals;
  /// The argument or instruction behind each value that the import made.
  DenseMap<std::pair<Value, Location>, llvm::Value *> values;

  /// Null for a constant, and for a value that a pass made.
  llvm::Value *getOriginal(Value value) const {
    return values.lookup({value, value.getLoc()});
  }
  /// Leaves a declaration of the function.
  void dropBody();
};

/// Fails with a diagnostic. The copy is the same with and without `-g`.
FailureOr<Imported> importFunction(llvm::Function &function,
                                   MLIRContext &context);

/// The instruction that an op of the copy comes from, or null.
llvm::Instruction *findInstruction(Location loc);

/// The place to show for `instruction`: the innermost of its inlined frames
/// that is not in a library's header. A loop's last branch stands for the loop.
llvm::DebugLoc getUsersLocation(const llvm::Instruction &instruction);

} // namespace mlir::scop::plugin

#endif
