// RUN: scop-opt %s --scop-delicm --scop-simplify --remarks-filter=scop-delicm -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits %s %t

// RUN: scop-opt %s --scop-delicm='mixed-types=false shadows=false' --remarks-filter=scop-delicm \
// RUN:   2> %t.exact | FileCheck %s --check-prefix=EXACT
// EXACT-LABEL: @narrow(
// EXACT: scop.scalar "t" : f32
// EXACT-LABEL: @wide(
// EXACT: scop.scalar "s" : f64
// RUN: FileCheck %s --check-prefix=WHY < %t.exact
// WHY: s: independent values would share an element of C
// WHY: s: C holds values of another type

// Contraction takes a shadow back.
// RUN: scop-opt %t --scop-contract -o %t.contracted
// RUN: not grep scop.buffer %t.contracted
// RUN: %same_bits %s %t.contracted

// A spent budget leaves the regions as they were.
// RUN: scop-opt %s -o %t.same
// RUN: scop-opt %s --scop-delicm=budget=500 --remarks-filter=scop-delicm 2> %t.spent | diff - %t.same
// RUN: FileCheck %s --check-prefix=SPENT < %t.spent
// SPENT: the budget of isl operations is spent

// The copy from the accumulator to its element goes away.
// CHECK-LABEL: @product(
// CHECK-NOT: scop.scalar
// CHECK: scop.write %{{.*}}, %C "{ Init[i, j] -> C[i, j] }" was "{ Init[i, j] -> s[] }"
// CHECK: scop.read %C "{ Add[i, j, k] -> C[i, j] }"
// CHECK-NOT: Store
// REMARK: mapped=1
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

// The phi after a loop that may be empty is mapped too, and its two starts merge.
// CHECK-LABEL: @guarded(
// CHECK-NOT: scop.scalar
// CHECK: "[n] -> { Init[i] : 0 <= i < n }"
// CHECK-NOT: Then
// CHECK-NOT: Else
// CHECK: scop.read %C "{ Store[i] -> C[i] }"
// REMARK: mapped=2
func.func @guarded(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" phi : f64
    %t = scop.scalar "t" phi : f64
    scop.stmt "[n] -> { Init[i] : 0 < i < n }" {
    ^bb0(%i: i64):
      scop.write %zero, %s : f64
    }
    scop.stmt "[n] -> { Add[i, k] : 0 <= k < i < n }" {
    ^bb0(%i: i64, %k: i64):
      %old = scop.read %s : f64
      %x = scop.read %A "{ Add[i, k] -> A[i, k] }" : f64
      %new = arith.addf %old, %x : f64
      scop.write %new, %s : f64
    }
    scop.stmt "[n] -> { Then[i] : 0 < i < n }" {
    ^bb0(%i: i64):
      %sum = scop.read %s : f64
      scop.write %sum, %t : f64
    }
    scop.stmt "[n] -> { Else[i] : i = 0 and n > 0 }" {
    ^bb0(%i: i64):
      scop.write %zero, %t : f64
    }
    scop.stmt "[n] -> { Store[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %sum = scop.read %t : f64
      %square = arith.mulf %sum, %sum : f64
      scop.write %square, %C "{ Store[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Init[i] -> [i] }"
      loop {
        "{ Add[i, k] -> [i, k] }"
      }
      "{ Then[i] -> [i] }"
      "{ Else[i] -> [i] }"
      "{ Store[i] -> [i] }"
    }
  }
  return
}

// A promoted element: the load is no conflict, as it gives the same value.
// CHECK-LABEL: @promoted(
// CHECK-NOT: scop.scalar
// CHECK-NOT: Load
// CHECK: scop.read %C "{ Add[i, k] -> C[i] }"
// CHECK-NOT: Store
func.func @promoted(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "[n] -> { Load[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %C "{ Load[i] -> C[i] }" : f64
      scop.write %x, %s : f64
    }
    scop.stmt "[n] -> { Add[i, k] : 0 <= i, k < n }" {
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
    scop.yield
  } schedule {
    loop {
      "{ Load[i] -> [i] }"
      loop {
        "{ Add[i, k] -> [i, k] }"
      }
      "{ Store[i] -> [i] }"
    }
  }
  return
}

