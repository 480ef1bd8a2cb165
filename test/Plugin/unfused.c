// Nests that are not fused in the end keep their own plans.
//
// RUN: clang-22 -O3 -march=native -fpass-plugin=%scop_plugin -Rpass=scop -Rpass-missed=scop \
// RUN:   -Rpass-analysis=scop -S %s -o %t.s 2>&1 | FileCheck %s --implicit-check-not='left as it was'
// RUN: FileCheck %s --check-prefix=CALLS < %t.s
// CHECK: not fused with the next nest
// CALLS-COUNT-2: {{(call|bl).*}}scan.scop

void scan(int h, int w, float *image) {
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w; x++)
      image[y * w + x] += 0.5F * image[y * w + x - 1];
  for (int x = 0; x < w; x++)
    for (int y = 1; y < h; y++)
      image[y * w + x] += 0.5F * image[(y - 1) * w + x];
}
