// Tables of row pointers.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise | FileCheck %s
// RUN: %same_bits | FileCheck %s --check-prefix=RAN

#include "data.h"

// CHECK-LABEL: @product(
// CHECK-COUNT-3: scop.array "{{.*}}" of rows %{{.*}} strides [8, 8]
// CHECK:         scop.require_injective
// RAN: :[[@LINE+2]]: 3 of 7
KERNEL void product(int n, double **a, double **b, double **c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j] * 0.01;
}

// Two loops are not worth comparing all pairs of rows.
// RAN: :[[@LINE+2]]: 2 of 7
KERNEL void scale(int n, double **a, double *x, double **c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i][j] = a[j][i] / x[j];
}

// Both arms load the row that is stored to.
// RAN: :[[@LINE+2]]: 3 of 7
KERNEL void longest(int n, double *x, double **c) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      if (x[i] < x[j])
        c[i][j] = c[i - 1][j - 1] + 1;
      else
        c[i][j] = c[i - 1][j] * 0.5 - c[i][j - 1];
}

enum { N = 11 };

// Row `i` of a table starts `first + i * step % wrap` elements into `memory`.
KERNEL static double **table(double *memory, int first, int step, int wrap) {
  double **rows = malloc(N * sizeof *rows);
  for (int i = 0; i < N; i++)
    rows[i] = memory + first + i * step % wrap;
  return rows;
}

KERNEL static void run(int n, int first, int step, int wrap) {
  double *memory = numbers(4 * N * N);
  double **a = table(memory, 0, 3 * N, 999), **b = table(memory, N, 3 * N, 999);
  double **c = table(memory, first, step, wrap);
  product(n, a, b, c);
  scale(n, a, b[0], c);
  longest(n, b[1], c);
  show(memory, 32 * N * N);
}

int main(int argc, char **argv) {
  int n = N + 1 - argc;
  // Between the rows of the operands: rising, falling and shuffled.
  run(n, 2 * N, 3 * N, 999);
  run(n, 3 * N * N - N, -3 * N, 999);
  run(n, 2 * N, 12 * N, 3 * N * N);
  // One element into an operand, into each other, and each of those shuffled.
  run(n, 2 * N + 1, 3 * N, 999);
  run(n, 3 * N * N, N - 1, 999);
  run(n, 2 * N + 1, 12 * N, 3 * N * N);
  run(n, 2 * N, 12 * N, 30 * N);
}
