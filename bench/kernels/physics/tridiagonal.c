// Thomas's algorithm on many systems, one after another, in place.
// Workload: tridiagonal
void kernel(int systems, int n, const double *lower, const double *upper,
            double *diag, double *x) {
  for (int s = 0; s < systems; s++) {
    double *d = diag + s * n, *b = x + s * n;
    for (int i = 1; i < n; i++) {
      double factor = lower[i] / d[i - 1];
      d[i] -= factor * upper[i - 1];
      b[i] -= factor * b[i - 1];
    }
    b[n - 1] /= d[n - 1];
    for (int i = n - 2; i >= 0; i--)
      b[i] = (b[i] - upper[i] * b[i + 1]) / d[i];
  }
}
