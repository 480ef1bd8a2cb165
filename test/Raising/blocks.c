// Blocks of one matrix, whose address ranges meet.
// RUN: %import_c
// RUN: %same_bits | FileCheck %s

#include "data.h"

// CHECK: :[[@LINE+2]]: 4 of 10
KERNEL void add(int n, int m, double *a, int lda, double *c, int ldc) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      c[i * ldc + j] += a[(n - 1 - i) * lda + m - 1 - j] / 3;
}

int main(int argc, char **argv) {
  int n = 7 + argc, m = 4 + argc, ld = 11 + argc;
  double *memory = numbers(1000), *a = memory + 400;
  // The first and the last free column, in later and in earlier rows.
  add(n, m, a, ld, a + m, ld);
  add(n, m, a, ld, a + 3 * ld - m, ld);
  add(n, m, a, ld, a - 2 * ld + m, ld);
  add(n, m, a, ld, a - m, ld);
  // One column too far each time.
  add(n, m, a, ld, a + m - 1, ld);
  add(n, m, a, ld, a + 3 * ld - m + 1, ld);
  add(n, m, a, ld, a - 2 * ld + m - 1, ld);
  add(n, m, a, ld, a - m + 1, ld);
  // Rows that drift into each other.
  add(n, m, a, ld, a + m, ld + 1);
  add(n, m, a, -ld, a - 5 * ld + m, ld - 1);
  show(memory, 8000);
}
