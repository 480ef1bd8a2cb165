#include <cblas.h>

void kernel(unsigned m, unsigned n, unsigned k, const float *a, const float *b,
            float *c) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, k, 1, a, k, b, k,
              0, c, n);
}
