// Subscripts that leave their row, or that depend on data.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise | FileCheck %s
// RUN: %same_bits | FileCheck %s --check-prefix=RAN

#include "data.h"

// Column -1 is the last one of the row before. LLVM has two versions of the
// inner loop, of which the model takes the one for arrays that do not overlap.
// CHECK-LABEL: @previousRow(
// CHECK: scop.read {{.*}}S0[i0] -> A1[-1 + i0, -1 + n0]
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void previousRow(int n, int m, double *a, double *b) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++) {
      b[j] += 1;
      a[i * m + j] += a[i * m + j - 1] * b[j];
    }
}

// CHECK-LABEL: @previousPlane(
// CHECK: S0[i0, i1 = 0, i2] -> A0[-1 + i0, -1 + n0, i2]
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void previousPlane(int n, int m, double (*a)[n][m]) {
  for (int i = 1; i < 4; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < m; k++)
        a[i][j][k] += a[i][j - 1][k] * 0.25 + a[i][j][k - 2];
}

// A leading dimension that bounds no loop is taken to leave room for a margin.
// RAN: :[[@LINE+2]]: 1 of 2
KERNEL void margin(int n, int m, int stride, double *a) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * stride + j] += a[i * stride + j - 2];
}

// Constant rows that are overrun become one.
// CHECK-LABEL: @nextRow(
// CHECK: scop.read {{.*}} -> A0[3 + 20i0 + i1] }"
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void nextRow(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 20; j++)
      a[i * 20 + j] += a[i * 20 + j + 3];
}

// Only the column is unknown, and the test keeps it from being negative.
// CHECK-LABEL: @knapsack(
// CHECK: scop.read %A0 at {{.*}}{ S{{.}}[i0, i1] -> A0[-1 + i0, o1] : o1 >= 0 and {{[^;]*}} }"
// RAN: :[[@LINE+2]]: 1 of 2
KERNEL void knapsack(int n, int room, int *weights, double (*best)[room]) {
  for (int i = 1; i < n; i++)
    for (int w = 0; w < room; w++) {
      double value = best[i - 1][w];
      if (weights[i] <= w && best[i - 1][w - weights[i]] + i > value)
        value = best[i - 1][w - weights[i]] + i;
      best[i][w] = value;
    }
}

// CHECK-LABEL: @harmonics(
// CHECK: scop.read %{{.*}} at {{.*}}[o0] : 0 <= o0 < n0 }"
// RAN: :[[@LINE+2]]: 1 of 2
KERNEL void harmonics(int n, double *wave, double *c) {
  for (int k = 0; k < n; k++)
    for (int t = 0; t < n; t++)
      c[k] += wave[k * t % n];
}

// The second call writes the last element of the triangle.
// CHECK-LABEL: @packed(
// CHECK: scop.read %{{.*}} at {{.*}}[o0] : 0 <= o0 <= n{{.}} }"
// RAN: :[[@LINE+2]]: 2 of 3
KERNEL void packed(int n, double *triangle, double *x, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      c[i] += triangle[i * (i + 1) / 2 + j] * x[j] / 99;
}

int main(int argc, char **argv) {
  int n = 12 + argc, weights[13] = {0, 3, 1, 20, 0, 7, 2, 2, 5, 1, 9, 4, 6};
  double *a = numbers(4 * n * n), *b = numbers(n);
  previousRow(n, n - 2, a, b);
  previousPlane(n, n - 1, (void *)a);
  margin(n, n, n + 2, a);
  margin(n, n, n, a);
  nextRow(n, a);
  knapsack(n, n + 4, weights, (void *)a);
  weights[5] = -2;
  knapsack(n, n + 4, weights, (void *)a);
  harmonics(n, a, b);
  harmonics(n, a, a + n - 1);
  packed(n, a, b, a + n * (n + 1) / 2);
  packed(n, a, b, a + n * (n + 1) / 2 - 1);
  packed(n, a + n, b, a);
  show(a, 32 * n * n);
  show(b, 8 * n);
}
