// Each right-hand side has a row of its own, so a strip of them is interleaved.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}vectorized, {{.*}}interleaved
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, const double u[n][n], double x[n][n], const double *unused) {
  for (int r = 1; r < n; r++)
    for (int i = n - 2; i >= 0; i--) {
      double sum = x[r][i];
      for (int k = i + 1; k < n; k++)
        sum -= u[i][k] * x[r][k];
      x[r][i] = sum / u[i][i];
    }
}
