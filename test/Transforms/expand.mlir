// RUN: scop-opt %s --scop-expand --remarks-filter=scop-expand -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits %s %t

// Contraction takes it back.
// RUN: scop-opt %t --scop-contract -o %t.contracted
// RUN: not grep scop.buffer %t.contracted
// RUN: %same_bits %s %t.contracted

// CHECK-LABEL: @scaled(
// CHECK: scop.buffer "s_x" rank 2
// CHECK: "{ Add[i, j, k] -> s_x[i, j] }"
// REMARK: expanded=1
func.func @scaled(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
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
      %old = scop.read %C "{ Store[i, j] -> C[i, j] }" : f64
      %new = arith.addf %old, %sum : f64
      scop.write %new, %C "{ Store[i, j] -> C[i, j] }" : f64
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

// CHECK-LABEL: @running_sum(
// CHECK: scop.scalar
// REMARK: s: no loop starts each iteration with a new value in it
func.func @running_sum(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "{ Init[] }" {
      scop.write %zero, %s : f64
    }
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %old = scop.read %s : f64
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      %new = arith.addf %old, %x : f64
      scop.write %new, %s : f64
      scop.write %new, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    "{ Init[] -> [] }"
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @escapes(
// CHECK: scop.scalar
// REMARK: s: its value is only used after the region
func.func @escapes(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %result = scop.region -> f64 {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "{ Init[] }" {
      scop.write %zero, %s : f64
    }
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      scop.write %x, %s : f64
    }
    scop.yield %s : !scop.storage
  } schedule {
    "{ Init[] -> [] }"
    loop {
      "{ S[i] -> [i] }"
    }
  }
  llvm.store %result, %c : f64, !llvm.ptr
  return
}

// The scalar is left with the last sum, or with its first value if there is none.
// CHECK-LABEL: @last_sum(
// CHECK: scop.write %{{.*}}, %s : f64
// CHECK: "{ Add[i, k] -> s_x[i] }"
// CHECK: scop.write %{{.*}}, %s "[n] -> { Add[
// REMARK: expanded=1
func.func @last_sum(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %one = arith.constant 1.0 : f64
  %result = scop.region -> f64 {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "{ Default[] }" {
      scop.write %one, %s : f64
    }
    scop.stmt "[n] -> { Init[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %C "{ Init[i] -> C[i] }" : f64
      scop.write %x, %s : f64
    }
    scop.stmt "[n] -> { Add[i, k] : 0 <= k < i < n }" {
    ^bb0(%i: i64, %k: i64):
      %old = scop.read %s : f64
      %x = scop.read %A "{ Add[i, k] -> A[i, k] }" : f64
      %new = arith.addf %old, %x : f64
      scop.write %new, %s : f64
    }
    scop.stmt "[n] -> { Store[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %sum = scop.read %s : f64
      scop.write %sum, %C "{ Store[i] -> C[i] }" : f64
    }
    scop.yield %s : !scop.storage
  } schedule {
    "{ Default[] -> [] }"
    loop {
      "{ Init[i] -> [i] }"
      loop {
        "{ Add[i, k] -> [i, k] }"
      }
      "{ Store[i] -> [i] }"
    }
  }
  llvm.store %result, %b : f64, !llvm.ptr
  return
}
