// A chain of elementwise ops becomes one pass, whose temporaries shrink to a row. If the output
// overlaps the input, the nests run one after the other.
//
// RUN: scop-opt %s --scop-plan | FileCheck %s
// CHECK-LABEL: func.func @chain
// CHECK: scop.array {{.*}} {scop.local}
// CHECK-COUNT-2: scop.buffer "rows{{.*}}" rank 1
// CHECK: } else {
// CHECK-NEXT: linalg.add
!grid = memref<?x?xi32>
!window = memref<?x?xi32, strided<[700, 1], offset: ?>>

func.func @chain(%in: !window, %out: !window) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %in, %c0 : !window
  %columns = memref.dim %in, %c1 : !window
  %sum = memref.alloc(%rows, %columns) : !grid
  linalg.add ins(%in, %in : !window, !window) outs(%sum : !grid)
  %product = memref.alloc(%rows, %columns) : !grid
  linalg.mul ins(%sum, %in : !grid, !window) outs(%product : !grid)
  linalg.sub ins(%product, %sum : !grid, !grid) outs(%out : !window)
  memref.dealloc %sum : !grid
  memref.dealloc %product : !grid
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %size = arith.constant 690 : index
  %factor = arith.constant 1099511628211 : i64
  %all = memref.alloc() : memref<1400x700xi32>
  affine.for %k = 0 to 980000 {
    %v = arith.index_cast %k : index to i32
    affine.store %v, %all[%k floordiv 700, %k mod 700] : memref<1400x700xi32>
  }
  affine.for %row = 1 to 702 step 700 {
    %in = memref.subview %all[%c0, %c0] [%size, %size] [1, 1] : memref<1400x700xi32> to !window
    %out = memref.subview %all[%row, %c0] [%size, %size] [1, 1] : memref<1400x700xi32> to !window
    func.call @chain(%in, %out) : (!window, !window) -> ()
  }
  %hash = affine.for %k = 0 to 980000 iter_args(%h = %factor) -> i64 {
    %v = affine.load %all[%k floordiv 700, %k mod 700] : memref<1400x700xi32>
    %w = arith.extui %v : i32 to i64
    %x = arith.xori %h, %w : i64
    %y = arith.muli %x, %factor : i64
    affine.yield %y : i64
  }
  vector.print %hash : i64
  memref.dealloc %all : memref<1400x700xi32>
  return
}
