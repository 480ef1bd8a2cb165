// A subscript clamped at both borders is cut into its pieces.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest vectorized
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, const double *a, const double *b, double *c) {
  int radius = n / 16;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      double sum = 0;
      for (int d = -radius; d <= radius; d++) {
        int at = x + d < 0 ? 0 : x + d >= n ? n - 1 : x + d;
        sum += a[y * n + at] * b[d + radius];
      }
      c[y * n + x] = sum;
    }
}
