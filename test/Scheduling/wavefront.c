// A sweep in place runs several rows at once, each behind the one before.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}skewed
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, double a[n][n], void *b, void *c) {
  (void)b, (void)c;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] =
          (a[i][j - 1] + a[i - 1][j + 1] + a[i + 1][j] + a[i][j + 1]) / 4.1;
}
