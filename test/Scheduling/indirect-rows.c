// Rows chosen by data are still read in vectors, after a test that the lanes are adjacent. The
// narrow column wraps in the middle of some vectors, which must then be read lane by lane.
//
// RUN: env SCOP_FLAGS='-mllvm -scop-force' sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native \
// RUN:   | FileCheck %s
// CHECK: remark: loop nest {{.*}}vectorized
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

void kernel(int n, const unsigned char *restrict rows, const double *restrict b,
            double *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int e = 0; e < n / 8; e++) {
        unsigned char row = rows[i * n + e];
        sum += b[row * 256 + (unsigned char)(row + j)];
      }
      c[i * n + j] = sum;
    }
}
