// Subscripts that wrap around, or that alternate between two rows.
// RUN: env SCOP_FLAGS="-gline-tables-only -mllvm -scop-force" %through_plugin -march=native \
// RUN:   | FileCheck %s

#define KERNEL __attribute__((noinline))

// A period below 3 is left to the original.
// CHECK-DAG: periodic.c:[[@LINE+2]]: 7 of 9 run-time tests passed
KERNEL void torus(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] += a[(i + 1) % n * n + j] + a[(i - 1 + n) % n * n + j] +
                      a[i * n + (j + 2) % n] - a[i * n + (j - 1 + n) % n];
}

// So is an index that is more than a period away.
// CHECK-DAG: periodic.c:[[@LINE+2]]: 7 of 18 run-time tests passed
KERNEL void rotate(int n, int shift, const double *a, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] += a[i * n + (j + shift) % n];
}

// CHECK-DAG: periodic.c:[[@LINE+2]]: 8 of 8 run-time tests passed
KERNEL void twoRows(int n, const double *a, double *c) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      c[(i & 1) * n + j] = c[((i - 1) & 1) * n + j - 1] * 0.5 + a[i] * a[j];
}

// CHECK-DAG: periodic.c:[[@LINE+2]]: {{[5-9]}} of {{[5-9]}} run-time tests passed
KERNEL void redBlack(int n, const double *a, double *c) {
  for (int colour = 0; colour < n; colour++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2)
        c[i * n + j] = c[i * n + j - 1] + c[i * n + j + 1] - c[(i - 1) * n + j] * a[i * n + j];
}

void kernel(int n, double *a, double *b, double *c) {
  torus(n, a, c);
  rotate(n, n - 1, a, c);
  rotate(n, 2 * n + 1, a, c);
  twoRows(n, a, b);
  redBlack(n, a, c);
}
