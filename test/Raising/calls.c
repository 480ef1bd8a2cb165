// Math calls may change places only if they all set errno to one value.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise | FileCheck %s
// RUN: scop-opt %t.mlir --scop-raise=min-depth=1 | FileCheck %s --check-prefix=SHALLOW

#include <math.h>

// CHECK-LABEL: @agree(
// CHECK: scop.stmt
// CHECK:   @sqrt({{.*}}scop.unordered
// CHECK:   @acos({{.*}}scop.unordered
void agree(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = acos(sqrt(a[i * n + j]));
}

// CHECK-LABEL: @differ(
// CHECK:     scop.stmt
// CHECK-NOT: scop.unordered
// CHECK:     } schedule {
void differ(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = exp(sqrt(a[i * n + j]));
}

// The loops inside one that cannot be modelled are tried in turn.
// CHECK-LABEL: @inner(
// CHECK:     llvm.call {{.*}}@progress
// CHECK:     scop.region
void progress(void);
void inner(int n, double *a) {
  for (int t = 0; t < n; t++) {
    progress();
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i * n + j] += t;
  }
}

// CHECK-LABEL: @single(
// CHECK-NOT: scop.region
// SHALLOW-LABEL: @single(
// SHALLOW: scop.region
void single(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] += 1;
}
