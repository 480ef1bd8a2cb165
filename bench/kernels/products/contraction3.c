// A tensor times a matrix along the tensor's middle dimension.
// Workload: contraction3
void kernel(int ni, int nj, int nk, int np, const double t[ni][np][nk],
            const double u[nj][np], double out[ni][nj][nk]) {
  for (int i = 0; i < ni; i++)
    for (int j = 0; j < nj; j++)
      for (int k = 0; k < nk; k++) {
        double sum = 0;
        for (int p = 0; p < np; p++)
          sum += t[i][p][k] * u[j][p];
        out[i][j][k] = sum;
      }
}
