// Applies a complex operator to many state vectors.
// Workload: complex_product
#include <complex.h>

void kernel(int states, int n, const double complex *op,
            const double complex *psi, double complex *out) {
  for (int s = 0; s < states; s++)
    for (int i = 0; i < n; i++) {
      double complex sum = 0;
      for (int j = 0; j < n; j++)
        sum += op[i * n + j] * psi[s * n + j];
      out[s * n + i] = sum;
    }
}
