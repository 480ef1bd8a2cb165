// RUN: scop-opt %s --scop-raise | FileCheck %s
// RUN: cp %s %t.mlir && %same_bits | FileCheck %s --check-prefix=RAN

!matrix = memref<?x?xi64, strided<[?, 1], offset: ?>>
!square = memref<12x12xi64>

// CHECK-LABEL: @affine(
// CHECK:     scop.region -> i64
// CHECK:       mod 5
// CHECK:     } else {
// CHECK-NEXT:  affine.for
// RAN: 1 of 1
func.func @affine(%n: index, %a: !matrix) -> i64 {
  %zero = arith.constant 0 : i64
  %total = affine.for %i = 0 to %n iter_args(%outer = %zero) -> i64 {
    %row = affine.for %j = max affine_map<(i) -> (0, i - 4)>(%i)
        to min affine_map<(i)[n] -> (n, i + 5)>(%i)[%n] step 2
        iter_args(%sum = %outer) -> i64 {
      %x = affine.load %a[(%i - %j) floordiv 3 + 2, %j mod 5] : !matrix
      %next = arith.addi %sum, %x : i64
      affine.if affine_set<(i, j) : (i - j - 1 >= 0)>(%i, %j) {
        affine.store %next, %a[%i, %j] : !matrix
      }
      affine.yield %next : i64
    }
    affine.yield %row : i64
  }
  return %total : i64
}

// CHECK-LABEL: @parallel(
// CHECK:     scop.region -> i64
// CHECK:       scop.read {{.*}}[i1, i0] }"
// CHECK:     } else {
// CHECK-NEXT:  scf.parallel
// RAN: 1 of 1
func.func @parallel(%n: index, %a: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %total = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) init (%zero) -> i64 {
    %row = memref.subview %a[%j, 0] [1, %n] [1, 1] : !matrix to memref<?xi64, strided<[1], offset: ?>>
    %x = memref.load %row[%i] : memref<?xi64, strided<[1], offset: ?>>
    scf.reduce(%x : i64) {
    ^bb0(%p: i64, %q: i64):
      %r = arith.addi %p, %q : i64
      scf.reduce.return %r : i64
    }
  }
  return %total : i64
}

// CHECK-LABEL: @while(
// CHECK:     scop.stmt "{{.*}}[i0, i1]
// RAN: 1 of 1
func.func @while(%n: index, %a: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %end = scf.while (%j = %c0) : (index) -> index {
      %more = arith.cmpi slt, %j, %n : index
      scf.condition(%more) %j : index
    } do {
    ^bb0(%j: index):
      %square = arith.muli %i, %j : index
      %sum = arith.addi %square, %j : index
      %x = arith.index_cast %sum : index to i64
      memref.store %x, %a[%i, %j] : !matrix
      %next = arith.addi %j, %c1 : index
      scf.yield %next : index
    }
  }
  return
}

// The second call's arguments are the same.
// CHECK-LABEL: @linalg(
// CHECK:     scop.require_disjoint
// CHECK:     scop.stmt "{{.*}}[i0, i1, i2]
// CHECK:     } else {
// CHECK-NEXT:  linalg.matmul
// RAN: 2 of 3
func.func @linalg(%a: !matrix, %c: !matrix) {
  linalg.matmul ins(%a, %a : !matrix, !matrix) outs(%c : !matrix)
  return
}

// CHECK-LABEL: @steps(
// CHECK:     scop.stmt "{{.*}}S0[i0, i1, i2]
// CHECK:     scop.stmt "{{.*}}S1[i0, i1]
// CHECK:     } else {
// CHECK:       memref.copy
// CHECK:       cf.assert
// RAN: 1 of 1
func.func @steps(%n: index, %step: index, %a: !square, %b: !square, %c: !square) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 1000 : index
  scf.for %t = %c0 to %n step %c1 {
    memref.copy %a, %c : !square to !square
    scf.for %i = %c0 to %n step %step {
      %isInside = arith.cmpi ult, %t, %rows : index
      cf.assert %isInside, "no such row"
      %x = memref.load %b[%i, %t] : !square
      %old = memref.load %c[%t, %c0] : !square
      %y = arith.addi %x, %old : i64
      memref.store %y, %a[%t, %c1] : !square
    }
  }
  return
}

memref.global @fives : !square = dense<5>
memref.global @storage : memref<24x12xi64> = dense<3>
llvm.mlir.global constant @format("%llx %llx\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %n = arith.constant 12 : index
  %all = memref.get_global @storage : memref<24x12xi64>
  %a = memref.subview %all[%c0, 0] [%n, %n] [1, 1] : memref<24x12xi64> to memref<?x?xi64, strided<[12, 1], offset: ?>>
  %c = memref.subview %all[%n, 0] [%n, %n] [1, 1] : memref<24x12xi64> to memref<?x?xi64, strided<[12, 1], offset: ?>>
  %x = memref.cast %a : memref<?x?xi64, strided<[12, 1], offset: ?>> to !matrix
  %y = memref.cast %c : memref<?x?xi64, strided<[12, 1], offset: ?>> to !matrix
  call @while(%n, %x) : (index, !matrix) -> ()
  %first = call @affine(%n, %x) : (index, !matrix) -> i64
  call @linalg(%x, %y) : (!matrix, !matrix) -> ()
  call @linalg(%y, %y) : (!matrix, !matrix) -> ()
  %five = arith.constant 5 : index
  %whole = memref.reinterpret_cast %all to offset: [0], sizes: [12, 12], strides: [12, 1] : memref<24x12xi64> to !square
  %other = memref.get_global @fives : !square
  %spare = memref.alloca() : !square
  call @steps(%n, %five, %whole, %other, %spare) : (index, index, !square, !square, !square) -> ()
  call @linalg(%x, %y) : (!matrix, !matrix) -> ()
  %second = call @parallel(%n, %y) : (index, !matrix) -> i64
  %text = llvm.mlir.addressof @format : !llvm.ptr
  %count = llvm.call @printf(%text, %first, %second) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i64) -> i32
  %success = arith.constant 0 : i32
  return %success : i32
}
