// Brings new functions from MLIR into the module of the original.

#ifndef SCOP_PLUGIN_EXPORT_H
#define SCOP_PLUGIN_EXPORT_H

#include "Import.h"

namespace mlir::scop::plugin {

struct Exported {
  SmallVector<llvm::Function *> functions;
  /// By the names that they had in MLIR.
  llvm::StringMap<llvm::Function *> byName;
};

/// Adds what `imported` defines, as local symbols that are compiled and
/// debugged like `original`. Fails with a diagnostic, and then adds nothing.
FailureOr<Exported> exportFunctions(Imported &imported,
                                    llvm::Function &original);

} // namespace mlir::scop::plugin

#endif
