// A scratch row that each iteration reuses is expanded, and keeps its last values.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}expanded
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, double a[n][n], const double b[n][n], double *row) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      row[j] = 0;
      for (int k = 0; k < n; k++)
        row[j] += a[i][k] * b[k][j];
    }
    for (int j = 0; j < n; j++)
      a[i][j] = row[j];
  }
}
