// A sparse matrix with a fixed number of entries a row, times a dense one.
// Workload: sparse_dense
void kernel(int rows, int width, int cols, const int *column,
            const double *value, const double *b, double *c) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++) {
      double sum = 0;
      for (int e = 0; e < width; e++)
        sum += value[i * width + e] * b[column[i * width + e] * cols + j];
      c[i * cols + j] = sum;
    }
}
