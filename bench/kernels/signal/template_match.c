// Sums of absolute differences between a patch and every place in an image.
// Workload: template_match
#include <stdint.h>
#include <stdlib.h>

void kernel(int h, int w, int ph, int pw, const uint8_t *image,
            const uint8_t *patch, uint32_t *cost) {
  int stride = w + pw - 1;
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      uint32_t sum = 0;
      for (int i = 0; i < ph; i++)
        for (int j = 0; j < pw; j++)
          sum += abs(image[(y + i) * stride + x + j] - patch[i * pw + j]);
      cost[y * w + x] = sum;
    }
}
