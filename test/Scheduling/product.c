// A scaled product with no free element for its sum gets a packed register tile.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=x86-64 | FileCheck %s
// CHECK: remark: loop nest {{.*}}vectorized, jammed{{.*}}packed
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[j * n + k];
      c[i * n + j] = 1.5 * sum + 0.3 * c[i * n + j];
    }
}
