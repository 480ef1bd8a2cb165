// Sums along rows go across the lanes; the rows are loaded as blocks and transposed.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest vectorized
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, const double *a, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}
