// A fully connected layer with ReLU, written with standard algorithms.
// Workload: dense_layer
#include <algorithm>
#include <numeric>
#include <vector>

extern "C" void kernel(int batch, int inputs, const std::vector<float> &x,
                       const std::vector<float> &weights,
                       const std::vector<float> &bias, std::vector<float> &y) {
  const int outputs = static_cast<int>(bias.size());
  for (int b = 0; b < batch; ++b) {
    auto sample = x.begin() + b * inputs;
    for (int o = 0; o < outputs; ++o) {
      float sum = std::inner_product(sample, sample + inputs,
                                     weights.begin() + o * inputs, bias[o]);
      y[b * outputs + o] = std::max(sum, 0.0f);
    }
  }
}
