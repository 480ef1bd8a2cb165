// Leads the original function into the new ones.

#ifndef SCOP_PLUGIN_SPLICE_H
#define SCOP_PLUGIN_SPLICE_H

#include "Export.h"
#include "Outline.h"
#include "llvm/IR/PassManager.h"

namespace mlir::scop::plugin {

/// Rewires the way into the nest, and inlines the two tests:
///   if (tiny(...)) a compact copy of the original;
///   else if (!gate(...) || !fast(...)) the original;
void splice(const Outlined &nest, const Exported &exported,
            llvm::FunctionAnalysisManager &analyses);

} // namespace mlir::scop::plugin

#endif
