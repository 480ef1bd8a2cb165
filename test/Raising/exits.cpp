// Nests with several ways out, some of which report errors.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise --remarks-filter-missed=scop-raise 2> %t.remarks \
// RUN:   | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits | grep exits | FileCheck %s --check-prefix=RAN
// RUN: clang++-22 -O3 -fpass-plugin=%scop_plugin -mllvm -scop-force -mllvm -scop-report \
// RUN:   -gline-tables-only -I%S/Inputs %s -o %t.plugin
// RUN: %t.plugin 2> %t.report | diff - %t.before.out
// RUN: sort -t: -k3n %t.report | grep exits | FileCheck %s --check-prefix=RAN

#include "data.h"
#include <cassert>
#include <vector>

using Vector = std::vector<double>;

// Where a subscript would be out of range, the original runs and throws.
// CHECK-LABEL: @{{.*}}checked
// CHECK:       scop.require_range
// CHECK:       scop.stmt "{{.*}}[i0, i1, i2]
// CHECK:       } else {
// CHECK:       llvm.switch
// RAN: :[[@LINE+2]]: 1 of 3
KERNEL void checked(int n, const Vector &a, const Vector &b, Vector &c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c.at(i * n + j) += a.at(i * n + k) * b.at(k * n + j);
}

struct Matrix {
  size_t rows, cols;
  double *values;

  double &operator()(size_t i, size_t j) const {
    assert(i < rows && j < cols);
    return values[i * cols + j];
  }
  double &at(size_t i, size_t j) const {
    if (i >= rows || j >= cols)
      throw int(i * 100 + j);
    return values[i * cols + j];
  }
};

// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void asserted(const Matrix &a, const Matrix &b, const Matrix &c) {
  for (size_t i = 0; i < a.rows; i++)
    for (size_t j = 0; j < b.cols; j++)
      for (size_t k = 0; k < a.cols; k++)
        c(i, j) += a(i, k) * b(k, j);
}

// RAN: :[[@LINE+2]]: 1 of 3
KERNEL void transpose(const Matrix &a, const Matrix &c) {
  for (size_t i = 0; i < c.rows; i++)
    for (size_t j = 0; j < c.cols; j++)
      c.at(i, j) = a.at(j, i);
}

// Each exit has its own values.
// CHECK-LABEL: @{{.*}}stopsAt
// CHECK:       scop.region
// CHECK:       llvm.switch
// RAN: :[[@LINE+3]]: 3 of 3
KERNEL double stopsAt(long n, long last, double *a) {
  double total = 0;
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++)
      total += a[i * n + j];
    if (i == last) {
      printf("stopped at %ld\n", i);
      return -total;
    }
    for (long j = 0; j < n; j++)
      a[i * n + j] /= total;
  }
  puts("finished");
  return total;
}

// LLVM steps the outer counter in each arm of the inner loop's guard.
// RAN: :[[@LINE+3]]: 1 of 1
KERNEL double stopsEarly(int n, int m, int stride, int last, double *a) {
  double sum = 0;
  for (int i = 0; i < m; i++) {
    if (i >= last)
      return sum + i;
    for (int j = i; j < n; j++) {
      if (j > 1 && a[i * stride + i + 1] != 0)
        sum = a[j * stride + i];
      a[j * stride + j] += (i + 1) * 0.01;
    }
  }
  return sum;
}

// A search stays in a statement, and what it finds leaves by either exit.
// CHECK-LABEL: @{{.*}}firstAbove
// CHECK:       scop.stmt "{{.*}}[i0, i1]
// CHECK:         scf.while
// CHECK:       } else {
// CHECK:       llvm.switch
// RAN: :[[@LINE+4]]: 3 of 3
KERNEL long firstAbove(long n, long last, double limit, const double *a,
                       double *b) {
  long found = -1;
  for (long i = 0; i < n; i++) {
    if (i == last) {
      printf("stopped with %ld\n", found);
      return -found;
    }
    for (long j = 0; j < n; j++) {
      for (long k = 0; k < n; k++)
        if (a[i * n + k] + a[k * n + j] > limit) {
          found = k + i;
          break;
        }
      b[i * n + j] += found;
    }
  }
  puts("searched");
  return found;
}

// Each step decides whether there is another, so the sweep alone is a region.
// REMARK: :[[@LINE+3]]:{{.*}}may end early depending on data
// RAN: :[[@LINE+4]]: 5 of 5
KERNEL int converge(int n, int steps, double *a) {
  for (int t = 0; t < steps; t++) {
    double largest = 0;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if ((a[j * n + i] /= 3) > largest)
          largest = a[j * n + i];
    if (largest < 0.1)
      return t;
  }
  return -1;
}

// REMARK: :[[@LINE+5]]:{{.*}}a check on data may throw or end the program
KERNEL void positive(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[j * n + i] += 1;
      assert(a[i * n + j] > 0);
    }
}

template <typename Work>
KERNEL void attempt(Work work) {
  try {
    work();
  } catch (int where) {
    printf("threw %d\n", where);
  } catch (...) {
    puts("threw");
  }
}

int main(int argc, char **argv) {
  size_t n = 12 + argc;
  double *x = numbers(n * n), *y = numbers(n * n);
  Vector a(x, x + n * n), c(n * n), shorter(x, x + n * n - 1);
  checked(n, a, a, c);
  attempt([&] { checked(n, a, shorter, c); });
  attempt([&] { checked(n, a, a, shorter); });
  show(c.data(), 8 * n * n);
  show(shorter.data(), 8 * n * n - 8);

  asserted({n, n - 2, x}, {n, n - 1, a.data()}, {n, n, y});
  transpose({n, n - 1, x}, {n - 1, n, y});
  attempt([&] { transpose({n, n - 2, a.data()}, {n - 1, n, y}); });
  attempt([&] { transpose({n - 1, n, c.data()}, {n - 1, n, y}); });
  show(y, 8 * n * n);

  printf("%a\n", stopsAt(n, 4, x));
  printf("%a\n", stopsAt(n, n - 1, x));
  printf("%a\n", stopsAt(n, n, x));
  printf("%a\n", stopsEarly(n - 2, n - 1, n, n - 4, x));
  printf("%ld\n", firstAbove(n, 5, 14, a.data(), y));
  printf("%ld\n", firstAbove(n, n, 14, a.data(), y));
  printf("%ld\n", firstAbove(n, n, 99, a.data(), y));
  show(y, 8 * n * n);
  printf("%d\n", converge(n, 2, a.data()));
  printf("%d\n", converge(n, 50, a.data()));
  show(a.data(), 8 * n * n);
  positive(n, x);
  show(x, 8 * n * n);
}
