// LLVM has no vector of integer exponents, so such a power is taken lane by lane.
// RUN: scop-opt %s --scop-to-llvm | FileCheck %s
// CHECK-COUNT-4: llvm.intr.powi({{.*}}) : (f32, i32) -> f32
// CHECK: llvm.store {{.*}} : vector<4xf32>

func.func @powers(%a: !llvm.ptr, %exponent: i32) {
  scop.region {
    %A = scop.array "A" of %a strides [4] : f32
    scop.stmt "{ S[i] : 0 <= i < 64 }" {
    ^bb0(%i: i64):
      %base = scop.read %A "{ S[i] -> A[i] }" : f32
      %power = math.fpowi %base, %exponent : f32, i32
      scop.write %power, %A "{ S[i] -> A[i] }" : f32
    }
    scop.yield
  } schedule {
    loop vector(4) {
      "{ S[i] -> [i] }"
    }
  }
  return
}
