// A sum over all earlier results is a triangle, though its subscript slides like
// a window's.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest vectorized, {{.*}}blocked
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, const double *weights, const double *in, double *out) {
  for (int i = 0; i < 4 * n; i++) {
    double sum = 0;
    for (int j = 0; j < i; j++)
      sum += weights[i - j] * out[j];
    out[i] = in[i] - 0.001 * sum;
  }
}
