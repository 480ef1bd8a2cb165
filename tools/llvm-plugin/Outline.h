// Makes functions of a region, which the original function can call.

#ifndef SCOP_PLUGIN_OUTLINE_H
#define SCOP_PLUGIN_OUTLINE_H

#include "Locate.h"

namespace mlir::scop::plugin {

struct Outlined : Place {
  /// What all the functions take.
  SmallVector<llvm::Value *> arguments;

  /// Returns a struct: whether the test passed and the new loops ran, and if
  /// so the position of the exit to take, if there are several, and a value for
  /// each PHI of each exit.
  std::string fastName;
  /// Returns whether the test passes as far as its size threshold. The name is
  /// empty if there is no threshold.
  std::string gateName;
  /// Likewise; returns whether all sizes are so small that unrolling and
  /// vectors would only cost time.
  std::string tinyName;
  SmallVector<LLVM::LLVMFuncOp, 3> functions;

  /// After lowering: erases the functions if the region was given up.
  bool eraseIfRestored();
};

/// Copies `region` into new functions of its module. Fails with a diagnostic.
FailureOr<Outlined> outline(RegionOp region, const Imported &imported,
                            llvm::LoopInfo &loops, bool wantsGate);

} // namespace mlir::scop::plugin

#endif
