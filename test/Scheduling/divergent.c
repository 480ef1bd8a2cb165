// Lanes leave a loop at different times, and each keeps the values that it left with.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest vectorized
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double x = a[i * n + j];
      int steps = 0;
      while (x < 50 && steps < 30) {
        x = x * x * 0.5 + b[j];
        steps++;
      }
      c[i * n + j] = x + steps;
    }
}
