// Loops of blocks in the `cf` dialect, with an exit each for the end and for a stop.
// RUN: scop-opt %s --scop-raise | FileCheck %s
// RUN: cp %s %t.mlir && %same_bits | FileCheck %s --check-prefix=RAN

// `%doubled` exists only on the way to one exit. The sums swap in each row.
// CHECK-LABEL: @sums(
// CHECK:       scop.region -> i64, i64, i64, i32
// CHECK:       } else {
// CHECK:         ub.poison
// CHECK:       cf.switch
// RAN: 3 of 3
func.func @sums(%n: index, %stop: index, %a: memref<8x8xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  cf.br ^row(%c0, %one, %two : index, i64, i64)
^row(%i: index, %first: i64, %second: i64):
  %stops = arith.cmpi eq, %i, %stop : index
  cf.cond_br %stops, ^stopped(%second : i64), ^column(%c0, %first : index, i64)
^column(%j: index, %sum: i64):
  %x = memref.load %a[%i, %j] : memref<8x8xi64>
  %more = arith.addi %sum, %x : i64
  memref.store %more, %a[%j, %i] : memref<8x8xi64>
  %nextJ = arith.addi %j, %c1 : index
  %inRow = arith.cmpi slt, %nextJ, %n : index
  cf.cond_br %inRow, ^column(%nextJ, %more : index, i64), ^latch
^latch:
  %doubled = arith.muli %more, %two : i64
  %nextI = arith.addi %i, %c1 : index
  %goesOn = arith.cmpi slt, %nextI, %n : index
  cf.cond_br %goesOn, ^row(%nextI, %second, %more : index, i64, i64), ^finished(%second : i64)
^stopped(%early: i64):
  return %early : i64
^finished(%other: i64):
  %result = arith.subi %doubled, %other : i64
  return %result : i64
}

memref.global @storage : memref<8x8xi64> = dense<3>
llvm.mlir.global constant @format("%llx\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %step = arith.constant 5 : index
  %n = arith.constant 8 : index
  %end = arith.constant 11 : index
  %a = memref.get_global @storage : memref<8x8xi64>
  %text = llvm.mlir.addressof @format : !llvm.ptr
  scf.for %stop = %c0 to %end step %step {
    %sum = func.call @sums(%n, %stop, %a) : (index, index, memref<8x8xi64>) -> i64
    %count = llvm.call @printf(%text, %sum) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  }
  %success = arith.constant 0 : i32
  return %success : i32
}
