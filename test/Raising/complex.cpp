// Complex products: packed operands, and sizes that are reloaded after the library call.
// RUN: %through_plugin -march=native -DREAL=float | FileCheck %s
// RUN: %through_plugin -march=native -DREAL=double | FileCheck %s

#include <complex>

using Complex = std::complex<REAL>;

struct Matrix {
  std::size_t rows, cols;
  Complex *values;
  Complex &operator()(std::size_t i, std::size_t j) const {
    return values[i * cols + j];
  }
};

// CHECK: complex.cpp:[[@LINE+4]]:3: remark: loop nest vectorized
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed
[[gnu::noinline]] void multiply(const Matrix &a, const Matrix &b,
                                const Matrix &c) {
  for (std::size_t i = 0; i < a.rows; ++i)
    for (std::size_t j = 0; j < b.cols; ++j) {
      Complex sum = 0;
      for (std::size_t k = 0; k < a.cols; ++k)
        sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    }
}

extern "C" void kernel(int n, Complex *a, Complex *b, Complex *c) {
  std::size_t size = n / 2;
  multiply({size, size, a}, {size, size, b}, {size, size, c});
}
