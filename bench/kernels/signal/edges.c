// Sobel gradient magnitudes above a threshold.
// Workload: edges
#include <math.h>
#include <stdint.h>

void kernel(int h, int w, float threshold, const uint8_t *image, float *edges) {
  for (int y = 1; y < h - 1; y++) {
    const uint8_t *up = image + (y - 1) * w, *row = up + w, *down = row + w;
    for (int x = 1; x < w - 1; x++) {
      int gx = up[x + 1] - up[x - 1] + 2 * (row[x + 1] - row[x - 1]) +
               down[x + 1] - down[x - 1];
      int gy = down[x - 1] - up[x - 1] + 2 * (down[x] - up[x]) + down[x + 1] -
               up[x + 1];
      float magnitude = sqrtf((float)(gx * gx + gy * gy));
      edges[y * w + x] = magnitude > threshold ? magnitude : 0;
    }
  }
}
