// A loop that counts from the start of a shrinking section is blocked like one
// that counts as the subscript does.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}blocked{{.*}}realigned
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

static void scale(int count, double factor, double *x) {
  for (int i = 0; i < count; i++)
    x[i] *= factor;
}

static void add(int count, double factor, const double *x, double *y) {
  for (int i = 0; i < count; i++)
    y[i] += factor * x[i];
}

void kernel(int n, double a[n][n], double *unused, double *idle) {
  for (int k = 0; k < n - 1; k++) {
    scale(n - k - 1, -1 / a[k][k], &a[k][k + 1]);
    for (int j = k + 1; j < n; j++)
      add(n - k - 1, a[j][k], &a[k][k + 1], &a[j][k + 1]);
  }
}
