// One head of causal attention, with a row of scores as scratch space.
// Workload: attention
#include <math.h>

void kernel(int n, int dim, const float *q, const float *k, const float *v,
            float *score, float *out) {
  float scale = 1 / sqrtf((float)dim);
  for (int i = 0; i < n; i++) {
    float top = -INFINITY, total = 0;
    for (int j = 0; j <= i; j++) {
      float dot = 0;
      for (int d = 0; d < dim; d++)
        dot += q[i * dim + d] * k[j * dim + d];
      score[j] = dot * scale;
      if (score[j] > top)
        top = score[j];
    }
    for (int j = 0; j <= i; j++) {
      score[j] = expf(score[j] - top);
      total += score[j];
    }
    for (int d = 0; d < dim; d++) {
      float sum = 0;
      for (int j = 0; j <= i; j++)
        sum += score[j] * v[j * dim + d];
      out[i * dim + d] = sum / total;
    }
  }
}
