// A product of three operands: a tensor and two factor matrices.
// Workload: mttkrp
void kernel(int ni, int nj, int nk, int rank, const float *x, const float *b,
            const float *c, float *out) {
  for (int i = 0; i < ni; i++)
    for (int r = 0; r < rank; r++) {
      float sum = 0;
      for (int j = 0; j < nj; j++)
        for (int k = 0; k < nk; k++)
          sum += x[(i * nj + j) * nk + k] * b[j * rank + r] * c[k * rank + r];
      out[i * rank + r] = sum;
    }
}
