// Bounds that differ between lanes and between rows, and a computed value to pack.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=x86-64 | FileCheck %s
// CHECK: remark: loop nest {{.*}}packed
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = j; k <= i; k++)
        c[i * n + j] += 0.7 * a[i * n + k] * b[k * n + j];
}
