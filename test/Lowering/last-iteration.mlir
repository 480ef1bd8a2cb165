// A statement of only the last iteration stays in the marked loop, whose copies own the scalar.
// RUN: scop-opt %s --scop-to-llvm | mlir-translate-22 --mlir-to-llvmir \
// RUN:   | clang-22 -w -x ir - -o %t && %t | FileCheck %s
// CHECK: 25

llvm.mlir.global constant @format("%lld\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @squares(%n: i64, %a: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : i64
    %s = scop.scalar "s" : i64
    scop.stmt "[n] -> { Square[i] : 0 <= i <= n }" {
    ^bb0(%i: i64):
      %square = arith.muli %i, %i : i64
      scop.write %square, %s : i64
    }
    scop.stmt "[n] -> { Last[i] : 0 <= i = n }" {
    ^bb0(%i: i64):
      %square = scop.read %s : i64
      scop.write %square, %A "{ Last[i] -> A[0] }" : i64
    }
    scop.yield
  } schedule {
    loop jam(2) {
      "{ Square[i] -> [i] }"
      "{ Last[i] -> [i] }"
    }
  }
  llvm.return
}

llvm.func @main() -> i32 {
  %n = llvm.mlir.constant(5 : i64) : i64
  %a = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  llvm.call @squares(%n, %a) : (i64, !llvm.ptr) -> ()
  %square = llvm.load %a : !llvm.ptr -> i64
  %text = llvm.mlir.addressof @format : !llvm.ptr
  %count = llvm.call @printf(%text, %square) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  %success = llvm.mlir.constant(0 : i32) : i32
  llvm.return %success : i32
}
