// The run-time test must not branch on poison, which a value is where the source never uses it.
// RUN: scop-opt %s --scop-lower | FileCheck %s
// CHECK: %[[POISON:.*]] = ub.poison
// CHECK: llvm.freeze %[[POISON]]

func.func private @original()

func.func @unused() {
  scop.region {
    %poison = ub.poison : i64
    scop.param "n" = %poison : i64
    scop.yield
  } schedule {
  } else {
    func.call @original() : () -> ()
    scop.yield
  }
  return
}
