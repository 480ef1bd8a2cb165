// RUN: scop-opt %s --scop-describe --remarks-filter=scop-describe -o /dev/null 2>&1 | FileCheck %s

// CHECK: Read {{.*}}Add[i, j, k] -> s[] } with strides 0, 0, 0
// CHECK: Read {{.*}}A[i, k] } with strides 32, 0, 1
// CHECK: Read {{.*}}B[k, j] } with strides 0, 1, 32
// CHECK: MustWrite {{.*}}C[i, j] } with strides 32, 1
// CHECK: Overwritten {{.*}}{ C[i0, i1] : 0 <= i0 < n and 0 <= i1 < n }
// CHECK: Lifetime {{.*}}s: [n] -> { Init[i, j] -> Add[i' = i, j' = j, k = 0] :
// CHECK: Lifetime {{.*}}Add[i, j, k] -> Add[i' = i, j' = j, k' = 1 + k] :
// CHECK: Lifetime {{.*}}Add[i, j, k = -1 + n] -> Store[i' = i, j' = j] :
// CHECK: Dependence {{.*}}s: [n] -> { Init[i, j] -> Init[
func.func @product(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %B = scop.array "B" of %b strides [256, 8] : f64
    %C = scop.array "C" of %c strides [256, 8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "[n] -> { Init[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      scop.write %zero, %s : f64
    }
    scop.stmt "[n] -> { Add[i, j, k] : 0 <= i, j, k < n }" {
    ^bb0(%i: i64, %j: i64, %k: i64):
      %old = scop.read %s : f64
      %x = scop.read %A "{ Add[i, j, k] -> A[i, k] }" : f64
      %y = scop.read %B "{ Add[i, j, k] -> B[k, j] }" : f64
      %p = arith.mulf %x, %y : f64
      %new = arith.addf %old, %p : f64
      scop.write %new, %s : f64
    }
    scop.stmt "[n] -> { Store[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %sum = scop.read %s : f64
      scop.write %sum, %C "{ Store[i, j] -> C[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      loop {
        "{ Init[i, j] -> [i, j] }"
        loop {
          "{ Add[i, j, k] -> [i, j, k] }"
        }
        "{ Store[i, j] -> [i, j] }"
      }
    }
  }
  return
}

// A stride is taken between instances, and need not be constant.
// CHECK: Read {{.*}}with strides -6
// CHECK: Read {{.*}}with strides ?
// CHECK: MayWrite {{.*}}with strides 2
func.func @strides(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n and i mod 2 = 0 }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[50 - 3i] }" : f64
      %y = scop.read %B "{ S[i] -> B[floor(i/4)] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        scop.write %y, %C "{ S[i] -> C[i] }" : f64
      }
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}
