// The textbook product with sizes and data pointers in structs.
// Workload: product_structs
typedef struct {
  double *data;
  int rows, cols;
} matrix;

void kernel(const matrix *a, const matrix *b, matrix *c) {
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < b->cols; j++) {
      double sum = 0;
      for (int p = 0; p < a->cols; p++)
        sum += a->data[i * a->cols + p] * b->data[p * b->cols + j];
      c->data[i * c->cols + j] = sum;
    }
}
