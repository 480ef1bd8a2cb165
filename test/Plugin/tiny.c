// Tiny sizes run a copy of the nest that is neither unrolled nor vectorized,
// unless one of its loops is long whatever the sizes.
//
// RUN: clang-22 %scop_flags -O3 -march=native -fno-discard-value-names -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s

// CHECK-LABEL: define {{.*}} @product(
// CHECK-DAG: .tiny{{.*}}:
// CHECK-DAG: call {{.*}} @product.scop
void product(int n, double (*a)[n], double (*b)[n], double (*c)[n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}

// CHECK-LABEL: define {{.*}} @wide(
// CHECK-NOT: .tiny
// CHECK: call {{.*}} @wide.scop
// CHECK-NOT: .tiny
void wide(int n, double (*a)[n], double (*b)[200], double (*c)[200]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < 200; j++)
        c[i][j] += a[i][k] * b[k][j];
}
