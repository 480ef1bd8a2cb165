include "mlir/Pass/PassBase.td"

def ScopLower : Pass<"scop-lower", "::mlir::ModuleOp"> {
  let summary = "Turn regions into loops behind their run-time test";
  let description = [{
    Emits the set-up as nested `scf.if`s, the schedule as `scf.for` loops, and
    the original code for when a check fails. Scalars become loop-carried values
    and results. Marked loops become register tiles: a loop for full tiles, and
    masked or scalar loops for the edges. Sizes below 8 get a copy of the
    original code that LLVM neither unrolls nor vectorizes; only those below 4 if
    `--scop-schedule` has marked the region `scop.vectorizable`.

    The test also requires that parameters are at most 2^32 in magnitude, and
    that the buffers take at most 1 GiB and can be allocated.
  }];
  let options = [
    Option<"report", "report", "bool", "false",
           "Make the program print at exit how often each test passed">,
    Option<"budget", "budget", "uint64_t", "defaultIslBudget",
           "isl operations per region">,
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::omp::OpenMPDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect"];
}

def ScopToLLVM : Pass<"scop-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower everything to the LLVM dialect";
  let description = [{
    Runs `--scop-lower` and upstream's conversions of `linalg`, `affine`, `scf`,
    `memref`, `vector`, `math`, `complex`, `arith`, `index`, `func`, `cf` and
    `ub`. OpenMP ops stay, as the translation to LLVM IR takes them.
  }];
}

def ScopPrintLoops : Pass<"scop-print-loops", "::mlir::ModuleOp"> {
  let summary = "Print each region's schedule as C-like loops, to standard error";
}
