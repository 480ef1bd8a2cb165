// A schedule that makes too much code gives way to the original.
// RUN: scop-opt %s --scop-lower --remarks-filter=scop-lower 2>&1 | FileCheck %s
// CHECK: the new code would have more than 30000 ops
// CHECK: llvm.func @fill
// CHECK-NEXT: llvm.call @original
// CHECK-NEXT: llvm.return

llvm.func @original()

llvm.func @fill(%n: i64, %a: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [%n, 4096, 8] : i64
    scop.stmt "[n] -> { S[i, j, k, x, y, z] : 0 <= i, j, k < n and i <= x, y, z <= j + k }" {
    ^bb0(%i: i64, %j: i64, %k: i64, %x: i64, %y: i64, %z: i64):
      scop.write %i, %A "{ S[i, j, k, x, y, z] -> A[i, j, k] }" : i64
    }
    scop.yield
  } schedule {
    loop jam(4) { loop jam(4) { loop jam(4) { loop { loop { loop {
      "{ S[i, j, k, x, y, z] -> [i, j, k, x, y, z] }"
    } } } } } }
  } else {
    llvm.call @original() : () -> ()
    scop.yield
  }
  llvm.return
}
