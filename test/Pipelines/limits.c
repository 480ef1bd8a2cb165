// Nests that would take minutes to compile are left alone, with a remark.
// RUN: timeout 60 clang-22 -O3 -fpass-plugin=%scop_plugin -Rpass-missed=scop -c %s -o %t 2>&1 \
// RUN:   | FileCheck %s

// Few of isl's operations, but on huge numbers.
void coprime(int n, int m, int p, int q, double *a) {
  // CHECK: :[[@LINE+1]]:{{.*}}remark:
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        for (int l = 0; l < q; l++)
          a[1009 * i + 997 * j + 991 * k + 983 * l] +=
              a[977 * i + 971 * j + 967 * k + 953 * l + 5] +
              a[947 * i + 941 * j + 937 * k + 929 * l + 11];
}

#define TEN(F, x) F(x##0) F(x##1) F(x##2) F(x##3) F(x##4) F(x##5) F(x##6) F(x##7) F(x##8) F(x##9)
#define FORTY(F) TEN(F, 0) TEN(F, 1) TEN(F, 2) TEN(F, 3)
#define PARAMETERS(x) , double *to##x, double *from##x
#define COPY(x) to##x[i * n + j] = 2 * from##x[i * n + j];

void manyArrays(int n FORTY(PARAMETERS)) {
  // CHECK: :[[@LINE+1]]:{{.*}}more than 1200 pairs of arrays that may overlap
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      FORTY(COPY)
    }
}
