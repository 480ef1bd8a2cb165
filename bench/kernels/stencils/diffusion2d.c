// Explicit five-point diffusion between two grids.
// Workload: diffusion
void kernel(int steps, int h, int w, float rate, float *u, float *next) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++) {
        int at = y * w + x;
        next[at] = u[at] + rate * (u[at - w] + u[at + w] + u[at - 1] +
                                   u[at + 1] - 4 * u[at]);
      }
    float *old = u;
    u = next;
    next = old;
  }
}
