// A plan that only saves cache misses asks for an array of half the second cache.
//
// RUN: clang-22 -O3 --target=x86_64-linux-gnu -march=x86-64-v3 -fpass-plugin=%scop_plugin -mllvm -scop-print \
// RUN:   -c %s -o /dev/null 2>&1 | FileCheck %s
// CHECK: scop.require_volume {{.*}} at_least 32768

void transpose(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double old = a[i * n + j];
      a[i * n + j] = a[j * n + i];
      a[j * n + i] = old;
    }
}