// The stores in the loop write what the scalar holds.
// CHECK-LABEL: @stored_each_time(
// CHECK-NOT: scop.scalar
// CHECK: scop.read %C "{ Add[i, k] -> C[i] }"
// CHECK: scop.write
// CHECK-NOT: scop.write
// CHECK: } schedule
func.func @stored_each_time(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "[n] -> { Load[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %C "{ Load[i] -> C[i] }" : f64
      scop.write %x, %s : f64
    }
    scop.stmt "[n] -> { Add[i, k] : 0 <= i, k < n }" {
    ^bb0(%i: i64, %k: i64):
      %old = scop.read %s : f64
      %x = scop.read %A "{ Add[i, k] -> A[i, k] }" : f64
      %new = arith.addf %old, %x : f64
      scop.write %new, %C "{ Add[i, k] -> C[i] }" : f64
      scop.write %new, %s : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Load[i] -> [i] }"
      loop {
        "{ Add[i, k] -> [i, k] }"
      }
    }
  }
  return
}

// The element is in use, but the two scalars can be one.
// CHECK-LABEL: @old_value_read(
// CHECK: scop.scalar
// CHECK-NOT: scop.scalar
// CHECK-NOT: Then
// REMARK: would overwrite a value of C that Store still reads, as in
// REMARK: coalesced=1
func.func @old_value_read(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" phi : f64
    %t = scop.scalar "t" phi : f64
    scop.stmt "[n] -> { Init[i] : 0 < i < n }" {
    ^bb0(%i: i64):
      scop.write %zero, %s : f64
    }
    scop.stmt "[n] -> { Add[i, k] : 0 <= k < i < n }" {
    ^bb0(%i: i64, %k: i64):
      %old = scop.read %s : f64
      %x = scop.read %A "{ Add[i, k] -> A[i, k] }" : f64
      %new = arith.addf %old, %x : f64
      scop.write %new, %s : f64
    }
    scop.stmt "[n] -> { Then[i] : 0 < i < n }" {
    ^bb0(%i: i64):
      %sum = scop.read %s : f64
      scop.write %sum, %t : f64
    }
    scop.stmt "[n] -> { Else[i] : i = 0 and n > 0 }" {
    ^bb0(%i: i64):
      scop.write %zero, %t : f64
    }
    scop.stmt "[n] -> { Store[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %sum = scop.read %t : f64
      %old = scop.read %C "{ Store[i] -> C[i] }" : f64
      %new = arith.addf %old, %sum : f64
      scop.write %new, %C "{ Store[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Init[i] -> [i] }"
      loop {
        "{ Add[i, k] -> [i, k] }"
      }
      "{ Then[i] -> [i] }"
      "{ Else[i] -> [i] }"
      "{ Store[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @operand_of_later_sum(
// CHECK: scop.scalar
// REMARK: s: Init would overwrite a value of C that Add still reads
func.func @operand_of_later_sum(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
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
      %x = scop.read %C "{ Add[i, j, k] -> C[i, k] }" : f64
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

// CHECK-LABEL: @clobbered(
// CHECK: scop.scalar
// REMARK: s: Clear would overwrite its value in C before Store reads it
func.func @clobbered(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Define[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Define[i] -> A[i] }" : f64
      scop.write %x, %s : f64
    }
    scop.stmt "[n] -> { Clear[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      scop.write %zero, %C "{ Clear[i] -> C[i] }" : f64
    }
    scop.stmt "[n] -> { Peek[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %C "{ Peek[i] -> C[i] }" : f64
      scop.write %x, %B "{ Peek[i] -> B[i] }" : f64
    }
    scop.stmt "[n] -> { Store[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %s : f64
      scop.write %x, %C "{ Store[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Define[i] -> [i] }"
      "{ Clear[i] -> [i] }"
      "{ Peek[i] -> [i] }"
      "{ Store[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @stored_in_a_band(
