// A finite impulse response filter over spans.
// Workload: fir
#include <span>

extern "C" void kernel(std::span<const float> in, std::span<const float> taps,
                       std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    float sum = 0;
    for (std::size_t t = 0; t < taps.size(); ++t)
      sum += taps[t] * in[i + taps.size() - 1 - t];
    out[i] = sum;
  }
}
