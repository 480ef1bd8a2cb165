// Finds the code of the original function that a region stands for.

#ifndef SCOP_PLUGIN_LOCATE_H
#define SCOP_PLUGIN_LOCATE_H

#include "Import.h"
#include "ScopDialect/IR/Scop.h"
#include "llvm/Analysis/LoopInfo.h"

namespace mlir::scop::plugin {

struct Place {
  /// The branch into the original code.
  llvm::Instruction *entry = nullptr;
  /// Its blocks, those of them that repeat a loop, and the blocks after it.
  SmallVector<llvm::BasicBlock *, 0> blocks, latches, exits;
  llvm::DebugLoc location;
  /// Variables whose lifetime starts or ends in it.
  SmallVector<llvm::Value *> scopedVariables;
};

/// Fails unless control and values pass only by the entry and the exits.
LogicalResult locate(Place &nest, RegionOp region, const Imported &imported,
                     llvm::LoopInfo &loops);

} // namespace mlir::scop::plugin

#endif
