// Loops behind a test on data.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise | FileCheck %s
// RUN: %same_bits | FileCheck %s --check-prefix=RAN

// With the option, each test moves into its loops, where it can be recomputed.
// RUN: scop-opt %t.mlir --scop-raise=sink-tests --scop-simplify --scop-forward \
// RUN:   | FileCheck %s --check-prefix=SUNK
// RUN: env RAISE="--scop-raise=sink-tests --scop-simplify --scop-forward" \
// RUN:   %same_bits | FileCheck %s --check-prefix=ALL

#include "data.h"

// The set-up finds out that no factor is zero, so the write is certain.
// CHECK-LABEL: @skipsZeros(
// CHECK:      scf.for
// CHECK:        llvm.fcmp
// CHECK:      scop.require
// CHECK:      scop.stmt "{{.*}}[i0, i1, i2]
// CHECK-NOT:    scf.if
// CHECK:        scop.write
// SUNK-LABEL: @skipsZeros(
// SUNK-NOT:   scop.scalar
// SUNK:       scop.stmt "{{.*}}[i0, i1, i2]
// SUNK:         scf.if
// SUNK:           scop.write
// RAN: :[[@LINE+3]]: 1 of 5
// ALL: :[[@LINE+2]]: 4 of 5
KERNEL void skipsZeros(int n, double *a, double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      double factor = a[i * n + k];
      if (factor == 0)
        continue;
      for (int j = 0; j < n; j++)
        c[i * n + j] += factor * b[k * n + j];
    }
}

// LLVM merges the test with the one for an empty loop.
// RAN: :[[@LINE+3]]: 1 of 4
// ALL: :[[@LINE+2]]: 4 of 4
KERNEL void triangle(int n, double *a, double *restrict c) {
  for (int i = 0; i < n; i++)
    for (int k = n - 1; k >= i; k--)
      if (a[k * n + i] != 0)
        for (int j = k + 1; j < n; j++)
          c[i * n + j] += a[k * n + j];
}

// A loop without stores keeps its test, which need only pass for the most part.
// CHECK-LABEL: @masked(
// CHECK:      scop.stmt "{{.*}}[i0, i1, i2]
// CHECK:        scf.if
// CHECK:          scop.read
// RAN: :[[@LINE+3]]: 2 of 4
// ALL: :[[@LINE+2]]: 4 of 4
KERNEL void masked(int n, double *mask, double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = -1;
      if (mask[i * n + j] != 0)
        for (int k = 0; k < n; k++)
          sum += b[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

// The set-up cannot foresee what the nest itself writes.
// CHECK-LABEL: @solve(
// CHECK:      scop.stmt "{{.*}}[i0, i1] :
// CHECK:        scf.while
// SUNK-LABEL: @solve(
// SUNK:       scop.scalar "{{.*}}" : i1
// SUNK:       scop.stmt "{{.*}}[i0, i1, i2]
// RAN: :[[@LINE+3]]: 4 of 4
// ALL: :[[@LINE+2]]: 4 of 4
KERNEL void solve(int n, double *a, double *b) {
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++)
      if (b[j * n + k] != 0) {
        b[j * n + k] /= a[k * n + k];
        for (int i = k + 1; i < n; i++)
          b[j * n + i] -= b[j * n + k] * a[k * n + i];
      }
}

// A load under the test stays there when it is forwarded.
// SUNK-LABEL: @weighted(
// SUNK-NOT:   scop.scalar
// SUNK:       scop.stmt "{{.*}}[i0, i1]
// SUNK:         scf.if
// SUNK-NEXT:      scop.read
// SUNK:         scf.if
// SUNK:           scop.write
// RAN: :[[@LINE+3]]: 1 of 5
// ALL: :[[@LINE+2]]: 5 of 5
KERNEL void weighted(int n, double *mask, double *weights, double *restrict c) {
  for (int i = 0; i < n; i++)
    if (mask[i * n + 2] != 0)
      for (int j = 0; j < n; j++)
        c[i * n + j] *= weights[i];
}

// ALL: :[[@LINE+3]]: 4 of 4
KERNEL double bothArms(int n, double *a, double *c) {
  double total = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (a[i * n + j] == 0) {
        for (int k = 0; k < j; k++)
          total += c[i * n + k];
      } else if (c[i * n + j] > 5) {
        for (int k = j; k < n; k++)
          c[i * n + k] *= 0.9;
      }
  return total;
}

// The tests on a table of rows must not load entries that the source skips.
// CHECK-LABEL: @optionalRows(
// CHECK-NOT:  of rows
// CHECK:      llvm.return
KERNEL void optionalRows(int n, double *mask, double **rows, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (mask[i * n + j] != 0)
        c[i * n + j] = rows[i][j];
}

KERNEL static double *withZeros(int n, int period, int zeros) {
  double *values = numbers(n * n);
  for (int i = 0; i < n * n; i++)
    if (i % period >= period - zeros)
      values[i] = 0;
  return values;
}

KERNEL static void run(int n, double *a) {
  double *b = numbers(n * n), *c = numbers(n * n);
  skipsZeros(n, a, b, c);
  show(c, 8 * n * n);
  triangle(n, a, c);
  weighted(n, a, b, c);
  printf("%a\n", bothArms(n, a, c));
  show(c, 8 * n * n);
  masked(n, a, b, c);
  show(c, 8 * n * n);
  solve(n, b, a);
  show(a, 8 * n * n);
}

int main(int argc, char **argv) {
  int n = 12 + argc;
  run(n, withZeros(n, 1, 0));
  run(n, withZeros(n, 5, 1));
  run(n, withZeros(n, 5, 4));
  run(n, withZeros(n, 1, 1));

  double *a = numbers(n * n), *zeros = withZeros(n, 1, 1);
  skipsZeros(n, a, zeros, a);
  weighted(n, zeros, NULL, a);
  optionalRows(n, zeros, NULL, a);
  show(a, 8 * n * n);
}
