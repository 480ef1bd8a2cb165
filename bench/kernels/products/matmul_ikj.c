// A product in the loop order that vectorizes by itself.
// Workload: product_float
void kernel(long m, long n, long k, const float *a, const float *b, float *c) {
  for (long i = 0; i < m; i++) {
    for (long j = 0; j < n; j++)
      c[i * n + j] = 0;
    for (long p = 0; p < k; p++) {
      float scale = a[i * k + p];
      for (long j = 0; j < n; j++)
        c[i * n + j] += scale * b[p * n + j];
    }
  }
}
