// A time loop that swaps its two grids is tiled too.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}time-tiled
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, double *now, double *next, double **last) {
  double *first = now;
  for (int t = 0; t < n / 8; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i * n + j] = 0.3 * (now[(i - 1) * n + j] + now[(i + 1) * n + j] +
                                 now[i * n + j + 1]);
    double *old = now;
    now = next;
    next = old;
  }
  *(long *)last = now == first;
}
