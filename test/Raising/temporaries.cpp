// Memory that each iteration allocates becomes a buffer.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise --remarks-filter-missed=scop-raise 2> %t.remarks \
// RUN:   | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits | grep temporaries | FileCheck %s --check-prefix=RAN
// RUN: clang++-22 -w -O3 -fpass-plugin=%scop_plugin -mllvm -scop-force -Rpass=scop \
// RUN:   -I%S/Inputs %s -o %t.plugin 2>&1 | FileCheck %s --check-prefix=PLUGIN
// RUN: %t.plugin | diff - %t.before.out

#include "data.h"
#include <vector>

#define MULTIPLY_ROW                                                           \
  for (int k = 0; k < n; k++)                                                  \
    for (int j = 0; j < n; j++)                                                \
      row[j] += a[i * n + k] * b[k * n + j];                                   \
  for (int j = 0; j < n; j++)                                                  \
    a[i * n + j] = row[j] / 64;

// CHECK-LABEL: @{{.*}}onStack
// CHECK:       scop.buffer "{{.*}}" rank 1 : f64
// CHECK-NOT:   llvm.alloca
// CHECK:       } else {
// CHECK:       llvm.alloca
// RAN: :[[@LINE+3]]: 1 of 2
// PLUGIN: :[[@LINE+2]]:{{.*}}expanded
KERNEL void onStack(int n, double *a, double *b) {
  for (int i = 0; i < n; i++) {
    double row[n];
    for (int j = 0; j < n; j++)
      row[j] = j;
    MULTIPLY_ROW
  }
}

// RAN: :[[@LINE+3]]: 1 of 1
// PLUGIN: :[[@LINE+2]]:{{.*}}expanded
KERNEL bool onHeap(int n, double *a, double *b) {
  for (int i = 0; i < n; i++) {
    double *row = (double *)calloc(n, sizeof *row);
    if (!row)
      return false;
    MULTIPLY_ROW
    free(row);
  }
  return true;
}

// RAN: :[[@LINE+3]]: 1 of 1
// PLUGIN: :[[@LINE+2]]:{{.*}}expanded
KERNEL void inVector(int n, double *a, double *b) {
  for (int i = 0; i < n; i++) {
    std::vector<double> row(n);
    MULTIPLY_ROW
  }
}

// REMARK: :[[@LINE+3]]:{{.*}}needs an address
KERNEL void escapes(int n, double *a, double **rows) {
  for (int i = 0; i < n; i++) {
    rows[i] = (double *)malloc(n * sizeof *a);
    for (int j = 0; j < n; j++)
      rows[i][j] = a[j * n + i];
  }
}

// REMARK: :[[@LINE+6]]:{{.*}}released that the iteration has not allocated
KERNEL double *replaces(int n, double *old) {
  for (int i = 0; i < n; i++) {
    double *next = (double *)malloc(n * sizeof *old);
    for (int j = 0; j < n; j++)
      next[j] = old[n - 1 - j] + i;
    free(old);
    old = next;
  }
  return old;
}

int main(int argc, char **argv) {
  int n = 12 + argc;
  double *a = numbers(n * n), *b = numbers(n * n), *rows[13];
  onStack(n, a, b);
  onStack(n, a, a);
  show(a, 8 * n * n);
  printf("%d\n", onHeap(n, b, numbers(n * n)));
  show(b, 8 * n * n);
  inVector(n, b, numbers(n * n));
  escapes(n, b, rows);
  show(replaces(n, rows[3]), 8 * n);
  show(rows[4], 8 * n);
}
