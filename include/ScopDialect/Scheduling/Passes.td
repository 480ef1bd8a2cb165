include "mlir/Pass/PassBase.td"

def ScopSchedule : Pass<"scop-schedule", "::mlir::ModuleOp"> {
  let summary = "Choose loop order, tiles, vectors and packing by a cost model";
  let description = [{
    Searches the legal schedules of each region, the original included, and
    applies the one that the cost model likes best. A size threshold joins the
    run-time test. A region that is not expected to gain is replaced by its
    original code, unless `force` is set.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"];
  let options = [
    Option<"force", "force", "bool", "false",
           "Keep every region, and add no size threshold">,
    Option<"parallel", "parallel", "bool", "false",
           "Run loops on OpenMP threads">,
    Option<"vectorBits", "vector-bits", "unsigned", "0",
           "Vector width; 0 takes the target's">,
    Option<"vectorRegisters", "vector-registers", "unsigned", "0",
           "Number of vector registers; 0 takes the target's">,
    Option<"l1Bytes", "l1-bytes", "unsigned", "0",
           "First-level data cache; 0 takes the target's">,
    Option<"l2Bytes", "l2-bytes", "unsigned", "0",
           "Second-level cache; 0 takes the target's">,
    Option<"budget", "budget", "uint64_t", "defaultIslBudget",
           "isl operations per region">,
  ];
}
