// The thresholds come from the interior, so that a small radius passes them.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}vectorized
// CHECK: {{[4-9]}} of 9 run-time tests passed

static int clamp(int x, int n) {
  x = x < 0 ? 0 : x;
  return x < n - 1 ? x : n - 1;
}

void kernel(int n, const double *a, const double *b, double *c) {
  int r = n / 32 + 1;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      double sum = 0;
      for (int u = -r; u <= r; u++)
        for (int v = -r; v <= r; v++)
          sum += a[clamp(y + u, n) * n + clamp(x + v, n)] *
                 b[(u + r) * (2 * r + 1) + v + r];
      c[y * n + x] = sum;
    }
}
