// Successive over-relaxation for Poisson's equation, in place.
// Workload: relaxation
void kernel(int sweeps, int h, int w, double omega, const double f[h][w],
            double u[h][w]) {
  for (int s = 0; s < sweeps; s++)
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++) {
        double around = u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1];
        u[y][x] += omega * (0.25 * (around - f[y][x]) - u[y][x]);
      }
}
