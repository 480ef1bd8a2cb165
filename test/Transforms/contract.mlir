// RUN: scop-opt %s --scop-contract --remarks-filter=scop-contract -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits %s %t

// CHECK-LABEL: @one_row(
// CHECK: scop.buffer "T" rank 1
// CHECK: "{ Fill[i, j] -> T[j] }"
// REMARK: contracted=1
func.func @one_row(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %C = scop.array "C" of %c strides [256, 8] : f64
    %T = scop.buffer "T" rank 2 : f64
    scop.stmt "[n] -> { Fill[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %A "{ Fill[i, j] -> A[i, j] }" : f64
      scop.write %x, %T "{ Fill[i, j] -> T[i, j] }" : f64
    }
    scop.stmt "[n] -> { Use[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %T "[n] -> { Use[i, j] -> T[i, n - 1 - j] }" : f64
      scop.write %x, %C "{ Use[i, j] -> C[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      loop {
        "{ Fill[i, j] -> [i, j] }"
      }
      loop {
        "{ Use[i, j] -> [i, j] }"
      }
    }
  }
  return
}

// Three values are alive at a time.
// CHECK-LABEL: @window(
// CHECK: Fill[i] -> T[o0] : (-i + o0) mod 3 = 0 and 0 <= o0 <= 2
func.func @window(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %T = scop.buffer "T" rank 1 : f64
    scop.stmt "[n] -> { Fill[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Fill[i] -> A[i] }" : f64
      scop.write %x, %T "{ Fill[i] -> T[i] }" : f64
    }
    scop.stmt "[n] -> { Use[i] : 2 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %T "{ Use[i] -> T[i - 2] }" : f64
      %y = scop.read %T "{ Use[i] -> T[i] }" : f64
      %z = arith.mulf %x, %y : f64
      scop.write %z, %C "{ Use[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Fill[i] -> [i] }"
      "{ Use[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @one_value(
// CHECK: scop.scalar "T"
func.func @one_value(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %T = scop.buffer "T" rank 1 : f64
    scop.stmt "[n] -> { Fill[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Fill[i] -> A[i] }" : f64
      scop.write %x, %T "{ Fill[i] -> T[i] }" : f64
    }
    scop.stmt "[n] -> { Use[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %T "{ Use[i] -> T[i] }" : f64
      scop.write %x, %C "{ Use[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Fill[i] -> [i] }"
      "{ Use[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @read_in_branch(
// CHECK: "{ Fill[i] -> T[0] }"
func.func @read_in_branch(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %T = scop.buffer "T" rank 1 : f64
    scop.stmt "[n] -> { Fill[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Fill[i] -> A[i] }" : f64
      scop.write %x, %T "{ Fill[i] -> T[i] }" : f64
    }
    scop.stmt "[n] -> { Use[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %B "{ Use[i] -> B[i] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        %y = scop.read %T "{ Use[i] -> T[i] }" : f64
        scop.write %y, %C "{ Use[i] -> C[i] }" : f64
      }
    }
    scop.yield
  } schedule {
    loop {
      "{ Fill[i] -> [i] }"
      "{ Use[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @all_alive(
// CHECK: "{ Fill[i] -> T[i] }"
// REMARK: T: elements at any distance are in use together, as in
func.func @all_alive(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %T = scop.buffer "T" rank 1 : f64
    scop.stmt "[n] -> { Fill[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Fill[i] -> A[i] }" : f64
      scop.write %x, %T "{ Fill[i] -> T[i] }" : f64
    }
    scop.stmt "[n] -> { Use[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %T "{ Use[i] -> T[i] }" : f64
      scop.write %x, %C "{ Use[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Fill[i] -> [i] }"
    }
    loop {
      "{ Use[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @may_write(
// CHECK: "{ Fill[i] -> T[0] }"
// REMARK: contracted=1
func.func @may_write(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %T = scop.buffer "T" rank 1 : f64
    scop.stmt "[n] -> { Fill[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      scop.write %one, %T "{ Fill[i] -> T[i] }" : f64
      %x = scop.read %A "{ Fill[i] -> A[i] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        scop.write %x, %T "{ Fill[i] -> T[i] }" : f64
      }
    }
    scop.stmt "[n] -> { Use[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %T "{ Use[i] -> T[i] }" : f64
      scop.write %x, %C "{ Use[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Fill[i] -> [i] }"
      "{ Use[i] -> [i] }"
    }
  }
  return
}

// A value lives from its last certain write, across those that may not happen.
// CHECK-LABEL: @late_may_write(
// CHECK: "{ Fill[i] -> T[o0] : {{.*}} mod 3 = 0
// REMARK: contracted=1
func.func @late_may_write(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %T = scop.buffer "T" rank 1 : f64
    scop.stmt "[n] -> { Fill[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Fill[i] -> A[i] }" : f64
      scop.write %x, %T "{ Fill[i] -> T[i] }" : f64
    }
    scop.stmt "[n] -> { Use[i] : 2 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Use[i] -> A[i] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        scop.write %zero, %T "{ Use[i] -> T[i - 2] }" : f64
      }
      %y = scop.read %T "{ Use[i] -> T[i - 2] }" : f64
      scop.write %y, %C "{ Use[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Fill[i] -> [i] }"
      "{ Use[i] -> [i] }"
    }
  }
  return
}

// Without a certain write, it lives from each that may happen.
// CHECK-LABEL: @only_may_writes(
// CHECK: "{ Fill[i] -> T[o0] : {{.*}} mod 2 = 0
// REMARK: contracted=1
func.func @only_may_writes(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %T = scop.buffer "T" rank 1 : f64
    scop.stmt "[n] -> { Fill[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Fill[i] -> A[i] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        scop.write %x, %T "{ Fill[i] -> T[i] }" : f64
      }
    }
    scop.stmt "[n] -> { Use[i] : 1 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Use[i] -> A[i - 1] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        %y = scop.read %T "{ Use[i] -> T[i - 1] }" : f64
        scop.write %y, %C "{ Use[i] -> C[i] }" : f64
      }
    }
    scop.yield
  } schedule {
    loop {
      "{ Fill[i] -> [i] }"
      "{ Use[i] -> [i] }"
    }
  }
  return
}
