// All lanes skip the centre alike, so a branch guards the loads of bytes, for
// which AVX2 has no masks.
//
// RUN: sh %S/../Scheduling/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK: remark: loop nest {{.*}}vectorized
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed
//
// RUN: clang-22 -O3 -march=haswell -fpass-plugin=%scop_plugin -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=IR --implicit-check-not=llvm.masked.load
// IR: load <{{[0-9]+}} x i8>

void kernel(int n, const unsigned char *a, unsigned *census, void *c) {
  (void)c;
  int r = n / 100 + 1;
  for (int y = r; y < n - r; y++)
    for (int x = r; x < n - r; x++) {
      unsigned bits = 0;
      for (int u = -r; u <= r; u++)
        for (int v = -r; v <= r; v++)
          if (u != 0 || v != 0)
            bits = bits << 1 | (a[(y + u) * n + x + v] < a[y * n + x]);
      census[y * n + x] = bits;
    }
}
