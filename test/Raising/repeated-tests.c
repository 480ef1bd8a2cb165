// At -O3, LLVM repeats a test of a loop in front of it.
// RUN: clang-22 -O3 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -gline-tables-only \
// RUN:     -I%S/Inputs -S -emit-llvm %s -o - \
// RUN:   | mlir-translate-22 --import-llvm --mlir-print-debuginfo -o %t.mlir
// RUN: scop-opt %t.mlir --scop-raise | FileCheck %s
// RUN: %same_bits | FileCheck %s --check-prefix=RAN
// RUN: clang-22 -O3 -fpass-plugin=%scop_plugin -mllvm -scop-force -I%S/Inputs %s -o %t.plugin
// RUN: %t.plugin | diff - %t.before.out
// RAN-COUNT-4: 1 of 1

#include "data.h"

enum { NONE = 1000 };

// CHECK-LABEL: @paths(
// CHECK:       scop.stmt "{{.*}}[i0, i1, i2]
KERNEL void paths(int n, int *d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i * n + k] != NONE && d[k * n + j] != NONE &&
            d[i * n + k] + d[k * n + j] < d[i * n + j])
          d[i * n + j] = d[i * n + k] + d[k * n + j];
}

// CHECK-LABEL: @closure(
// CHECK:       scop.stmt "{{.*}}[i0, i1, i2]
KERNEL void closure(int n, char *r) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (r[i * n + k] && r[k * n + j])
          r[i * n + j] = 1;
}

// Here the loop does more than its own test allows.
// CHECK-LABEL: @counted(
// CHECK-NOT:   scop.stmt "{{.*}}[i0, i1, i2]
KERNEL void counted(int n, int *d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      if (d[i * n + k] != NONE)
        for (int j = 0; j < n; j++) {
          if (d[i * n + k] != NONE)
            d[i * n + j] ^= 1;
          d[k * n + j] ^= 2;
        }
}

// And here it tests another element.
// CHECK-LABEL: @other(
// CHECK-NOT:   scop.stmt "{{.*}}[i0, i1, i2]
// CHECK-LABEL: @edges(
KERNEL void other(int n, int *d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      if (d[i * n + k] != NONE)
        for (int j = 0; j < n; j++)
          if (d[k * n + i] != NONE)
            d[i * n + j] ^= 1;
}

KERNEL int *edges(int n) {
  double *weights = numbers(n * n);
  int *d = malloc(n * n * sizeof *d);
  for (int i = 0; i < n * n; i++)
    d[i] = weights[i] > 1 ? NONE : 99 * weights[i];
  return d;
}

int main(int argc, char **argv) {
  int n = 40 + argc, *a = edges(n), *b = edges(n), *c = edges(n);
  char *r = malloc(n * n);
  for (int i = 0; i < n * n; i++)
    r[i] = a[i] < 60 ? a[i] : 0;
  closure(n, r);
  show(r, n * n);
  paths(n, a);
  counted(n, b);
  other(n, c);
  show(a, 4 * n * n), show(b, 4 * n * n), show(c, 4 * n * n);
}
