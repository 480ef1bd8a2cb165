// Arrays in the forms that C++, Fortran and MLIR kernels take them in.
#pragma once

#include "../kernels/Matrix.h"
#include "Bench.h"

#include <array>
#include <complex>

template <typename T>
std::span<T> getValues(Matrix<T> &matrix) {
  return {&matrix(0, 0), matrix.rows() * matrix.cols()};
}

template <typename T>
std::span<T> getValues(Matrix<std::complex<T>> &matrix) {
  return {reinterpret_cast<T *>(&matrix(0, 0)),
          2 * matrix.rows() * matrix.cols()};
}

template <typename T>
Matrix<T> &inputMatrix(Bench &bench, int rows, int cols) {
  auto &matrix = bench.keep<Matrix<T>>(rows, cols);
  bench.randomize(getValues(matrix));
  return matrix;
}

template <typename T>
Matrix<T> &outputMatrix(Bench &bench, int rows, int cols) {
  auto &matrix = inputMatrix<T>(bench, rows, cols);
  bench.markWritten(getValues(matrix));
  return matrix;
}

using Rows = std::vector<std::vector<double>>;

inline Rows &inputRows(Bench &bench, int rows, int cols) {
  auto &result = bench.keep<Rows>(rows, std::vector<double>(cols));
  for (auto &row : result)
    bench.randomize<double>(row);
  return result;
}

inline Rows &outputRows(Bench &bench, int rows, int cols) {
  Rows &result = inputRows(bench, rows, cols);
  for (auto &row : result)
    bench.markWritten<double>(row);
  return result;
}

/// The descriptor of a contiguous memref in MLIR's C interface.
template <typename T, std::size_t Rank>
struct MemRef {
  MemRef(std::vector<T> &values, std::array<std::int64_t, Rank> sizes)
      : allocated(values.data()), aligned(values.data()), sizes(sizes) {
    std::int64_t stride = 1;
    for (std::size_t dim = Rank; dim-- > 0; stride *= sizes[dim])
      strides[dim] = stride;
  }

  T *allocated, *aligned;
  std::int64_t offset = 0;
  std::array<std::int64_t, Rank> sizes, strides{};
};

struct PlainMatrix {
  double *data;
  int rows, cols;
};

/// Calls the kernel with three assumed-shape arrays; see AssumedShape.f90.
/// Weak, because only Fortran kernels are linked with it.
extern "C" [[gnu::weak]] void callWithShapes(const PlainMatrix *matrices);

inline void runWithShapes(Bench &bench, std::array<PlainMatrix, 3> matrices) {
  bench.measure([&] { callWithShapes(matrices.data()); });
}
