// Dimensions, element sizes and unknown subscripts.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise | FileCheck %s
// RUN: %same_bits | FileCheck %s --check-prefix=RAN

#include "data.h"
#include <stdint.h>
#include <string.h>

// CHECK-LABEL: @mirrored(
// CHECK:     scop.require_injective
// CHECK-DAG: A0[i0, -1 + n0 - i1] }"
// CHECK-DAG: A0[i0, i0] }"
// CHECK-DAG: A0[i0, i1] }"
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void mirrored(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = a[i * n + n - 1 - j] * a[i * n + i] * 0.01;
}

// The first column reaches back into the previous row.
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void wrapped(int n, double *a) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += a[(i - 1) * n + j] + a[(i - 1) * n + j + 1] * 0.25 +
                      a[i * n + j - 1] * 0.5;
}

// Clang adds 2^32 - 1 to the subscript, and then shifts it left and back.
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void differences(int n, int m, double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++)
      b[i * m + j] -= (a[i * m + j] - a[i * m + (j - 1)]) / 2;
}

// The same, with a multiplication by 3 * 2^32 for the shift.
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void channels(int n, int m, uint8_t *a, uint8_t *b) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++)
      b[(i * m + j) * 3] = a[(i * m + (j - 1)) * 3];
}

// Clang starts the innermost counter at -r, extended with zeros.
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void window(int n, int r, double *a, double *b) {
  for (int i = r; i < n - r; i++)
    for (int x = -r; x <= r; x++)
      b[i] += a[i * n + (i + x)] * a[i * r + (x + r)];
}

// The second call has rows that overlap.
// CHECK-LABEL: @constantRows(
// CHECK: scop.array "A0" of %{{.*}} strides [160, 8]
// RAN: :[[@LINE+2]]: 1 of 2
KERNEL void constantRows(int n, double *a) {
  for (int i = 1; i < 9; i++)
    for (int j = 1; j < n; j++)
      a[i * 20 + j] += a[i * 20 + j - 21];
}

// CHECK-LABEL: @mixedSizes(
// CHECK: scop.array "A0" {{.*}} : i16
// CHECK: scop.write {{.*}} : i64
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void mixedSizes(long n, char *bytes) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      uint16_t part;
      memcpy(&part, bytes + 2 * (i + j), 2);
      uint64_t whole = part * 0x10001000301ULL;
      memcpy(bytes + 8 * j, &whole, 8);
    }
}

// CHECK-LABEL: @ranges(
// CHECK-NOT: llvm.intr.mem
// CHECK:     scop.write {{.*}} : f64
// CHECK:     } else {
// CHECK:     llvm.intr.memset
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void ranges(int n, double *a, double *b) {
  for (int i = 0; i < n; i++) {
    b[i * n] += a[i];
    memmove(b + i * n + 1, b + i * n, (n - 1) * sizeof *b);
    memset(a, 0x40, i * sizeof *a);
    memcpy(a + n, b + i * n, n * sizeof *a);
  }
}

// CHECK-LABEL: @histogram(
// CHECK: scop.write %{{.*}} at %{{.*}} 0 <= o{{.}} <= 255
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void histogram(int n, uint8_t *image, double *bins) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      bins[image[i * n + j]] += i;
}

// The set-up finds the range of the indices. The second call overlaps.
// CHECK-LABEL: @gathered(
// CHECK: scf.for
// CHECK:   arith.minsi
// CHECK: scop.require_disjoint
// RAN: :[[@LINE+2]]: 1 of 2
KERNEL void gathered(int m, int n, int *rows, double *a, double *b) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] += a[rows[i] * n + j];
}

// A size that a store may change is loaded once, and watched.
struct Image {
  int height, width;
  uint8_t *pixels;
};
// CHECK-LABEL: @described(
// CHECK: scop.region
// CHECK:   llvm.load
// CHECK:   scop.require_disjoint
// RAN: :[[@LINE+2]]: 1 of 2
KERNEL void described(struct Image *image) {
  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++)
      image->pixels[y * image->width + x] /= 2;
}

// Which array and which stride a flag picks is settled before the nest.
// RAN: :[[@LINE+5]]: 2 of 2
KERNEL void picks(int n, int flag, int lda, int ldb, double *a, double *b,
                  double *restrict c) {
  double *from = flag ? a : b;
  int stride = flag ? lda : ldb;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i] += from[j * stride + i];
}

int main(int argc, char **argv) {
  int n = 18 + argc, rows[] = {7, 2, 9, 4};
  double *a = numbers(n * n), *b = numbers(n * n);
  mirrored(n, a);
  wrapped(n, a);
  differences(n, n - 1, a, b);
  channels(n, n - 1, (uint8_t *)a, (uint8_t *)b);
  window(n, argc + 1, a, b);
  constantRows(n, a);
  constantRows(n + 5, a);
  histogram(n, (uint8_t *)a, b);
  gathered(3 + argc, n, rows, a, b);
  gathered(3 + argc, n, rows, a, a);
  show(a, 8 * n * n);
  picks(n - 2, argc, n, n - 1, a, b, a + n * n - n);
  picks(n - 2, argc - 1, n, n - 1, a, b, a + n * n - n);
  ranges(n, a, b);
  mixedSizes(n, (char *)a);
  struct Image image = {n, n, (uint8_t *)b};
  described(&image);
  image = (struct Image){4, 2, (uint8_t *)&image};
  described(&image);
  printf("%d %d\n", image.height, image.width);
  show(a, 8 * n * n);
  show(b, 8 * n * n);
}
