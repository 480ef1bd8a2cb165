// A loop over a whole grid becomes a loop for each of its dimensions.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise --remarks-filter-missed=scop-raise 2> %t.remarks \
// RUN:   | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits | grep flat | FileCheck %s --check-prefix=RAN
// RUN: clang++-22 -O3 -fpass-plugin=%scop_plugin -mllvm -scop-force -I%S/Inputs %s -o %t.plugin
// RUN: %t.plugin | diff - %t.before.out

#include "data.h"
#include <string.h>

// Two negative sizes have a positive product, and are left to the original.
// CHECK-LABEL: @{{.*}}copied
// CHECK:       scop.stmt "{{.*}}S1[i0, i1, i2]
// CHECK-NEXT:  ^bb
// CHECK-NEXT:    scop.read {{.*}}[i1, i2] }"
// RAN: :[[@LINE+2]]: 1 of 3
KERNEL void copied(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        b[i * m + j] = a[(i - 1) * m + j] - a[i * m + j + 1] / 3;
    memcpy(a, b, n * m * sizeof *a);
  }
}

// CHECK-LABEL: @{{.*}}cube
// CHECK:       scop.stmt "{{.*}}S1[i0, i1, i2, i3]
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void cube(int steps, size_t n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (size_t i = 1; i <= n; i++)
      for (size_t j = 1; j <= n; j++)
        for (size_t k = 1; k <= n; k++)
          b[(i * (n + 2) + j) * (n + 2) + k] +=
              a[(k * (n + 2) + j) * (n + 2) + i];
    for (size_t i = 0; i < (n + 2) * (n + 2) * (n + 2); i++)
      a[i] = b[i] / 3 + i;
  }
}

// Pointers and sums go on from row to row.
// RAN: :[[@LINE+3]]: 1 of 1
KERNEL double summed(int steps, long n, long m, double *a) {
  double sum = 0;
  for (int t = 0; t < steps; t++) {
    for (long i = 1; i < n; i++)
      for (long j = 0; j < m; j++)
        a[i * m + j] -= a[(i - 1) * m + j] / 7;
    for (double *p = a; p != a + n * m; p++)
      *p += (sum += *p) / 64;
  }
  return sum;
}

// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void batches(int count, int n, const double *a, double *c) {
  for (int b = 0; b < count; b++) {
    for (int i = n * n - 1; i >= 0; i--)
      c[b * n * n + i] *= 0.3;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[b * n * n + i * n + j] += a[i * n + k] * a[k * n + j];
  }
}

// CHECK-LABEL: @{{.*}}constantRows
// CHECK:       scop.array "A0" {{.*}} strides [160, 8]
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void constantRows(int steps, double (*a)[20], double (*b)[20]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < 17; i++)
      for (int j = 1; j < 19; j++)
        b[i][j] = a[i + 1][j] - a[i][j - 1] / 3;
    memcpy(a, b, 18 * sizeof *a);
  }
}

struct Grid {
  size_t rows, cols;
  double *cells;
};

// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void members(int steps, const Grid &grid, double *next) {
  for (int t = 0; t < steps; t++) {
    for (size_t i = 0; i < grid.rows; i++)
      for (size_t j = 0; j < grid.cols; j++)
        next[i * grid.cols + j] += grid.cells[i * grid.cols + j] * j;
    for (size_t i = 0; i < grid.rows * grid.cols; i++)
      grid.cells[i] -= next[i] / 9;
  }
}

// Nothing ties the count to the rows, so only the sweep is a nest.
// RAN: :[[@LINE+4]]: 3 of 3
// REMARK: :[[@LINE+6]]:{{.*}}runs across the rows of a written array
KERNEL void counted(int steps, int n, int cells, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        b[i * n + j] = a[j * n + i] / 3;
    for (int i = 0; i < cells; i++)
      a[i] += b[i];
  }
}

// One counter stands for three. With two negative sizes, it does not.
// CHECK-LABEL: @{{.*}}divided
// CHECK:       scop.stmt "{{.*}}[i0, i1, i2, i3]
// RAN: :[[@LINE+2]]: 1 of 2
KERNEL void divided(int planes, int n, int m, const double *a, double *c) {
  for (int cell = 0; cell < planes * n * m; cell++) {
    int j = cell % m, i = cell / m % n, plane = cell / m / n;
    for (int k = 0; k < 9; k++)
      c[cell] += a[(plane * 20 + i) * 9 + k] * a[k * 20 + j] / 64;
  }
}

int main(int argc, char **argv) {
  int n = 8 + argc, steps = 2 + argc;
  size_t size = 2000;
  double *a = numbers(size), *b = numbers(size);
  auto showBoth = [&] { show(a, 8 * size), show(b, 8 * size); };
  copied(steps, n, n + 2, a, b);
  showBoth();
  copied(steps, -n, -n - 5, a, b);
  copied(steps, n, 0, a, b);
  showBoth();
  cube(steps, n, a, b);
  showBoth();
  printf("%a\n", summed(steps, n, n + 1, a));
  batches(steps, n, a, b);
  showBoth();
  constantRows(steps, (double (*)[20])a, (double (*)[20])b);
  showBoth();
  members(steps, {size_t(n), size_t(n + 3), a}, b);
  counted(steps, n, n * n, a, b);
  divided(steps, n, n + 2, a + 500, b);
  divided(-steps, n, -n, a + 500, b);
  showBoth();
}
