// The original loops stay in sight of the tests above them. This one is only
// unrolled if LLVM knows that `m` is positive.
//
// RUN: clang-22 %scop_flags --target=x86_64-linux-gnu -Rpass='scop|loop-unroll' -c %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s

// CHECK: guards.c:[[@LINE+3]]:{{.*}}loop nest vectorized
// CHECK: guards.c:[[@LINE+4]]:{{.*}}unrolled loop
void horner(int n, int m, double *x, double *factors, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = m - 1; j >= 0; j--)
      sum = sum * x[i] + factors[j];
    y[i] = sum;
  }
}
