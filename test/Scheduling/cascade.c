// Stages that filter one line in place get a table. Jammed as scalars, they
// would be slower than the original.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}transposed, tabulated
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, double *line, const double *poles, void *c) {
  (void)c;
  for (int stage = 0; stage < 2 * n; stage++) {
    double state = 0, pole = poles[stage] / (n + 2);
    for (int j = 0; j < 9 * n; j++)
      line[j] = state = (state * pole + line[j]) * 0.75;
  }
}
