// A times the transpose of B: both operands run along the reduction.
// Workload: product_nt
void kernel(unsigned m, unsigned n, unsigned k, const float *a, const float *b,
            float *c) {
  for (unsigned i = 0; i < m; i++)
    for (unsigned j = 0; j < n; j++) {
      float sum = 0;
      for (unsigned p = 0; p < k; p++)
        sum += a[i * k + p] * b[j * k + p];
      c[i * n + j] = sum;
    }
}
