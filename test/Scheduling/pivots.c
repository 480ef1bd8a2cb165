// Loops that are not permutable are cut at each value of the outer one.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}blocked
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, int a[n][n], int via[n][n], void *c) {
  (void)c;
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if ((a[i][k] ^ a[k][j]) < a[i][j]) {
          a[i][j] = a[i][k] ^ a[k][j];
          via[i][j] = via[i][k];
        }
}
