// A square filter of any size over an 8-bit image.
// Workload: image_filter
#include <stdint.h>

void kernel(int h, int w, int size, const uint8_t *src, int stride,
            const int16_t *weights, uint8_t *dst) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0;
      for (int dy = 0; dy < size; dy++)
        for (int dx = 0; dx < size; dx++)
          sum += weights[dy * size + dx] * src[(y + dy) * stride + x + dx];
      sum >>= 8;
      dst[y * w + x] = sum < 0 ? 0 : sum > 255 ? 255 : sum;
    }
}
