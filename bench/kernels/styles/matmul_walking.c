// The textbook product with walking pointers and counters that count down.
// Workload: product
void kernel(int m, int n, int k, const double *a, const double *b, double *c) {
  for (int rows = m; rows > 0; rows--, a += k)
    for (int j = 0; j < n; j++) {
      const double *x = a, *y = b + j;
      double sum = 0;
      for (int left = k; left > 0; left--, y += n)
        sum += *x++ * *y;
      *c++ = sum;
    }
}
