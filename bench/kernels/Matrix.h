// The row-major matrix class that the C++ kernels share.
#pragma once

#include <cstddef>
#include <vector>

template <typename T>
class Matrix {
public:
  Matrix(std::size_t rows, std::size_t cols)
      : numRows(rows), numCols(cols), values(rows * cols) {}

  std::size_t rows() const { return numRows; }
  std::size_t cols() const { return numCols; }
  T &operator()(std::size_t i, std::size_t j) {
    return values[i * numCols + j];
  }
  const T &operator()(std::size_t i, std::size_t j) const {
    return values[i * numCols + j];
  }

private:
  std::size_t numRows, numCols;
  std::vector<T> values;
};
