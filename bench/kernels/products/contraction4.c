// Two four-index tensors contracted over two indices, as in coupled cluster.
// Workload: contraction4
void kernel(int no, int nv, const double *t, const double *w, double *r) {
  for (int i = 0; i < no; i++)
    for (int j = 0; j < no; j++)
      for (int a = 0; a < nv; a++)
        for (int b = 0; b < nv; b++) {
          double sum = 0;
          for (int k = 0; k < no; k++)
            for (int c = 0; c < nv; c++)
              sum += t[((i * no + k) * nv + a) * nv + c] *
                     w[((k * nv + c) * no + j) * nv + b];
          r[((i * no + j) * nv + a) * nv + b] += sum;
        }
}
