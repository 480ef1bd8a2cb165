// Nests that cannot gain are left alone, with the reason.
//
// RUN: clang-22 -O3 -march=native -fpass-plugin=%scop_plugin -Rpass=scop -Rpass-missed=scop \
// RUN:   -fno-unroll-loops -c %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=remark:

void stream(int n, float *restrict a, const float *restrict b) {
  // CHECK: :[[@LINE+1]]:3: remark: no legal order is expected to beat the loops as written
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[i * n + j];
}

void small(float a[9][9], const float b[9][9]) {
  // CHECK: :[[@LINE+1]]:3: remark: the nest is too small to gain from a rewrite
  for (int i = 0; i < 9; i++)
    for (int j = 0; j < 9; j++)
      a[j][i] += b[j][i];
}
