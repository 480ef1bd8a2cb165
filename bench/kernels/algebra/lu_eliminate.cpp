// Gaussian elimination without pivoting, in place.
// Workload: elimination
#include "../Matrix.h"

extern "C" void kernel(Matrix<double> &a) {
  const std::size_t n = a.rows();
  for (std::size_t k = 0; k < n; ++k)
    for (std::size_t i = k + 1; i < n; ++i) {
      const double factor = a(i, k) / a(k, k);
      a(i, k) = factor;
      for (std::size_t j = k + 1; j < n; ++j)
        a(i, j) -= factor * a(k, j);
    }
}
