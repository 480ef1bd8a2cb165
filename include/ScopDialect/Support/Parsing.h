// MLIR's parser, made safe for any text.

#ifndef SCOP_SUPPORT_PARSING_H
#define SCOP_SUPPORT_PARSING_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::scop {

/// Parses the main file, but does not verify it. Null after a diagnostic.
OwningOpRef<ModuleOp> parseSafely(const llvm::SourceMgr &source,
                                  MLIRContext &context);

} // namespace mlir::scop

#endif
