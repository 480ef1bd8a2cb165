// Sizes and pointers inside C++ objects.
// RUN: %import_c
// RUN: %same_bits | grep containers | FileCheck %s

#include "data.h"
#include <complex>
#include <numeric>
#include <vector>

template <typename T>
struct Matrix {
  size_t rows, cols;
  std::vector<T> values;

  Matrix(size_t n) : rows(n), cols(n) {
    double *first = numbers(n * n);
    values.assign(first, first + n * n);
  }
  T &operator()(size_t i, size_t j) { return values[i * cols + j]; }
};

// The library routine for NaNs makes LLVM load every member again and again.
// CHECK: :[[@LINE+3]]: 1 of 1
using Complex = Matrix<std::complex<double>>;
KERNEL void product(Complex &a, Complex &b, Complex &c) {
  for (size_t i = 0; i < a.rows; i++)
    for (size_t j = 0; j < b.cols; j++) {
      std::complex<double> sum = 0;
      for (size_t k = 0; k < a.cols; k++)
        sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    }
}

// Here the innermost bound is loaded before the load that repeats the middle one.
// CHECK: :[[@LINE+3]]: 1 of 1
using Floats = Matrix<std::complex<float>>;
KERNEL void power(Floats &a, Floats &b, Matrix<float> &c) {
  for (size_t i = 0; i < a.rows; i++)
    for (size_t j = 0; j < b.cols; j++) {
      std::complex<float> sum = 0;
      for (size_t k = 0; k < a.cols; k++)
        sum += std::conj(a(i, k)) * b(k, j);
      c(i, j) = sum.real() * sum.real() + sum.imag() * sum.imag();
    }
}

// CHECK: :[[@LINE+2]]: 1 of 1
KERNEL void apply(Matrix<double> &a, std::vector<double> &x, double *y) {
  for (size_t i = 0; i < a.rows; i++)
    y[i] = std::inner_product(x.begin(), x.end(), &a(i, 0), 0.0);
}

// Each row is asked for its own size. The second call has a short one.
// CHECK: :[[@LINE+3]]: 1 of 2
using Rows = std::vector<std::vector<double>>;
KERNEL void product(Rows &a, Rows &b, Rows &c) {
  for (size_t i = 0; i < c.size(); i++)
    for (size_t j = 0; j < c[i].size(); j++)
      for (size_t k = 0; k < a[i].size(); k++)
        c[i][j] += a[i][k] * b[k][j];
}

// CHECK: :[[@LINE+3]]: 1 of 2
KERNEL double total(Rows &rows) {
  double sum = 0;
  for (auto &row : rows)
    for (double value : row)
      sum += value;
  return sum;
}

// LLVM passes each row pointer on to the next iteration.
// CHECK: :[[@LINE+2]]: 1 of 1
KERNEL void accumulate(Rows &rows, size_t n) {
  for (size_t i = 2; i < n; i++)
    for (size_t j = 0; j < n; j++)
      rows[i][j] += rows[i - 1][j] * rows[i - 2][n - 1 - j];
}

// The pointers change in each step, so only the sweep is a nest.
// CHECK: :[[@LINE+3]]: 3 of 3
KERNEL void steps(int n, std::vector<double> &u, std::vector<double> &v) {
  for (int t = 0; t < n; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        v[i * n + j] = u[j * n + i] + t;
    std::swap(u, v);
  }
}

// The source may skip rows, so the table must be long enough to have them all.
// CHECK: :[[@LINE+2]]: 1 of 2
KERNEL void clip(int n, const double *limits, Rows &rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (limits[i * n + j] > 4)
        rows[i][j] = limits[j];
}

// A length that shortens one loop is still taken to be positive.
// CHECK: :[[@LINE+4]]: 1 of 1
KERNEL void filter(const std::vector<double> &taps,
                   std::vector<unsigned char> &image, size_t width,
                   size_t height) {
  for (size_t y = 0; y + taps.size() <= height; y++)
    for (size_t x = 0; x < width; x++) {
      double sum = 0;
      for (size_t t = 0; t < taps.size(); t++)
        sum += taps[t] * image[(y + t) * width + x];
      image[y * width + x] = sum / 1000;
    }
}

// LLVM loads the stride once for the diagonal, and again for the rows. As two
// dimensions, they would reach beyond `u`.
// CHECK: :[[@LINE+2]]: 1 of 1
KERNEL void solve(Matrix<double> &u, double *b, size_t count) {
  for (size_t c = 0; c < count; c++)
    for (size_t i = u.rows; i-- > 0;) {
      double sum = b[i * count + c];
      for (size_t k = i + 1; k < u.rows; k++)
        sum -= u(i, k) * b[k * count + c];
      b[i * count + c] = sum / u(i, i);
    }
}

// The length of the copy says nothing about rows.
// CHECK: :[[@LINE+4]]: 3 of 3
KERNEL void copied(int steps, int n, std::vector<double> &u,
                   std::vector<double> &v) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        v[i * n + j] = u[j * n + i] + t;
    std::copy(v.begin(), v.end(), u.begin());
  }
}

KERNEL Rows makeRows(size_t n) {
  Rows rows;
  while (rows.size() < n) {
    double *first = numbers(n);
    rows.emplace_back(first, first + n);
  }
  return rows;
}

int main(int argc, char **argv) {
  size_t n = 12 + argc;
  Complex a(n), b(n), c(n);
  product(a, b, c);
  show(c.values.data(), 16 * n * n);

  Floats weights(n), signals(n);
  Matrix<float> powers(n);
  power(weights, signals, powers);
  show(powers.values.data(), 4 * n * n);

  Matrix<double> real(n);
  Rows x = makeRows(n), y = makeRows(n), z = makeRows(n);
  apply(real, x[0], y[0].data());
  product(x, y, z);
  printf("%a\n", total(z));
  accumulate(y, n);
  steps(argc + 2, x[0], x[1]);
  clip(n, real.values.data(), y);
  std::vector<unsigned char> image(n * n, 77);
  filter(x[2], image, n - 8, n + 5);
  show(image.data(), n * n);
  real.values.resize(2 * n * n, 1.5);
  solve(real, &real(n, 0), n);
  show(real.values.data(), 16 * n * n);
  copied(argc + 2, argc + 2, x[3], x[4]);
  Rows none;
  clip(n, std::vector<double>(n * n).data(), none);
  z[3].pop_back();
  product(x, y, z);
  printf("%a\n", total(z));
}
