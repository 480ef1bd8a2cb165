// Columns that leave their row only for some values of the parameters.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise=wrap-rows | FileCheck %s
// RUN: %same_bits | FileCheck %s --check-prefix=ASSUMED
// RUN: env RAISE=--scop-raise=wrap-rows %same_bits | FileCheck %s --check-prefix=EXACT
// RUN: env RAISE="--scop-raise=wrap-rows --scop-schedule=force" %same_bits \
// RUN:   | FileCheck %s --check-prefix=EXACT
// RUN: clang-22 -O3 -fpass-plugin=%scop_plugin -mllvm -scop-force -mllvm -scop-wrap-rows \
// RUN:   -mllvm -scop-report -gline-tables-only -I%S/Inputs %s -o %t.plugin
// RUN: %t.plugin 2> %t.report | diff - %t.before.out
// RUN: sort -t: -k3n %t.report | FileCheck %s --check-prefix=EXACT

#include "data.h"

// CHECK-LABEL: @shifted(
// CHECK:       scop.array "A0" of %{{.*}} strides [8]
// ASSUMED: :[[@LINE+3]]: 1 of 3
// EXACT:   :[[@LINE+2]]: 3 of 3
KERNEL void shifted(int n, int m, int shift, double *a) {
  for (long i = 1; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i * 100 + j] += a[i * 100 + j + shift] / 3;
}

// CHECK-LABEL: @previous(
// CHECK:       -> A0[-1 + i0, -2 + n{{.}} + i1]
// ASSUMED: :[[@LINE+3]]: 1 of 3
// EXACT:   :[[@LINE+2]]: 3 of 3
KERNEL void previous(int n, int m, int stride, double *a) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * stride + j] += a[i * stride + j - 2] / 3;
}

int main(int argc, char **argv) {
  int n = 20 + argc, m = 14 + argc;
  double *a = numbers(3000);
  shifted(n, m, 3, a);
  shifted(n, m, -90, a);
  shifted(n, m + 99, 50, a);
  previous(n, m, m + 2, a);
  previous(n, m, m, a);
  previous(n, m, m - 4, a);
  show(a, 24000);
}
