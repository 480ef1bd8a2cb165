// A 16-bit fixed-point filter that keeps every other sample and saturates.
// Workload: decimation
#include <stdint.h>

void kernel(int n, int ntaps, const int16_t *in, const int16_t *taps,
            int16_t *out) {
  for (int i = 0; i < n; i++) {
    int32_t acc = 1 << 14;
    for (int t = 0; t < ntaps; t++)
      acc += taps[t] * in[2 * i + t];
    acc >>= 15;
    if (acc > INT16_MAX)
      acc = INT16_MAX;
    else if (acc < INT16_MIN)
      acc = INT16_MIN;
    out[i] = (int16_t)acc;
  }
}
