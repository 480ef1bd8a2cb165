// A convolution layer in channel, row, column layout, with bias and ReLU.
// Workload: conv_layer
void kernel(int cout, int cin, int h, int w, int k, const float *in,
            const float *weights, const float *bias, float *out) {
  int ih = h + k - 1, iw = w + k - 1;
  for (int o = 0; o < cout; o++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float sum = bias[o];
        for (int c = 0; c < cin; c++)
          for (int ky = 0; ky < k; ky++)
            for (int kx = 0; kx < k; kx++)
              sum += weights[((o * cin + c) * k + ky) * k + kx] *
                     in[(c * ih + y + ky) * iw + x + kx];
        out[(o * h + y) * w + x] = sum > 0 ? sum : 0;
      }
}
