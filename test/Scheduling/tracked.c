// The best score of a table no longer keeps its cells in their order.
//
// RUN: env SCOP_FLAGS='-mllvm -scop-force' \
// RUN:   sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest skewed, {{.*}}detached
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

#define MAX(a, b) ((a) > (b) ? (a) : (b))

void kernel(int n, const unsigned *a, int *b, int *h) {
  int best = 0;
  for (int i = 0; i <= n; i++)
    h[i] = h[i * (n + 1)] = 0;
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++) {
      int score = h[(i - 1) * (n + 1) + j - 1] + ((a[i] ^ b[j]) & 4 ? 2 : -1);
      score = MAX(score, h[(i - 1) * (n + 1) + j] - 1);
      score = MAX(score, h[i * (n + 1) + j - 1] - 1);
      h[i * (n + 1) + j] = score = MAX(score, 0);
      best = MAX(score, best);
    }
  b[0] = best;
}
