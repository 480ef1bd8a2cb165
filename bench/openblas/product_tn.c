#include <cblas.h>

void kernel(long m, long n, long k, const double *a, const double *b,
            double *c) {
  cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, m, n, k, 1, a, m, b, n,
              1, c, n);
}
