// An edge of one lane stores one byte, though its value was computed in four.
//
// RUN: clang-22 -O3 -march=native -fpass-plugin=%scop_plugin -mllvm -scop-force \
// RUN:   -Rpass=scop %s -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %t | FileCheck %s
// REMARK: loop nest vectorized
// CHECK: 79 7 7 7

#include <stdio.h>

static unsigned in[9][33];
static unsigned char out[36];

__attribute__((noinline)) void fold(int n, unsigned (*a)[33],
                                    unsigned char *b) {
  for (int j = 0; j < 33; j++) {
    unsigned sum = 0;
    for (int i = 0; i < n; i++)
      sum = sum * 3 + a[i][j];
    b[j] = sum;
  }
}

int main(int argc, char **argv) {
  (void)argv;
  in[7][32] = 0x01010101;
  in[8][32] = 76;
  out[33] = out[34] = out[35] = 7;
  fold(8 + argc, in, out);
  printf("%d %d %d %d\n", out[32], out[33], out[34], out[35]);
}
