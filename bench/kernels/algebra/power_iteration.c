// Repeated matrix-vector products, each followed by a normalization.
// Workload: power_iteration
#include <math.h>

void kernel(int n, int steps, const float *a, float *x, float *y) {
  for (int s = 0; s < steps; s++) {
    float norm = 0;
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int j = 0; j < n; j++)
        sum += a[i * n + j] * x[j];
      y[i] = sum;
      norm += sum * sum;
    }
    norm = sqrtf(norm);
    for (int i = 0; i < n; i++)
      x[i] = y[i] / norm;
  }
}
