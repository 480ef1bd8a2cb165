// A tile of few vectors that walks down the rows prefetches for the next ones.
//
// RUN: clang-22 -O3 -march=haswell -fpass-plugin=%scop_plugin -S -emit-llvm %s -o - | FileCheck %s
// CHECK: @llvm.prefetch
//
// RUN: sh %S/../Scheduling/Inputs/compare.sh %scop_plugin %s %t -march=native \
// RUN:   | FileCheck %s --check-prefix=REPORT
// REPORT: {{[1-9]}} of {{[0-9]+}} run-time tests passed

#include <complex.h>

void kernel(int n, const double complex *a, const double complex *x,
            double complex *y) {
  n = n * 7 / 8;
  for (int i = 0; i < n; i++) {
    double complex sum = 0;
    for (int j = 0; j < n; j++)
      sum += conj(a[j * n + i]) * x[j];
    y[i] = sum / creal(x[i]);
  }
}
