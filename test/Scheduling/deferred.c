// Steps that overwrite their pivot's row and column are made in blocks, from copies of those.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=x86-64 | FileCheck %s
// CHECK-COUNT-3: remark: loop nest {{.*}}deferred
// CHECK-COUNT-3: {{[1-9]}} of {{[0-9]+}} run-time tests passed

// The pivot's row and column change halfway through each step.
__attribute__((noinline)) static void relax(int n, double d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i][j] = d[i][j] * 0.5 + 0.001 * d[i][k] - 0.002 * d[k][j];
}

__attribute__((noinline)) static void invert(int n, double *a) {
  for (int k = 0; k < n; k++) {
    double scale = 1 / a[k * n + k];
    a[k * n + k] = 1;
    for (int j = 0; j < n; j++)
      a[k * n + j] *= scale;
    for (int i = 0; i < n; i++) {
      if (i == k)
        continue;
      double factor = a[i * n + k];
      a[i * n + k] = 0;
      for (int j = 0; j < n; j++)
        a[i * n + j] -= factor * a[k * n + j];
    }
  }
}

// Most reads are behind tests, but the nest touches their elements anyway.
__attribute__((noinline)) static void findPaths(int n, unsigned d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][k] != 0 && d[k][j] != 0 && d[i][k] + d[k][j] < d[i][j])
          d[i][j] = d[i][k] + d[k][j];
}

void kernel(int n, void *a, void *b, void *c) {
  relax(n, a);
  invert(n, b);
  findPaths(n, c);
}
