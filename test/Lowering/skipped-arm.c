// A costly arm, and without mask registers a store, run only if some lane takes them.
//
// RUN: clang-22 -O3 -march=haswell -fpass-plugin=%scop_plugin -mllvm -scop-force -S -emit-llvm %s -o %t.ll
// RUN: llvm-extract-22 -S --func=divide.scop %t.ll -o - | FileCheck %s --check-prefixes=CHECK,ARM
// RUN: llvm-extract-22 -S --func=store.scop %t.ll -o - | FileCheck %s --check-prefixes=CHECK,STORE
// CHECK: fcmp {{.*}}<4 x double>
// CHECK: bitcast <4 x i1> {{.*}} to i4
// CHECK: br i1
// ARM: fdiv <4 x double>
// STORE: @llvm.masked.store

void divide(int n, const double *x, const double *weight, double *sum) {
  for (int i = 0; i < n; i++) {
    double total = 0;
    for (int j = 0; j < n; j++)
      if (x[i] < x[j])
        total += weight[j] / (x[j] - x[i]);
    sum[i] = total;
  }
}

void store(int n, const double *x, double *y) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (x[i * n + j] < 0)
        y[i * n + j] = x[i * n + j];
}
