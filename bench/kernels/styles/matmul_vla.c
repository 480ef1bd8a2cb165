// The textbook product on variable-length arrays.
// Workload: product
void kernel(int m, int n, int k, const double a[m][k], const double b[k][n],
            double c[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int p = 0; p < k; p++)
        sum += a[i][p] * b[p][j];
      c[i][j] = sum;
    }
}
