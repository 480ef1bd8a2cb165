// RUN: scop-opt %s --scop-forward --remarks-filter=scop-forward -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits %s %t

// CHECK-LABEL: @hoisted(
// CHECK-NOT: scop.scalar
// CHECK-NOT: Hoist
// CHECK: scop.read %A "{ Use[i, j] -> A[i] }"
// CHECK: arith.sitofp
// CHECK-NEXT: arith.mulf
// REMARK: recomputed=1
func.func @hoisted(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [256, 8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Hoist[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Hoist[i] -> A[i] }" : f64
      %weight = arith.sitofp %i : i64 to f64
      %p = arith.mulf %x, %weight : f64
      scop.write %p, %s : f64
    }
    scop.stmt "[n] -> { Use[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %factor = scop.read %s : f64
      %y = scop.read %C "{ Use[i, j] -> C[i, j] }" : f64
      %z = arith.mulf %y, %factor : f64
      scop.write %z, %C "{ Use[i, j] -> C[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Hoist[i] -> [i] }"
      loop {
        "{ Use[i, j] -> [i, j] }"
      }
    }
  }
  return
}

// Loads carried between iterations, and the value just stored.
// CHECK-LABEL: @rotating(
// CHECK-NOT: scop.scalar
// CHECK: "{ Step[i] -> A[-1 + i] }"
// CHECK-NEXT: "{ Step[i] -> A[i] }"
// REMARK: reloaded=2
func.func @rotating(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %left = scop.scalar "left" phi : f64
    %middle = scop.scalar "middle" phi : f64
    scop.stmt "{ Start[] }" {
      %x = scop.read %A "{ Start[] -> A[0] }" : f64
      %y = scop.read %A "{ Start[] -> A[1] }" : f64
      scop.write %x, %left : f64
      scop.write %y, %middle : f64
    }
    scop.stmt "[n] -> { Step[i] : 0 < i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %left : f64
      %y = scop.read %middle : f64
      %z = scop.read %A "{ Step[i] -> A[i + 1] }" : f64
      %p = arith.addf %x, %y : f64
      %q = arith.mulf %p, %z : f64
      scop.write %q, %A "{ Step[i] -> A[i] }" : f64
      scop.write %q, %left : f64
      scop.write %z, %middle : f64
    }
    scop.yield
  } schedule {
    "{ Start[] -> [] }"
    loop {
      "{ Step[i] -> [i] }"
    }
  }
  return
}

// The first value is a constant that another statement has stored.
// CHECK-LABEL: @constant_start(
// CHECK-NOT: scop.scalar
// CHECK: scop.read %A "{ Step[i] -> A[-1 + i] }"
func.func @constant_start(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "{ Edge[] }" {
      scop.write %one, %A "{ Edge[] -> A[0] }" : f64
    }
    scop.stmt "{ Start[] }" {
      scop.write %one, %s : f64
    }
    scop.stmt "[n] -> { Step[i] : 0 < i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %s : f64
      %y = scop.read %B "{ Step[i] -> B[i] }" : f64
      %z = arith.mulf %x, %y : f64
      scop.write %z, %A "{ Step[i] -> A[i] }" : f64
      scop.write %z, %s : f64
    }
    scop.yield
  } schedule {
    "{ Edge[] -> [] }"
    "{ Start[] -> [] }"
    loop {
      "{ Step[i] -> [i] }"
    }
  }
  return
}

// A quotient is reloaded, not recomputed.
// CHECK-LABEL: @stored_quotient(
// CHECK-NOT: scop.scalar
// CHECK: arith.divf
// CHECK-NOT: arith.divf
// CHECK: scop.read %B "{ Use[i, j] -> B[i] }"
func.func @stored_quotient(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [256, 8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Divide[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Divide[i] -> A[i] }" : f64
      %q = arith.divf %one, %x : f64
      scop.write %q, %B "{ Divide[i] -> B[i] }" : f64
      scop.write %q, %s : f64
    }
    scop.stmt "[n] -> { Use[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %factor = scop.read %s : f64
      %y = scop.read %C "{ Use[i, j] -> C[i, j] }" : f64
      %z = arith.mulf %y, %factor : f64
      scop.write %z, %C "{ Use[i, j] -> C[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Divide[i] -> [i] }"
      loop {
        "{ Use[i, j] -> [i, j] }"
      }
    }
  }
  return
}

// The counter of the defining instance is a function of the user's.
// CHECK-LABEL: @previous_counter(
// CHECK-NOT: scop.scalar
// CHECK: arith.constant -1 : i64
// CHECK-NEXT: arith.addi
// CHECK-NEXT: arith.sitofp
func.func @previous_counter(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Use[i] : 0 < i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %s : f64
      scop.write %x, %C "{ Use[i] -> C[i] }" : f64
    }
    scop.stmt "[n] -> { Define[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = arith.sitofp %i : i64 to f64
      scop.write %x, %s : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Use[i] -> [i] }"
      "{ Define[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @indirect(
// CHECK-NOT: scop.scalar
// CHECK: Use[i, j]
// CHECK: scop.read %C at %{{.*}} "{ Use[i, j] -> C[{{.*}}] :
func.func @indirect(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [256, 8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Look[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Look[i] -> A[i] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      %slot = arith.extui %positive : i1 to i64
      %p = llvm.getelementptr %c[%slot] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      %y = scop.read %C at %p "{ Look[i] -> C[t] : 0 <= t <= 1 }" : f64
      scop.write %y, %s : f64
    }
    scop.stmt "[n] -> { Use[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %factor = scop.read %s : f64
      %y = scop.read %B "{ Use[i, j] -> B[i, j] }" : f64
      %z = arith.mulf %y, %factor : f64
      scop.write %z, %B "{ Use[i, j] -> B[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Look[i] -> [i] }"
      loop {
        "{ Use[i, j] -> [i, j] }"
      }
    }
  }
  return
}

