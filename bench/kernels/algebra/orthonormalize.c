// Modified Gram-Schmidt on the rows of a matrix, in place.
// Workload: orthonormalize
#include <math.h>

void kernel(int count, int dim, double v[count][dim]) {
  for (int i = 0; i < count; i++) {
    double norm = 0;
    for (int d = 0; d < dim; d++)
      norm += v[i][d] * v[i][d];
    norm = sqrt(norm);
    for (int d = 0; d < dim; d++)
      v[i][d] /= norm;
    for (int j = i + 1; j < count; j++) {
      double dot = 0;
      for (int d = 0; d < dim; d++)
        dot += v[i][d] * v[j][d];
      for (int d = 0; d < dim; d++)
        v[j][d] -= dot * v[i][d];
    }
  }
}
