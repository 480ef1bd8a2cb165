// A product of the leading corners of global arrays.
// Workload: static_product
#define CAPACITY 1100
extern double staticA[CAPACITY][CAPACITY], staticB[CAPACITY][CAPACITY],
    staticC[CAPACITY][CAPACITY];

void kernel(int m, int n, int k) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      staticC[i][j] = 0;
      for (int p = 0; p < k; p++)
        staticC[i][j] += staticA[i][p] * staticB[p][j];
    }
}