// CHECK-LABEL: @quotient(
// CHECK: scop.scalar
// REMARK: s: it would repeat a division or a call
func.func @quotient(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [256, 8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Divide[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Divide[i] -> A[i] }" : f64
      %q = arith.divf %one, %x : f64
      scop.write %q, %s : f64
    }
    scop.stmt "[n] -> { Use[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %factor = scop.read %s : f64
      %y = scop.read %C "{ Use[i, j] -> C[i, j] }" : f64
      %z = arith.mulf %y, %factor : f64
      scop.write %z, %C "{ Use[i, j] -> C[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Divide[i] -> [i] }"
      loop {
        "{ Use[i, j] -> [i, j] }"
      }
    }
  }
  return
}

// CHECK-LABEL: @overwritten(
// CHECK: scop.scalar
// REMARK: s: an operand is overwritten before it is used
func.func @overwritten(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %C = scop.array "C" of %c strides [256, 8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Hoist[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %C "{ Hoist[i] -> C[i, i] }" : f64
      scop.write %x, %s : f64
    }
    scop.stmt "[n] -> { Use[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %factor = scop.read %s : f64
      %y = scop.read %C "{ Use[i, j] -> C[i, j] }" : f64
      %z = arith.mulf %y, %factor : f64
      scop.write %z, %C "{ Use[i, j] -> C[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Hoist[i] -> [i] }"
      loop {
        "{ Use[i, j] -> [i, j] }"
      }
    }
  }
  return
}

// CHECK-LABEL: @perhaps_overwritten(
// CHECK: scop.scalar
// REMARK: s: an operand is overwritten before it is used
func.func @perhaps_overwritten(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [256, 8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Save[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Save[i] -> A[i] }" : f64
      scop.write %x, %s : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        scop.write %zero, %A "{ Save[i] -> A[i] }" : f64
      }
    }
    scop.stmt "[n] -> { Use[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %factor = scop.read %s : f64
      %y = scop.read %C "{ Use[i, j] -> C[i, j] }" : f64
      %z = arith.mulf %y, %factor : f64
      scop.write %z, %C "{ Use[i, j] -> C[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Save[i] -> [i] }"
      loop {
        "{ Use[i, j] -> [i, j] }"
      }
    }
  }
  return
}

// CHECK-LABEL: @swap(
// CHECK: scop.scalar "p"
// CHECK: scop.scalar "q"
// REMARK: p: it has several definitions
func.func @swap(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %p = scop.scalar "p" phi : f64
    %q = scop.scalar "q" phi : f64
    scop.stmt "{ Start[] }" {
      %x = scop.read %A "{ Start[] -> A[0] }" : f64
      %y = scop.read %A "{ Start[] -> A[1] }" : f64
      scop.write %x, %p : f64
      scop.write %y, %q : f64
    }
    scop.stmt "[n] -> { Step[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %p : f64
      %y = scop.read %q : f64
      scop.write %x, %C "{ Step[i] -> C[i] }" : f64
      scop.write %y, %p : f64
      scop.write %x, %q : f64
    }
    scop.yield
  } schedule {
    "{ Start[] -> [] }"
    loop {
      "{ Step[i] -> [i] }"
    }
  }
  return
}

// A temporary row, as Fortran makes for `minval(a + b)`.
// CHECK-LABEL: @temporary(
// CHECK-NOT: scop.buffer
// CHECK: Use[i, j] -> A[i, -1 + n - j]
// CHECK-NEXT: arith.mulf
func.func @temporary(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %C = scop.array "C" of %c strides [256, 8] : f64
    %T = scop.buffer "T" rank 1 : f64
    scop.stmt "[n] -> { Fill[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %A "{ Fill[i, j] -> A[i, j] }" : f64
      %y = arith.mulf %x, %x : f64
      scop.write %y, %T "{ Fill[i, j] -> T[j] }" : f64
    }
    scop.stmt "[n] -> { Use[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %T "[n] -> { Use[i, j] -> T[n - 1 - j] }" : f64
      scop.write %x, %C "{ Use[i, j] -> C[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      loop { "{ Fill[i, j] -> [i, j] }" }
      loop { "{ Use[i, j] -> [i, j] }" }
    }
  }
  return
}

// The same row, but its source is overwritten meanwhile.
// CHECK-LABEL: @saved_row(
// CHECK: scop.read %T
func.func @saved_row(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %T = scop.buffer "T" rank 1 : f64
    scop.stmt "[n] -> { Fill[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %A "{ Fill[i, j] -> A[i, j] }" : f64
      %y = arith.mulf %x, %x : f64
      scop.write %y, %T "{ Fill[i, j] -> T[j] }" : f64
    }
    scop.stmt "[n] -> { Use[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %T "[n] -> { Use[i, j] -> T[n - 1 - j] }" : f64
      scop.write %x, %A "{ Use[i, j] -> A[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      loop { "{ Fill[i, j] -> [i, j] }" }
      loop { "{ Use[i, j] -> [i, j] }" }
    }
  }
  return
}
