// A first-order recursive blur along the rows, then along the columns.
// Workload: recursive_blur
void kernel(int h, int w, float keep, float *image) {
  for (int y = 0; y < h; y++) {
    float state = image[y * w];
    for (int x = 0; x < w; x++) {
      state = keep * state + (1 - keep) * image[y * w + x];
      image[y * w + x] = state;
    }
  }
  for (int x = 0; x < w; x++) {
    float state = image[x];
    for (int y = 0; y < h; y++) {
      state = keep * state + (1 - keep) * image[y * w + x];
      image[y * w + x] = state;
    }
  }
}
