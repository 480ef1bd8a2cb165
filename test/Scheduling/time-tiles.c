// Several steps of a stencil, boundary included, pass over each strip of the grid.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}time-tiled
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, double a[n][n], double b[n][n], const double *edge) {
  for (int t = 0; t < n / 8; t++) {
    for (int j = 0; j < n; j++)
      a[0][j] = edge[t];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] =
            0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.5 * (b[i - 1][j] + b[i][j + 1]);
  }
}
