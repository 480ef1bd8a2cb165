// RUN: scop-opt %s --scop-split --remarks-filter=scop-split -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits %s %t

// CHECK-LABEL: @shared_read(
// CHECK: S[i]
// CHECK: scop.read %A
// CHECK: scop.write %{{.*}}, %B
// CHECK: S_1[i]
// CHECK: scop.read %A
// CHECK: scop.write %{{.*}}, %C
// CHECK: loop {
// CHECK-NEXT: S[i]
// CHECK-NEXT: S_1[i]
// REMARK: added=1
func.func @shared_read(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      %y = arith.addf %x, %x : f64
      %z = arith.mulf %x, %x : f64
      scop.write %y, %B "{ S[i] -> B[i] }" : f64
      scop.write %z, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop vector(4) {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// The later write needs the old value, so it goes first.
// CHECK-LABEL: @reordered(
// CHECK: S[i]
// CHECK: scop.write %{{.*}}, %B
// CHECK: S_1[i]
// CHECK: scop.write %{{.*}}, %A
func.func @reordered(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      scop.write %one, %A "{ S[i] -> A[i] }" : f64
      scop.write %x, %B "{ S[i] -> B[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @branch(
// CHECK: scf.if
// CHECK: S_1[i]
// CHECK-NOT: scf.if
func.func @branch(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        scop.write %x, %B "{ S[i] -> B[i] }" : f64
      }
      scop.write %x, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @shared_product(
// CHECK: scop.stmt
// CHECK-NOT: scop.stmt
// CHECK: } schedule
func.func @shared_product(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      %y = arith.mulf %x, %x : f64
      scop.write %y, %B "{ S[i] -> B[i] }" : f64
      scop.write %y, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @swap(
// CHECK: scop.stmt
// CHECK-NOT: scop.stmt
// CHECK: } schedule
func.func @swap(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      %y = scop.read %B "{ S[i] -> B[i] }" : f64
      scop.write %y, %A "{ S[i] -> A[i] }" : f64
      scop.write %x, %B "{ S[i] -> B[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}
