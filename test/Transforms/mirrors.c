// A conditional update in memory, which LLVM shadows with a phi, reads the element again.
//
// RUN: clang-22 -O2 -fno-vectorize -fno-unroll-loops -S -emit-llvm %s -o - \
// RUN:   | mlir-translate-22 --import-llvm \
// RUN:   | scop-opt --scop-raise --scop-simplify --scop-forward | FileCheck %s

// CHECK-LABEL: @mirrored
// CHECK-NOT: scop.scalar
// CHECK: scop.read {{.*}} was
void mirrored(int n, const float *restrict a, float *restrict least) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      if (a[i * n + k] < least[i])
        least[i] = a[i * n + k];
}

// The first value is a constant, which an earlier statement has stored.
// CHECK-LABEL: @started
// CHECK-NOT: scop.scalar
// CHECK: scop.read {{.*}} was
void started(int n, const int *restrict a, int *restrict longest) {
  for (int i = 0; i < n; i++) {
    longest[i] = 1;
    for (int j = 0; j < i; j++)
      if (a[j] < a[i] && longest[j] + 1 > longest[i])
        longest[i] = longest[j] + 1;
  }
}

// That statement has stored another.
// CHECK-LABEL: @misled
// CHECK: scop.scalar
void misled(int n, const int *restrict a, int *restrict longest) {
  for (int i = 0; i < n; i++) {
    longest[i] = 0;
    int best = 1;
    for (int j = 0; j < i; j++)
      if (a[j] < a[i] && longest[j] + 1 > best)
        longest[i] = best = longest[j] + 1;
  }
}

// The store is of another value than the one that goes on.
// CHECK-LABEL: @apart
// CHECK: scop.scalar
void apart(int n, const float *restrict a, float *restrict least) {
  for (int i = 0; i < n; i++) {
    float best = least[i];
    for (int k = 0; k < n; k++)
      if (a[i * n + k] < best) {
        best = a[i * n + k];
        least[i] = best + 1;
      }
  }
}
