// The terms of one sum are computed in vectors, and added in their order.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest vectorized, staged
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

#include <math.h>

void kernel(int n, const double *a, const double *b, double *c) {
  double total = 0;
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double x = a[i] - a[j], y = b[i] - b[j];
      total += 1 / sqrt(x * x + y * y + 1);
    }
  *c = total;
}
