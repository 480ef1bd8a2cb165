// A value that the counter multiplies is zero in the first iteration, yet has no closed form.
// RUN: scop-opt %s --scop-raise | FileCheck %s

// CHECK-LABEL: @carried(
// CHECK: scop.scalar "s0" phi : i32
// CHECK: arith.muli
func.func @carried(%n: index, %first: i32) -> i32 {
  %last = affine.for %i = 0 to %n iter_args(%outer = %first) -> i32 {
    %row = affine.for %j = 0 to %n iter_args(%inner = %outer) -> i32 {
      %counter = arith.index_cast %j : index to i32
      %next = arith.muli %counter, %inner : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %last : i32
}

// CHECK-LABEL: @loaded(
// CHECK: scop.scalar "s0" phi : i32
func.func @loaded(%n: index, %a: memref<?x?xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n iter_args(%previous = %zero) -> i32 {
      %counter = arith.index_cast %j : index to i32
      %old = affine.load %a[%i, %j] : memref<?x?xi32>
      affine.store %previous, %a[%i, %j] : memref<?x?xi32>
      %next = arith.muli %counter, %old : i32
      affine.yield %next : i32
    }
  }
  return
}
