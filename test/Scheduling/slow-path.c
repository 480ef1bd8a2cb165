// Complex products are vectorized, and still recover infinities as C requires.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}vectorized
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

#include <complex.h>
#include <math.h>

void kernel(int n, double complex *a, const double complex *b,
            double complex *c) {
  n /= 2;
  a[n + 3] = __builtin_complex((double)INFINITY, (double)NAN);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double complex sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] =
          __builtin_complex(fmin(creal(sum), 1e300),
                            fmin(cimag(sum), 1e200) + !isinf(cimag(sum)));
    }
}
