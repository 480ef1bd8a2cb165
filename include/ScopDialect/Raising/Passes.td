include "mlir/Pass/PassBase.td"

def ScopRaise : Pass<"scop-raise", "::mlir::ModuleOp"> {
  let summary = "Turn loop nests into regions";
  let description = [{
    Takes loops of the LLVM dialect, and `affine`, `scf` and `linalg` on memrefs.
    Each outermost loop that can be modelled becomes a `scop.region`, with the
    loop itself as its `else` region. Any other stays as it is, with a remark
    that says why, and the loops inside it are tried instead.
  }];
  let options = [
    Option<"minDepth", "min-depth", "unsigned", "2",
           "Leave alone nests of fewer loops">,
    Option<"sinkTests", "sink-tests", "bool", "false",
           "Move each test on data into the loops that it guards, "
           "however much work it saves">,
    Option<"wrapRows", "wrap-rows", "bool", "false",
           "Model columns that may leave their row exactly, "
           "instead of testing that they do not">,
    Option<"sequences", "sequences", "bool", "false",
           "Also put one region around neighbouring ones that sweep the same "
           "arrays, so that they can be fused">,
    Option<"budget", "budget", "uint64_t", "defaultIslBudget",
           "isl operations per nest">,
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::scop::ScopDialect",
    "::mlir::ub::UBDialect"];
}
