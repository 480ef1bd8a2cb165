// A product of three operands: U * diag(s) * transpose(V).
// Workload: weighted_product
#include <stddef.h>

void kernel(size_t m, size_t n, size_t rank, const double *u, const double *s,
            const double *v, double *out) {
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++) {
      double sum = 0;
      for (size_t r = 0; r < rank; r++)
        sum += u[i * rank + r] * s[r] * v[j * rank + r];
      out[i * n + j] = sum;
    }
}
