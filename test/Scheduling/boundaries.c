// Time tiles take boundaries and sources at the place that they write, and
// lines that are long enough.
//
// DEFINE: %{compare} = env SCOP_FLAGS='-mllvm -scop-l2-bytes=524288' \
// DEFINE:   sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native
// RUN: %{compare} | FileCheck %s
// RUN: %{compare} -DLINE | FileCheck %s
// CHECK: remark: loop nest {{.*}}time-tiled
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

#ifdef LINE
void kernel(int n, double *a, double *b, const double *source) {
  int length = n * n, steps = n / 3;
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < length - 1; i++)
      b[i] = 0.3 * (a[i - 1] + a[i] + a[i + 1]);
    b[0] = source[t];
    b[length - 1] = b[length - 2];
    for (int i = 1; i < length - 1; i++)
      a[i] = 0.5 * (b[i - 1] + b[i + 1]);
  }
}
#else
void kernel(int n, double a[n][n], double b[n][n], const double *source) {
  for (int t = 0; t < n / 8; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.3 * (a[i - 1][j] + a[i + 1][j] + a[i][j + 1]);
    b[n / 2][n / 3] += source[t];
    for (int j = 0; j < n; j++)
      b[n - 1][j] = b[n - 2][j];
    for (int i = 0; i < n; i++)
      b[i][0] = b[i][1];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.5 * (b[i + 1][j] + b[i][j - 1]);
  }
}
#endif
