// LLVM would store the minimum under a mask, which is slow on AVX2.
//
// RUN: clang-22 -O3 -march=haswell -fpass-plugin=%scop_plugin -S %s -o - | FileCheck %s
// CHECK-LABEL: lower.scop:
// CHECK: vminpd {{.*}}ymm
// CHECK: vmovupd %ymm

void lower(int n, const double *a, double *c) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      c[i * n + j] = a[j * n + i] < c[i * n + j] ? a[j * n + i] : c[i * n + j];
}
