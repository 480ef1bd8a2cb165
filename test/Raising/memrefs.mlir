// What bufferization and other front ends leave in a nest.
// RUN: scop-opt %s --scop-raise --remarks-filter-missed=scop-raise 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: cp %s %t.mlir && %same_bits | FileCheck %s --check-prefix=RAN
// RUN: env RAISE="--scop-raise --scop-simplify --scop-schedule=force" %same_bits \
// RUN:   | FileCheck %s --check-prefix=RAN
// RAN-COUNT-3: 1 of 1

!matrix = memref<?x?xi64>

func.func private @step(%sum: i64, %x: i64, %y: i64) -> i64 {
  %product = arith.muli %x, %y : i64
  %next = arith.subi %product, %sum : i64
  return %next : i64
}

// CHECK-LABEL: @temporaries(
// CHECK-COUNT-2: scop.buffer
// CHECK-NOT:     {{memref.alloc|call}}
// CHECK:       } else {
func.func @temporaries(%n: index, %a: !matrix, %c: !matrix) {
  %one = arith.constant 1 : i64
  affine.for %i = 0 to %n {
    %row = memref.alloc(%n) : memref<?xi64>
    affine.for %j = 0 to %n {
      %sum = memref.alloca() : memref<i64>
      affine.store %one, %sum[] : memref<i64>
      affine.for %k = 0 to %n {
        %x = affine.load %a[%i, %k] : !matrix
        %y = affine.load %a[%k, %j] : !matrix
        %old = affine.load %sum[] : memref<i64>
        %new = func.call @step(%old, %x, %y) : (i64, i64, i64) -> i64
        affine.store %new, %sum[] : memref<i64>
      }
      %total = affine.load %sum[] : memref<i64>
      affine.store %total, %row[symbol(%n) - 1 - %j] : memref<?xi64>
    }
    affine.for %j = 0 to %n {
      %x = affine.load %row[%j] : memref<?xi64>
      affine.store %x, %c[%i, %j] : !matrix
    }
    memref.dealloc %row : memref<?xi64>
  }
  return
}

// CHECK-LABEL: @passedOn(
// CHECK:       scop.region -> memref
func.func @passedOn(%n: index, %a: !matrix, %c: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c) -> !matrix {
    %row = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> !matrix {
      %x = memref.load %a[%j, %i] : !matrix
      %old = memref.load %inner[%i, %j] : !matrix
      %new = arith.xori %old, %x : i64
      memref.store %new, %inner[%i, %j] : !matrix
      scf.yield %inner : !matrix
    }
    scf.yield %row : !matrix
  }
  return %all : !matrix
}

// CHECK-LABEL: @coalesced(
// CHECK:       scop.stmt "{{.*}}[i0, i1, i2]
func.func @coalesced(%n: index, %m: index, %a: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  %cells = arith.muli %n, %m : index
  %hash = scf.for %cell = %c0 to %cells step %c1 iter_args(%outer = %one) -> i64 {
    %at:2 = affine.delinearize_index %cell into (%n, %m) : index, index
    %row = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %outer) -> i64 {
      %x = memref.load %a[%at#0, %k] : !matrix
      %y = memref.load %a[%k, %at#1] : !matrix
      %new = func.call @step(%sum, %x, %y) : (i64, i64, i64) -> i64
      scf.yield %new : i64
    }
    memref.store %row, %a[%at#0, %at#1] : !matrix
    scf.yield %row : i64
  }
  return %hash : i64
}

// REMARK: :[[@LINE+4]]:{{.*}}memory that the nest allocates needs an address
func.func @escapes(%n: index, %first: memref<4xi64>) -> memref<4xi64> {
  %one = arith.constant 1 : i64
  %last = affine.for %i = 0 to %n iter_args(%before = %first) -> memref<4xi64> {
    %row = memref.alloc() : memref<4xi64>
    affine.for %j = 0 to 4 {
      affine.store %one, %row[%j] : memref<4xi64>
    }
    affine.yield %row : memref<4xi64>
  }
  return %last : memref<4xi64>
}

memref.global @a : memref<4x4xi64> = dense<[[1, 8, 3, 5], [2, 7, 9, 4], [6, 1, 3, 3], [8, 5, 2, 7]]>
memref.global @c : memref<4x4xi64> = dense<0>
llvm.mlir.global constant @format("%llx\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func @main() -> i32 {
  %n = arith.constant 4 : index
  %m = arith.constant 3 : index
  %first = memref.get_global @a : memref<4x4xi64>
  %second = memref.get_global @c : memref<4x4xi64>
  %a = memref.cast %first : memref<4x4xi64> to !matrix
  %c = memref.cast %second : memref<4x4xi64> to !matrix
  call @temporaries(%n, %a, %c) : (index, !matrix, !matrix) -> ()
  %same = call @passedOn(%n, %a, %c) : (index, !matrix, !matrix) -> !matrix
  %hash = call @coalesced(%n, %m, %same) : (index, index, !matrix) -> i64
  %text = llvm.mlir.addressof @format : !llvm.ptr
  %count = llvm.call @printf(%text, %hash) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  %success = arith.constant 0 : i32
  return %success : i32
}
