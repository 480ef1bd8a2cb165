// Under a loop that is not raised, `k` and `k + 1` are known to be one apart.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}vectorized
// CHECK: {{[1-9][0-9]*}} of {{[0-9]+}} run-time tests passed

#include <math.h>

void kernel(int n, double *a, void *b, void *c) {
  (void)b, (void)c;
  for (int k = 0; k < n; k++) {
    int pivot = k;
    for (int i = k + 1; i < n; i++)
      if (fabs(a[i * n + k]) > fabs(a[pivot * n + k]))
        pivot = i;
    for (int j = 0; j < n; j++) {
      double old = a[k * n + j];
      a[k * n + j] = a[pivot * n + j];
      a[pivot * n + j] = old;
    }
    for (int i = k + 1; i < n; i++) {
      a[i * n + k] /= a[k * n + k];
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
  }
}
