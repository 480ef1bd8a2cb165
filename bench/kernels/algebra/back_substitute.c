// Solves U * X = B in place, one right-hand side after another.
// Workload: triangular_solve
void kernel(int n, int nrhs, const double *u, double *x) {
  for (int r = 0; r < nrhs; r++)
    for (int i = n - 1; i >= 0; i--) {
      double sum = x[i * nrhs + r];
      for (int k = i + 1; k < n; k++)
        sum -= u[i * n + k] * x[k * nrhs + r];
      x[i * nrhs + r] = sum / u[i * n + i];
    }
}
