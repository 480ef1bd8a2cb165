// Euclidean distances between two sets of points.
// Workload: distances
#include <math.h>
#include <stddef.h>

void kernel(size_t m, size_t n, size_t dim, const float *x, const float *y,
            float *dist) {
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++) {
      float sum = 0;
      for (size_t d = 0; d < dim; d++) {
        float diff = x[i * dim + d] - y[j * dim + d];
        sum += diff * diff;
      }
      dist[i * n + j] = sqrtf(sum);
    }
}
