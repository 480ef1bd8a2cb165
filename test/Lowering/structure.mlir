// RUN: scop-opt %s --scop-lower --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --implicit-check-not=alloca --implicit-check-not=scop.

// The load waits for the check before it. The scalar is a loop-carried value,
// and the result merges from both versions.
// CHECK-LABEL: @guarded_sum
// CHECK:      %[[TEST:.*]]:2 = scf.if %{{.*}} -> (i1, f64) {
// CHECK-NEXT:   llvm.load %{{.*}} : !llvm.ptr -> !llvm.ptr
// CHECK:        scf.for {{.*}} iter_args(%[[SUM:.*]] = %{{.*}}) -> (f64)
// CHECK:          %[[X:.*]] = llvm.load {{.*}} loc("sum.c":4:10)
// CHECK-NEXT:     %[[NEW:.*]] = arith.addf %[[SUM]], %[[X]] : f64 loc("sum.c":4:7)
// CHECK-NEXT:     scf.yield %[[NEW]]
// CHECK:      %[[FAILED:.*]] = arith.xori %[[TEST]]#0
// CHECK-NEXT: %[[RESULT:.*]] = scf.if %[[FAILED]] -> (f64) {
// CHECK-NEXT:   func.call @original
// CHECK:      } else {
// CHECK-NEXT:   scf.yield %[[TEST]]#1
// CHECK:      return %[[RESULT]]
func.func private @original() -> f64
func.func @guarded_sum(%n: i32, %holder: !llvm.ptr, %zero: f64) -> f64 {
  %total = scop.region -> f64 {
    scop.param "n" = %n : i32
    scop.assume "[n] -> { : n > 0 }"
    %a = llvm.load %holder : !llvm.ptr -> !llvm.ptr
    %A = scop.array "A" of %a strides [8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "{ Init[] }" {
      scop.write %zero, %s : f64
    }
    scop.stmt "[n] -> { Add[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %old = scop.read %s : f64
      %x = scop.read %A "{ Add[i] -> A[i] }" : f64 loc("sum.c":4:10)
      %new = arith.addf %old, %x : f64 loc("sum.c":4:7)
      scop.write %new, %s : f64
    }
    scop.yield %s : !scop.storage
  } schedule {
    "{ Init[] -> [] }"
    loop { "{ Add[i] -> [i] }" }
  } else {
    %r = func.call @original() : () -> f64
    scop.yield %r : f64
  }
  return %total : f64
}

// A full tile has two vectors for each of three rows, all in block arguments,
// and shares its loads: two vectors of B and three elements of A.
// CHECK-LABEL: @register_tile
// CHECK:         scf.for {{.*}} -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>)
// CHECK-COUNT-5:   llvm.load
// CHECK-NOT:       llvm.load
// CHECK:           scf.yield
// CHECK-COUNT-6: llvm.store {{.*}} : vector<4xf32>
func.func @register_tile(%a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr, %zero: f32) {
  scop.region {
    %A = scop.array "A" of %a strides [400, 4] : f32
    %B = scop.array "B" of %b strides [400, 4] : f32
    %C = scop.array "C" of %c strides [400, 4] : f32
    %s = scop.scalar "s" phi : f32
    scop.stmt "{ Init[i, j] : 0 <= i, j < 96 }" {
    ^bb0(%i: i64, %j: i64):
      scop.write %zero, %s : f32
    }
    scop.stmt "{ Add[i, j, k] : 0 <= i, j, k < 96 }" {
    ^bb0(%i: i64, %j: i64, %k: i64):
      %x = scop.read %A "{ Add[i, j, k] -> A[i, k] }" : f32
      %y = scop.read %B "{ Add[i, j, k] -> B[k, j] }" : f32
      %old = scop.read %s : f32
      %new = math.fma %x, %y, %old : f32
      scop.write %new, %s : f32
    }
    scop.stmt "{ Store[i, j] : 0 <= i, j < 96 }" {
    ^bb0(%i: i64, %j: i64):
      %v = scop.read %s : f32
      scop.write %v, %C "{ Store[i, j] -> C[i, j] }" : f32
    }
    scop.yield
  } schedule {
    loop jam(3) {
      loop vector(4) jam(2) {
        "{ Init[i, j] -> [i, j] }"
        loop { "{ Add[i, j, k] -> [i, j, k] }" }
        "{ Store[i, j] -> [i, j] }"
      }
    }
  }
  return
}
