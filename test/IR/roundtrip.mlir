// RUN: scop-opt %s | scop-opt | FileCheck %s
// RUN: scop-opt %s --mlir-print-op-generic | scop-opt | FileCheck %s
// RUN: scop-opt %s --emit-bytecode | scop-opt | FileCheck %s

// CHECK-LABEL: @sum
// CHECK:      scop.region -> f64 {
// CHECK-NEXT:   scop.param "n" = %{{.*}} : i64
// CHECK-NEXT:   %A = scop.array "A" of %{{.*}} strides [8] : f64
// CHECK-NEXT:   %s = scop.scalar "s" phi : f64
// CHECK:        scop.stmt "[n] -> { Add[i] : 0 <= i < n }" {
// CHECK:          scop.read %A "{ Add[i] -> A[i] }" : f64
// CHECK-NEXT:     scop.read %s : f64
// CHECK:      } schedule {
// CHECK-NEXT:   "{ Init[] -> [] }"
// CHECK-NEXT:   loop {
// CHECK-NEXT:     "{ Add[i] -> [i] }"
func.func @sum(%n: i64, %a: !llvm.ptr) -> f64 {
  %zero = arith.constant 0.0 : f64
  %total = scop.region -> f64 {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "{ Init[] }" {
      scop.write %zero, %s : f64
    }
    scop.stmt "[n] -> { Add[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Add[i] -> A[i] }" : f64
      %old = scop.read %s : f64
      %new = arith.addf %old, %x : f64
      scop.write %new, %s : f64
    }
    scop.yield %s : !scop.storage
  } schedule {
    "{ Init[] -> [] }"
    loop { "{ Add[i] -> [i] }" }
  }
  return %total : f64
}

// CHECK-LABEL: @everything
// CHECK:      scop.assume "[n] -> { : n > 0 }"
// CHECK-NEXT: scop.require %
// CHECK-NEXT: scop.require_range "[n] -> { [i] : 0 <= i < n }" weights [%{{.*}}] from 0 to 255
// CHECK-NEXT: scop.require_volume "[n] -> { [i] : 0 <= i < n }" at_least 64
// CHECK-NEXT: scop.array "A" of %{{.*}} strides [%{{.*}}, 4] align 2 extent "[n] -> { A[i, j] : 0 <= i, j < n }" : f32
// CHECK-NEXT: scop.array "R" of rows %{{.*}} strides [8, 4] extent
// CHECK-NEXT: scop.buffer "T" rank 1 : f32
// CHECK-NEXT: scop.require_injective %A
// CHECK-NEXT: scop.require_disjoint %A, %R
// CHECK:      scop.read %R at %{{.*}} "{ S[i, j] -> R[i, k] : 0 <= k < 4 }" : f32
// CHECK-NEXT: scop.write %{{.*}}, %A "{ S[i, j] -> A[i, j] : j < i }" was "{ S[i, j] -> x[] }" : f32
// CHECK:      loop parallel jam(2) {
// CHECK-NEXT:   loop vector(8) jam(3) {
// CHECK:      } else {
func.func @everything(%n: i32, %ld: i64, %a: !llvm.ptr, %r: !llvm.ptr, %ok: i1) {
  scop.region {
    scop.param "n" = %n : i32
    scop.assume "[n] -> { : n > 0 }"
    scop.require %ok
    scop.require_range "[n] -> { [i] : 0 <= i < n }" weights [%ld] from 0 to 255
    scop.require_volume "[n] -> { [i] : 0 <= i < n }" at_least 64
    %A = scop.array "A" of %a strides [%ld, 4] align 2
           extent "[n] -> { A[i, j] : 0 <= i, j < n }" : f32
    %R = scop.array "R" of rows %r strides [8, 4]
           extent "[n] -> { R[i, j] : 0 <= i < n and 0 <= j < 4 }" : f32
    %T = scop.buffer "T" rank 1 : f32
    scop.require_injective %A
    scop.require_disjoint %A, %R
    scop.stmt "[n] -> { S[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %R at %r "{ S[i, j] -> R[i, k] : 0 <= k < 4 }" : f32
      scop.write %x, %A "{ S[i, j] -> A[i, j] : j < i }" was "{ S[i, j] -> x[] }" : f32
    }
    scop.yield
  } schedule {
    loop parallel jam(2) { loop vector(8) jam(3) { "{ S[i, j] -> [i, j] }" } }
  } else {
    scop.yield
  }
  return
}
