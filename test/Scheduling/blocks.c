// Every loop of a factorization carries dependences, so it is cut at blocks.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}blocked
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, double a[n][n], void *b, void *c) {
  (void)b, (void)c;
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++)
      for (int k = 0; k < (i < j ? i : j); k++)
        a[i][j] -= a[i][k] * a[k][j];
    for (int i = j + 1; i < n; i++)
      a[i][j] /= a[j][j];
  }
}
