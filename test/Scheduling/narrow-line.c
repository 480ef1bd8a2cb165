// With any width of vectors, a stencil on a line keeps them: its steps in time
// are not jammed into scalar code.
//
// RUN: clang-22 -O3 --target=x86_64-linux-gnu -march=x86-64-v3 -fpass-plugin=%scop_plugin -Rpass=scop -c %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s
// CHECK: remark: loop nest time-tiled;

void kernel(int n, int steps, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = 0.3 * (a[i - 1] + a[i] + a[i + 1]);
    for (int i = 1; i < n - 1; i++)
      a[i] = 0.3 * (b[i - 1] + b[i] + b[i + 1]);
  }
}
