// The transpose of A times B, column by column, added to C in memory.
// Workload: product_tn
void kernel(long m, long n, long k, const double *a, const double *b,
            double *c) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < m; i++)
      for (long p = 0; p < k; p++)
        c[i * n + j] += a[p * m + i] * b[p * n + j];
}
