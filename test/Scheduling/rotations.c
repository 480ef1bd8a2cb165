// What one rotation writes, the next one gets in a register.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed
//
// RUN: clang-22 -O3 -march=haswell -fpass-plugin=%scop_plugin -mllvm -scop-print -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MODEL
// MODEL: scop.scalar "carried" phi

void kernel(int n, const double *cosine, const double *sine, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j + 1 < n; j++) {
      double x = a[i * n + j], y = a[i * n + j + 1];
      a[i * n + j] = cosine[j] * x + sine[j] * y;
      a[i * n + j + 1] = 0.5 * (cosine[j] * y - sine[j] * x);
    }
}
