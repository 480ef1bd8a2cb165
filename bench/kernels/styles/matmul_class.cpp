// The textbook product on a matrix class.
// Workload: product_class
#include "../Matrix.h"

extern "C" void kernel(const Matrix<double> &a, const Matrix<double> &b,
                       Matrix<double> &c) {
  for (std::size_t i = 0; i < a.rows(); ++i)
    for (std::size_t j = 0; j < b.cols(); ++j) {
      double sum = 0;
      for (std::size_t p = 0; p < a.cols(); ++p)
        sum += a(i, p) * b(p, j);
      c(i, j) = sum;
    }
}