// CHECK: scop.scalar
// REMARK: s: independent values would share an element of C
func.func @stored_in_a_band(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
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
    scop.stmt "[n] -> { Store[i, j] : 0 <= j <= i < n }" {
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

// CHECK-LABEL: @stored_if_positive(
// CHECK: scop.scalar
// REMARK: s: it feeds no store that is sure to happen
func.func @stored_if_positive(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Define[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Define[i] -> A[i] }" : f64
      scop.write %x, %s : f64
    }
    scop.stmt "[n] -> { Store[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %s : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        scop.write %x, %C "{ Store[i] -> C[i] }" : f64
      }
    }
    scop.yield
  } schedule {
    loop {
      "{ Define[i] -> [i] }"
      "{ Store[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @escapes(
// CHECK: scop.scalar
// REMARK: s: its value is used after the region
func.func @escapes(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %result = scop.region -> f64 {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "{ Init[] }" {
      scop.write %zero, %s : f64
    }
    scop.stmt "[n] -> { Add[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %old = scop.read %s : f64
      %x = scop.read %A "{ Add[i] -> A[i] }" : f64
      %new = arith.addf %old, %x : f64
      scop.write %new, %s : f64
    }
    scop.stmt "{ Store[] }" {
      %sum = scop.read %s : f64
      scop.write %sum, %B "{ Store[] -> B[0] }" : f64
    }
    scop.yield %s : !scop.storage
  } schedule {
    "{ Init[] -> [] }"
    loop {
      "{ Add[i] -> [i] }"
    }
    "{ Store[] -> [] }"
  }
  llvm.store %result, %c : f64, !llvm.ptr
  return
}

// CHECK-LABEL: @factor_of_row(
// CHECK: scop.scalar
// REMARK: s: it feeds many elements of C, and belongs to none
func.func @factor_of_row(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [256, 8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Define[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Define[i] -> A[i] }" : f64
      scop.write %x, %s : f64
    }
    scop.stmt "[n] -> { Store[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %s : f64
      scop.write %x, %C "{ Store[i, j] -> C[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Define[i] -> [i] }"
      loop {
        "{ Store[i, j] -> [i, j] }"
      }
    }
  }
  return
}

// Each iteration of j has a value of its own.
// CHECK-LABEL: @shared_element(
// CHECK: "{ Define[i, j] -> s_x[i, j] }"
// REMARK: shadowed=1
func.func @shared_element(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" : f64
    %t = scop.scalar "t" phi : f64
    scop.stmt "[n] -> { Define[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %A "{ Define[i, j] -> A[i, j] }" : f64
      scop.write %x, %s : f64
    }
    scop.stmt "[n] -> { Copy[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %s : f64
      %y = arith.mulf %x, %x : f64
      scop.write %y, %t : f64
    }
    scop.stmt "[n] -> { Store[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %t : f64
      scop.write %x, %C "{ Store[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      loop {
        "{ Define[i, j] -> [i, j] }"
        "{ Copy[i, j] -> [i, j] }"
      }
      "{ Store[i] -> [i] }"
    }
  }
  return
}

// A float goes in the low bits of a double.
// CHECK-LABEL: @narrow(
// CHECK-NOT: scop.scalar
// CHECK: arith.extui
// CHECK: scop.write %{{.*}}, %C {{.*}} : i64
// CHECK-NOT: Copy
// CHECK: arith.trunci
func.func @narrow(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" : f32
    %t = scop.scalar "t" : f32
    scop.stmt "[n] -> { Define[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Define[i] -> A[i] }" : f64
      %y = arith.truncf %x : f64 to f32
      scop.write %y, %s : f32
    }
    scop.stmt "[n] -> { Copy[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %y = scop.read %s : f32
      scop.write %y, %t : f32
    }
    scop.stmt "[n] -> { Store[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %y = scop.read %t : f32
      %x = arith.extf %y : f32 to f64
      scop.write %x, %C "{ Store[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Define[i] -> [i] }"
      "{ Copy[i] -> [i] }"
      "{ Store[i] -> [i] }"
    }
  }
  return
}

// It keeps its type if it stays.
// CHECK-LABEL: @narrow_refused(
// CHECK: scop.scalar "s" : f32
// CHECK-NOT: arith.extui
// CHECK: } schedule
func.func @narrow_refused(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" : f32
    scop.stmt "[n] -> { Define[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Define[i] -> A[i] }" : f64
      %y = arith.truncf %x : f64 to f32
      scop.write %y, %s : f32
    }
    scop.stmt "[n] -> { Store[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %y = scop.read %s : f32
      %x = arith.extf %y : f32 to f64
      %old = scop.read %C "{ Store[i] -> C[i] }" : f64
      %new = arith.addf %old, %x : f64
      scop.write %new, %C "{ Store[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Define[i] -> [i] }"
      "{ Store[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @wide(
// CHECK-NOT: scop.scalar
// CHECK: scop.buffer "C_shadow" rank 1 : f64
// CHECK: "{ Define[i] -> C_shadow[i] }"
// REMARK: shadowed=1
func.func @wide(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f32
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Define[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Define[i] -> A[i] }" : f64
      scop.write %x, %s : f64
    }
    scop.stmt "[n] -> { Store[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %s : f64
      %y = arith.truncf %x : f64 to f32
      scop.write %y, %C "{ Store[i] -> C[i] }" : f32
    }
    scop.yield
  } schedule {
    loop {
      "{ Define[i] -> [i] }"
      "{ Store[i] -> [i] }"
    }
  }
  return
}
