// The optimizer as a whole.

#ifndef SCOP_PIPELINES_PIPELINES_H
#define SCOP_PIPELINES_PIPELINES_H

#include "ScopDialect/Support/Isl.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::scop {

struct OptimizeOptions : PassPipelineOptions<OptimizeOptions> {
  Option<bool> force{
      *this, "force",
      llvm::cl::desc("Rewrite nests even where no gain is expected")};
  Option<bool> parallel{*this, "parallel",
                        llvm::cl::desc("Run loops on OpenMP threads")};
  Option<bool> report{
      *this, "report",
      llvm::cl::desc("Make the program print how often each test passed")};
  Option<bool> wrapRows{
      *this, "wrap-rows",
      llvm::cl::desc("Model columns that may leave their row exactly")};
  Option<unsigned> vectorBits{
      *this, "vector-bits",
      llvm::cl::desc("Vector width; 0 takes the target's")};
  Option<unsigned> vectorRegisters{
      *this, "vector-registers",
      llvm::cl::desc("Number of vector registers; 0 takes the target's")};
  Option<unsigned> l1Bytes{
      *this, "l1-bytes",
      llvm::cl::desc("First-level data cache; 0 takes the target's")};
  Option<unsigned> l2Bytes{
      *this, "l2-bytes",
      llvm::cl::desc("Second-level cache; 0 takes the target's")};
  Option<uint64_t> budget{*this, "budget",
                          llvm::cl::desc("isl operations per region and pass"),
                          llvm::cl::init(defaultIslBudget)};
};

/// Raises and schedules. The regions that remain are those worth using.
void buildPlanningPipeline(OpPassManager &pm, const OptimizeOptions &options);
/// Turns regions into upstream dialects.
void buildLoweringPipeline(OpPassManager &pm, const OptimizeOptions &options);
/// `--scop-optimize`: both of the above.
void buildOptimizePipeline(OpPassManager &pm, const OptimizeOptions &options);
void buildToLLVMPipeline(OpPassManager &pm);

} // namespace mlir::scop

#endif
