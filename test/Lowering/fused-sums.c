// On AArch64, a product that the source fuses stays fused where it has become part of a sum.
// RUN: clang-22 --target=aarch64-linux-gnu -O3 -fpass-plugin=%scop_plugin -S %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=fmul
// CHECK: product.scop:
// CHECK: fmla

void product(long n, const float *a, const float *b, float *c) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k < n; k++)
      for (long j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
