// Unsharp masking in three passes, through two temporary images.
// Workload: unsharp
#include <stdlib.h>

void kernel(int h, int w, float amount, const float *in, float *out) {
  float *across = malloc(sizeof(float) * h * w);
  float *blurred = malloc(sizeof(float) * h * w);
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w - 1; x++)
      across[y * w + x] = 0.25F * (in[y * w + x - 1] + in[y * w + x + 1]) +
                          0.5F * in[y * w + x];
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      blurred[y * w + x] =
          0.25F * (across[(y - 1) * w + x] + across[(y + 1) * w + x]) +
          0.5F * across[y * w + x];
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      out[y * w + x] =
          in[y * w + x] + amount * (in[y * w + x] - blurred[y * w + x]);
  free(across);
  free(blurred);
}
