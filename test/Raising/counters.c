// Counters with unusual starts, ends and steps.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise | FileCheck %s
// RUN: %same_bits | FileCheck %s --check-prefix=RAN
// RUN: clang-22 -O3 -fpass-plugin=%scop_plugin -mllvm -scop-force -I%S/Inputs %s -o %t.plugin
// RUN: %t.plugin | diff - %t.before.out

#include "data.h"

// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void upToZero(int n, double *a, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = -n; j < 0; j++)
      c[i] += a[i * n + n + j];
}

// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void downPastZero(unsigned n, double *a, double *c) {
  for (unsigned i = n - 1; i < n; i--)
    for (unsigned j = n; j > 0; j--)
      c[(j - 1) * n + i] += a[i * n + j - 1];
}

// The number of steps is a parameter.
// CHECK-LABEL: @stepping(
// CHECK:       arith.floordivsi
// CHECK:       scop.stmt "{{.*}}[i0, i1]
// RAN: :[[@LINE+2]]: 4 of 4
KERNEL void stepping(int n, int step, double *a, double *c) {
  for (int i = 0; i < n; i += step)
    for (int j = n - 1; j >= 1; j -= step)
      c[i * n + j] += a[j * n + i];
}

// A step that leads away from the bound fails the test.
// RAN: :[[@LINE+2]]: 1 of 2
KERNEL void unsignedStep(size_t n, size_t step, double *a, double *c) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = n / 2; j < n; j += step)
      c[i] += a[j * n + i];
}

// CHECK-LABEL: @columns(
// CHECK-NOT:   arith.floordivsi
// CHECK:       scop.stmt "{{.*}}[i0, i1]
// RAN: :[[@LINE+2]]: 1 of 2
KERNEL void columns(int n, int m, int width, double *a, double *c) {
  for (int j = 0; j < width; j++)
    for (int p = j; p < n * m; p += m)
      c[j] += a[p];
}

// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void columnPointers(long n, long m, double *a, double *c) {
  for (long j = 0; j < m; j++)
    for (double *p = a + j, *end = p + n * m; p != end; p += m)
      c[j] += *p;
}

// With tiles of a run-time size, each tile is a nest.
// RAN: :[[@LINE+4]]: 9 of 9
KERNEL void tiled(int n, int size, double *a, double *c) {
  for (int ii = 0; ii < n; ii += size)
    for (int jj = 0; jj < n; jj += size)
      for (int i = ii; i < (ii + size < n ? ii + size : n); i++)
        for (int j = jj; j < (jj + size < n ? jj + size : n); j++)
          c[i * n + j] += a[j * n + i];
}

// RAN: :[[@LINE+3]]: 3 of 3
KERNEL void strips(int n, int size, double *a, double *c) {
  for (int kk = 0; kk < n; kk += size)
    for (int i = 0; i < n; i++)
      for (int k = kk; k < (kk + size < n ? kk + size : n); k++)
        c[i] += a[k * n + i];
}

// With both loops, the test that elements do not overlap could never pass.
// RAN: :[[@LINE+3]]: 3 of 3
KERNEL void twoSteps(int n, int step, double *a, double *c) {
  for (int t = 0; t < 3 * step / 2; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        c[i] += a[j * n + i];
    for (int i = 0; i < n; i += step)
      c[i] *= 0.5;
  }
}

// Nothing is assumed about the remainder loop for sizes that skip it.
// RAN: :[[@LINE+2]]: 2 of 2
KERNEL void unrolled(int n, double *a, double *c) {
  for (int i = 0; i < n; i++) {
    double even = 0, odd = 0;
    int k = 0;
    for (; k + 3 < n; k += 4) {
      even += a[i * n + k] * a[i * n + k + 2];
      odd += a[i * n + k + 1] * a[i * n + k + 3];
    }
    for (; k < n; k++)
      even += a[i * n + k];
    c[i] = even + odd;
  }
}

// CHECK-LABEL: @chessboard(
// CHECK-NOT:   scf.while
// CHECK:       } else {
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void chessboard(int n, double *a, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 1 + i % 2; j < n - 1; j += 2)
      c[j] += a[i * n + j];
}

// The outer count `o` rests on the trip count of a loop with a start of its own.
KERNEL void counting(int n, int step, double *a, double *c) {
  int o = 0;
  for (int i = 0; i < n; i += step)
    if (a[i] != 0) {
      for (int j = n % 4; j < n; j += 4) {
        c[o % 7] += 1;
        if (a[j * n + i] != 0)
          for (int k = 0; k < n % 4; k++)
            c[8] += a[j];
        o++;
      }
      o++;
    }
}

int main(int argc, char **argv) {
  int n = 12 + argc;
  double *a = numbers(n * n), *c = numbers(n * n);
  upToZero(n, a, c);
  downPastZero(n, a, c);
  stepping(n, argc, a, c);
  stepping(n, argc + 2, a, c);
  stepping(n, n - 1, a, c);
  stepping(n, n + 5, a, c);
  unsignedStep(n, argc + 1, a, c);
  unsignedStep(n, -argc, a, c);
  columns(n, n - 2, n - 2, a, c);
  columns(n, n - 2, n, a, c);
  columnPointers(n - 1, n, a, c);
  tiled(n, argc + 4, a, c);
  strips(n, argc + 4, a, c);
  twoSteps(n, argc + 1, a, c);
  unrolled(n, a, c);
  show(c, 8 * n * n);
  unrolled(n - 1, a, c);
  chessboard(n, a, c);
  counting(n, argc + 1, a, c);
  show(c, 8 * n * n);
}
