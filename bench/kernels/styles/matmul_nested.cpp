// The textbook product on vectors of vectors.
// Workload: product_nested
#include <vector>

using Rows = std::vector<std::vector<double>>;

extern "C" void kernel(const Rows &a, const Rows &b, Rows &c) {
  for (std::size_t i = 0; i < a.size(); ++i)
    for (std::size_t j = 0; j < b[0].size(); ++j) {
      double sum = 0;
      for (std::size_t p = 0; p < b.size(); ++p)
        sum += a[i][p] * b[p][j];
      c[i][j] = sum;
    }
}
