// An 8-bit layer with 32-bit accumulators and a scale for each output.
// Workload: quantized_layer
#include <stdint.h>

void kernel(int batch, int outputs, int inputs, const uint8_t *x, int zero,
            const int8_t *weights, const float *scale, float *y) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < outputs; o++) {
      int32_t acc = 0;
      for (int i = 0; i < inputs; i++)
        acc += (x[b * inputs + i] - zero) * weights[i * outputs + o];
      y[b * outputs + o] = acc * scale[o];
    }
}
