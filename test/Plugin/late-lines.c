// The new code's PHIs get the lines of the source, however large those are.
// RUN: clang-22 %scop_flags -gline-tables-only -S -emit-llvm %s -o - | FileCheck %s
// CHECK: define internal {{.*}} @product.scop(
// CHECK: !DILocation(line: 100000003,

#line 100000000
void product(int n, double (*a)[n], double (*b)[n], double (*c)[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
