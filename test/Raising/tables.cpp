// Tables of tables, and rows that belong to vectors.
// RUN: %import_c
// RUN: scop-opt %t.mlir --scop-raise --remarks-filter-missed=scop-raise 2> %t.remarks \
// RUN:   | scop-opt | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits | grep tables | FileCheck %s --check-prefix=RAN
// RUN: clang++-22 -O3 -march=native -fpass-plugin=%scop_plugin -mllvm -scop-force -I%S/Inputs \
// RUN:   -ffp-contract=off %s -o %t.plugin
// RUN: clang++-22 -O1 -I%S/Inputs -ffp-contract=off %s -o %t.plain
// RUN: %t.plain > %t.expected && %t.plugin | diff - %t.expected

#include "data.h"
#include <vector>

// The second call has a plane in both cubes, and the third has a row twice.
// CHECK-LABEL: @{{.*}}transform
// CHECK:       scop.array "A0" of rows rows %{{.*}} strides [8, 8, 8]
// RAN: :[[@LINE+2]]: 1 of 3
KERNEL void transform(int n, double ***a, double **weights, double ***c) {
  for (int i = 1; i < n; i++)
    for (int j = 2; j < n - 1; j++)
      for (int k = 0; k < n; k++)
        for (int l = 0; l < n; l++)
          c[i][j][k] += a[l][j][k] * weights[i][l] / 500;
}

// The test would load `c[0][n - 1]`, which need not exist.
// REMARK: :[[@LINE+5]]:{{.*}}would follow pointers that the nest may leave alone
KERNEL void triangle(int n, double *x, double ***c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        c[i][j][k] += x[k];
}

using Row = std::vector<double>;
using Plane = std::vector<Row>;
using Cube = std::vector<Plane>;

// The second call is in place, and in the third a row of the filters is short.
// CHECK-LABEL: @{{.*}}convolve
// CHECK:       of rows rows rows
// RAN: :[[@LINE+3]]: 1 of 3
KERNEL void convolve(const Cube &x, const std::vector<Cube> &w, Cube &y,
                     size_t n) {
  for (size_t o = 0; o < y.size(); o++)
    for (size_t i = 0; i < n; i++)
      for (size_t j = 0; j < n; j++) {
        double sum = 0;
        for (size_t c = 0; c < x.size(); c++)
          for (size_t a = 0; a < w[o][c].size(); a++)
            for (size_t b = 0; b < w[o][c][a].size(); b++)
              sum += x[c][i + a][j + b] * w[o][c][a][b];
        y[o][i][j] = sum / 500;
      }
}

// Vectors share no storage, in whatever order it lies. Only `a` as `c` fails.
// RAN: :[[@LINE+2]]: 1 of 2
KERNEL void transpose(size_t n, const Plane &a, Plane &c) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      c[i][j] += a[j][i];
}

struct Unit {
  Row weights, gradient;
};

// RAN: :[[@LINE+2]]: 1 of 1
KERNEL void members(size_t n, Unit *units) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      units[i].gradient[j] += units[j].weights[i];
}

KERNEL Row makeRow(size_t n) {
  double *first = numbers(n);
  return {first, first + n};
}

template <typename Make>
KERNEL auto repeat(size_t n, Make make) {
  std::vector<decltype(make())> all;
  while (all.size() < n)
    all.push_back(make());
  return all;
}

KERNEL Plane makePlane(size_t n) {
  return repeat(n, [&] { return makeRow(n); });
}

KERNEL Cube makeCube(size_t planes, size_t n) {
  return repeat(planes, [&] { return makePlane(n); });
}

KERNEL void show(const Plane &plane) {
  for (const Row &row : plane)
    show(row.data(), 8 * row.size());
}

int main(int argc, char **argv) {
  size_t n = 18 + argc;
  double *memory = numbers(2 * n * n * n), *next = memory - n;
  auto rows = repeat(2 * n * n, [&] { return next += n; });
  double **row = rows.data();
  auto planes = repeat(2 * n, [&] { return (row += n) - n; });
  transform(n, &planes[0], planes[0], &planes[n]);
  transform(n, &planes[2], planes[0], &planes[n]);
  planes[2 * n - 1][n - 2] = planes[n + 1][2];
  transform(n, &planes[0], planes[0], &planes[n]);
  triangle(n, memory, &planes[n]);
  show(memory, 16 * n * n * n);

  Cube x = makeCube(5, n + 2), y = makeCube(5, n + 2);
  auto w = repeat(5, [] { return makeCube(5, 3); });
  convolve(x, w, y, n);
  convolve(y, w, y, n);
  w[4][4][2].pop_back();
  convolve(y, w, x, n);

  y[0][1].swap(y[0][7]);
  x[0][2].swap(y[0][3]);
  transpose(n, x[0], y[0]);
  transpose(n, y[1], y[1]);
  auto units = repeat(n, [&] { return Unit{makeRow(n), makeRow(n)}; });
  members(n, units.data());
  show(units[3].gradient.data(), 8 * n);
  for (size_t i = 0; i < 5; i++)
    show(x[i]), show(y[i]);
}
