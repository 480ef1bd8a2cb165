// RUN: clang-22 %scop_flags -O2 -march=native -mllvm -scop-report -gline-tables-only \
// RUN:   -Rpass-missed=scop %s -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %t 2>&1 | FileCheck %s

// The size threshold counts whichever version of the work a flag selects.
// CHECK: profit.c:[[@LINE+3]]: 2 of 2 run-time tests passed
__attribute__((noinline)) void product(int n, int adds, double (*a)[n],
                                       double (*b)[n], double (*c)[n]) {
  for (int i = 0; i < n; i++)
    if (adds)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[i][j] += a[i][k] * b[k][j];
    else
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[i][j] -= a[k][i] / b[k][j];
}

// Jamming the outer loop would not interleave the innermost ones.
// REMARK: profit.c:[[@LINE+2]]:{{.*}} an inner loop runs or ends depending on data
void solve(int n, double (*restrict a)[n], double (*restrict b)[n]) {
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++)
      if (b[j][k] != 0) {
        b[j][k] /= a[k][k];
        for (int i = k + 1; i < n; i++)
          b[j][i] -= b[j][k] * a[k][i];
      }
}

static double a[64][64], b[64][64], c[64][64];

int main(int argc, char **argv) {
  product(63 + argc, argc, a, b, c);
  product(63 + argc, argc - 1, a, b, c);
}
