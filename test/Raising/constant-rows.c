// Constant bounds that fill a constant row leave it a dimension of its own.
// RUN: env SCOP_FLAGS="-mllvm -scop-force" %through_plugin | FileCheck %s --check-prefix=RAN
// RUN: clang-22 -O3 -fpass-plugin=%scop_plugin -mllvm -scop-force -mllvm -scop-print -c %s \
// RUN:   -o %t.o 2>&1 | FileCheck %s

// CHECK-COUNT-2: strides [12800, 320, 8]
// RAN: 10 of 10 run-time tests passed
void kernel(int n, double a[40][40][40], double b[40][40][40], void *unused) {
  for (int i = 1; i < 39; i++)
    for (int j = 1; j < 39; j++)
      for (int k = 1; k < 39; k++)
        b[i][j][k] = a[i - 1][j][k] + a[i][j - 1][k] + a[i][j + 1][k] +
                     a[i][j][k - 1] + a[i][j][k + 1] * n;
}
