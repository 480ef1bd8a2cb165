// Domains, schedules and scalars.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise | FileCheck %s
// RUN: %same_bits | FileCheck %s --check-prefix=RAN

#include "data.h"

// CHECK-LABEL: @product(
// CHECK:      scop.assume "{{.*}} > 0 and {{.*}} > 0 and {{.*}} > 0 }"
// CHECK:      %[[SUM:.*]] = scop.scalar "s0" phi : f64
// CHECK-NOT:  scop.scalar
// CHECK:      scop.stmt "{{.*}}S1[i0, i1, i2]
// CHECK:        scop.read %[[SUM]]
// CHECK:        scop.read {{.*}}[i0, i2] }"
// CHECK:        scop.read {{.*}}[i2, i1] }"
// CHECK:        scop.write %{{.*}}, %[[SUM]]
// CHECK:      } else {
// CHECK:        llvm.cond_br
// RAN: :[[@LINE+2]]: 1 of 3
KERNEL void product(int m, int n, int k, double *a, double *b, double *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int p = 0; p < k; p++)
        sum += a[i * k + p] * b[p * n + j];
      c[i * n + j] = sum;
    }
}

// A dimension is the source's counter, and time runs against it if that falls.
// CHECK-LABEL: @downwards(
// CHECK:      scop.stmt "{{.*}}S0[i0, i1] : {{.*}}i0 <= i1 < n
// CHECK:        scop.write {{.*}}[i0, i1] }"
// CHECK:      "{ S0[i0, i1] -> [-i0, i1] }"
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void downwards(long n, double *a) {
  for (long i = n - 2; i >= 0; i--)
    for (long j = i; j < n; j++)
      a[i * n + j] += a[(i + 1) * n + j];
}

// CHECK-LABEL: @tiled(
// CHECK:      scop.stmt "{{.*}}S0[i0, i1, i2]
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void tiled(int n, double *a, double *b) {
  for (int start = 0; start < n; start += 8)
    for (unsigned i = 0; i != n; i++)
      for (int j = start; j < (start + 8 < n ? start + 8 : n); j++)
        a[i * n + j] += b[j * n + i];
}

// Pointers that walk through inner loops are no scalars.
// CHECK-LABEL: @walking(
// CHECK-NOT:  scop.scalar {{.*}} !llvm.ptr
// CHECK:        scop.write {{.*}}[i0, i1] }"
// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void walking(int m, int n, double *in, double *out) {
  while (m-- > 0)
    for (double *end = in + n; in != end; in++)
      *out++ = *in * m;
}

// A flag is a parameter, not an assumption, even where LLVM unswitches on it.
// RAN: :[[@LINE+2]]: 2 of 2
KERNEL void flagged(int n, int flag, double *a, double *b) {
  for (int i = 0; i < n; i++) {
    b[i] *= 3;
    if (flag)
      for (int j = 0; j < n; j++)
        a[i * n + j] += b[i];
  }
}

// CHECK-LABEL: @searching(
// CHECK:      scop.region -> f64
// CHECK:      scop.stmt "{{.*}}[i0, i1]
// CHECK:        scf.while
// CHECK:          scop.read %{{.*}} at %
// CHECK:        scf.if
// CHECK:          scop.write
// RAN: :[[@LINE+3]]: 1 of 1
KERNEL double searching(int n, double *a, double *b) {
  double total = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int k = 0;
      while (k < n && b[k] < a[i * n + j])
        k++;
      if (k > 1)
        a[i * n + j] = k;
      total += k;
    }
  return total;
}

// RAN: :[[@LINE+3]]: 1 of 1
KERNEL double swapping(int n, double *a) {
  double x = 1, y = 2;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double old = x;
      x = y;
      switch ((i + j) % 4) {
      case 0:
        a[j] = old;
      case 3:
        y = old * 0.5 + a[i];
        break;
      default:
        y = old - a[j];
      }
    }
  return x - y;
}

int main(int argc, char **argv) {
  int n = 18 + argc;
  double *a = numbers(n * n), *b = numbers(n * n), *c = numbers(n * n);
  product(n, n - 1, n - 2, a, b, c);
  product(n, n - 1, n - 2, a, c, c);
  product(2, 3, argc - 1, a, b, c);
  downwards(n, a);
  tiled(n, a, b);
  walking(n - 3, n, a, b);
  flagged(n, argc, a, b);
  flagged(n, argc - 1, a, b);
  printf("%a\n", searching(n, a, b));
  printf("%a\n", swapping(n, a));
  show(a, 8 * n * n);
  show(b, 8 * n * n);
  show(c, 8 * n * n);
}
