// LLVM does not unroll a register tile again, which would spill it.
//
// RUN: clang-22 -O3 -march=znver3 -fpass-plugin=%scop_plugin -S -emit-llvm %s -o - \
// RUN:   | llvm-extract-22 -S --func=product.scop | FileCheck %s
// CHECK: @llvm.fmuladd.v8f32
// CHECK: "llvm.loop.unroll.disable"

void product(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
