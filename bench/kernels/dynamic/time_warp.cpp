// The cost table of dynamic time warping; its first row and column are given.
// Workload: time_warp
#include "../Matrix.h"

#include <algorithm>
#include <cmath>

extern "C" void kernel(const std::vector<float> &x, const std::vector<float> &y,
                       Matrix<float> &cost) {
  for (std::size_t i = 1; i <= x.size(); ++i)
    for (std::size_t j = 1; j <= y.size(); ++j)
      cost(i, j) =
          std::abs(x[i - 1] - y[j - 1]) +
          std::min({cost(i - 1, j), cost(i, j - 1), cost(i - 1, j - 1)});
}
