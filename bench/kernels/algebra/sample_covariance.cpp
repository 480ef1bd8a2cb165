// Column means and the covariance of every pair of columns.
// Workload: covariance
#include "../Matrix.h"

extern "C" void kernel(const Matrix<double> &samples, std::vector<double> &mean,
                       Matrix<double> &cov) {
  const std::size_t count = samples.rows(), features = samples.cols();
  for (std::size_t f = 0; f < features; ++f) {
    double sum = 0;
    for (std::size_t s = 0; s < count; ++s)
      sum += samples(s, f);
    mean[f] = sum / count;
  }
  for (std::size_t f = 0; f < features; ++f)
    for (std::size_t g = 0; g <= f; ++g) {
      double sum = 0;
      for (std::size_t s = 0; s < count; ++s)
        sum += (samples(s, f) - mean[f]) * (samples(s, g) - mean[g]);
      cov(f, g) = cov(g, f) = sum / (count - 1);
    }
}
