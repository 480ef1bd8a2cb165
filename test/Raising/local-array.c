// An array that is declared in the nest must not share its stack slot with another.
// RUN: %through_plugin -march=native | FileCheck %s
// RUN: clang-22 -O3 -march=native -fpass-plugin=%scop_plugin -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=MARKERS
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise | FileCheck %s --check-prefix=MARKERS

// MARKERS-NOT: {{lifetime.(start|end)}}
// MARKERS:     {{scop.region|kernel.scop}}
// MARKERS-NOT: {{call .*lifetime|intr.lifetime}}

// CHECK: local-array.c:[[@LINE+3]]:3: remark: loop nest {{.*}}expanded
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed
void kernel(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++) {
    double row[256];
    for (int j = 0; j < n; j++) {
      row[j] = 0;
      for (int k = 0; k < n; k++)
        row[j] += a[i * n + k] * b[k * n + j];
    }
    for (int j = 0; j < n; j++)
      c[i * n + j] += row[j];
  }
}
