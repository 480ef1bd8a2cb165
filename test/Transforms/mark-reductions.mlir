// RUN: scop-opt %s --scop-mark-reductions --remarks-filter=scop-mark-reductions -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits %s %t

// CHECK-LABEL: @sum(
// CHECK: scop.read %C {{.*}} {scop.reduction = "add"}
// CHECK: scop.write {{.*}} {scop.reduction = "add"}
// REMARK: reductions=1, reorderable=0
func.func @sum(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %old = scop.read %C "{ S[i] -> C[0] }" : f64
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      %new = llvm.intr.fmuladd(%x, %x, %old) : (f64, f64, f64) -> f64
      scop.write %new, %C "{ S[i] -> C[0] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @least(
// CHECK: scop.read %C {{.*}} {scop.reduction = "min"}
// CHECK: scop.write {{.*}} {scop.reduction = "min"}
func.func @least(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %old = scop.read %C "{ S[i] -> C[0] }" : f64
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      %greater = arith.cmpf ogt, %x, %old : f64
      %new = arith.select %greater, %old, %x : f64
      scop.write %new, %C "{ S[i] -> C[0] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @integers(
// CHECK: scop.read %C {{.*}} {scop.reduction = "or"}
// CHECK: scop.write {{.*}} {scop.reduction = "or"}
// CHECK: scop.read %C {{.*}} {scop.reduction = "xor"}
// CHECK: scop.write {{.*}} {scop.reduction = "xor"}
// CHECK: scop.read %C {{.*}} {scop.reduction = "and"}
// CHECK: scop.write {{.*}} {scop.reduction = "and"}
// CHECK: scop.read %C {{.*}} {scop.reduction = "mul"}
// CHECK: scop.write {{.*}} {scop.reduction = "mul"}
// CHECK: scop.read %C {{.*}} {scop.reduction = "max"}
// CHECK: scop.write {{.*}} {scop.reduction = "max"}
// REMARK: reductions=5, reorderable=5
func.func @integers(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : i64
    %C = scop.array "C" of %c strides [8] : i64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : i64
      %old0 = scop.read %C "{ S[i] -> C[0] }" : i64
      %new0 = arith.ori %old0, %x : i64
      scop.write %new0, %C "{ S[i] -> C[0] }" : i64
      %old1 = scop.read %C "{ S[i] -> C[1] }" : i64
      %new1 = arith.xori %old1, %x : i64
      scop.write %new1, %C "{ S[i] -> C[1] }" : i64
      %old2 = scop.read %C "{ S[i] -> C[2] }" : i64
      %new2 = arith.andi %old2, %x : i64
      scop.write %new2, %C "{ S[i] -> C[2] }" : i64
      %old3 = scop.read %C "{ S[i] -> C[3] }" : i64
      %new3 = arith.muli %old3, %x : i64
      scop.write %new3, %C "{ S[i] -> C[3] }" : i64
      %old4 = scop.read %C "{ S[i] -> C[4] }" : i64
      %new4 = arith.maxsi %old4, %x : i64
      scop.write %new4, %C "{ S[i] -> C[4] }" : i64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// An elementwise update, a prefix sum, and a subtraction of the old value.
// CHECK-LABEL: @none(
// CHECK-NOT: scop.reduction
// CHECK: } schedule
func.func @none(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { Each[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %old = scop.read %B "{ Each[i] -> B[i] }" : f64
      %new = arith.addf %old, %one : f64
      scop.write %new, %B "{ Each[i] -> B[i] }" : f64
    }
    scop.stmt "[n] -> { Prefix[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %old = scop.read %C "{ Prefix[i] -> C[0] }" : f64
      %new = arith.addf %old, %one : f64
      scop.write %new, %C "{ Prefix[i] -> C[0] }" : f64
      scop.write %new, %A "{ Prefix[i] -> A[i] }" : f64
    }
    scop.stmt "[n] -> { Flip[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %old = scop.read %C "{ Flip[i] -> C[1] }" : f64
      %new = arith.subf %one, %old : f64
      scop.write %new, %C "{ Flip[i] -> C[1] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Each[i] -> [i] }"
      "{ Prefix[i] -> [i] }"
      "{ Flip[i] -> [i] }"
    }
  }
  return
}
