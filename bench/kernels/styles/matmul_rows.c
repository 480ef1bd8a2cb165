// The textbook product on arrays of row pointers.
// Workload: product_rows
void kernel(int m, int n, int k, double **a, double **b, double **c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int p = 0; p < k; p++)
        sum += a[i][p] * b[p][j];
      c[i][j] = sum;
    }
}
