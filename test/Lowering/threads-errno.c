// A math call that fails on another thread still sets the caller's errno, and OpenMP does not.
//
// RUN: clang-22 -O3 -march=native -fpass-plugin=%scop_plugin -fopenmp -mllvm -scop-parallel \
// RUN:   -Rpass=scop %s -lm -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: env OMP_NUM_THREADS=4 %t | FileCheck %s
// REMARK: loop nest {{.*}}threaded
// CHECK: 0 of 1 without, 64 of 64 with a negative

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { Size = 1024 };
static double in[Size], out[Size];

__attribute__((noinline)) void roots(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += sqrt(x[i] + j);
    y[i] = sum;
  }
}

static int fails(int n) {
  errno = EILSEQ;
  roots(n, in, out);
  if (errno != EILSEQ && errno != EDOM)
    abort();
  return errno == EDOM;
}

int main(int argc, char **argv) {
  (void)argv;
  int without = fails(Size + 1 - argc), with = 0;
#pragma nounroll
  for (int i = 0; i < Size; i += 16) {
    in[i] = -0.5;
    with += fails(Size + 1 - argc);
    in[i] = 0;
  }
  printf("%d of 1 without, %d of 64 with a negative\n", without, with);
}
