// The assignment step of k-means, on vectors of vectors.
// Workload: clustering
#include <limits>
#include <vector>

using Points = std::vector<std::vector<double>>;

extern "C" void kernel(const Points &points, const Points &centroids,
                       std::vector<int> &labels) {
  const std::size_t dim = points[0].size();
  for (std::size_t i = 0; i < points.size(); ++i) {
    double best = std::numeric_limits<double>::max();
    for (std::size_t c = 0; c < centroids.size(); ++c) {
      double distance = 0;
      for (std::size_t d = 0; d < dim; ++d) {
        double diff = points[i][d] - centroids[c][d];
        distance += diff * diff;
      }
      if (distance < best) {
        best = distance;
        labels[i] = static_cast<int>(c);
      }
    }
  }
}
