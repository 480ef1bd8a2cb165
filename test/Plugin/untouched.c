// RUN: clang-22 -O3 -S %s -o %t.clang
// RUN: clang-22 %scop_flags -S %s -o - | diff - %t.clang
// RUN: clang-22 %scop_flags -S %s -o - -Rpass-missed=scop 2> %t.remarks | diff - %t.clang

// DEFINE: %{product} = clang-22 -fpass-plugin=%scop_plugin -S %S/Inputs/product.c -o -
// RUN: %{product} -O2 | grep -q product.scop
// RUN: %{product} -O0 | not grep product.scop
// RUN: %{product} -O1 | not grep product.scop
// RUN: %{product} -Os | not grep product.scop
// RUN: %{product} -Oz | not grep product.scop
// RUN: %{product} -O3 -ffp-model=strict | not grep product.scop

void opaque(int);

void single(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

void calls(int n, float *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      opaque(a[i * n + j]);
}

#define PRODUCT(name)                                                          \
  void name(int n, double *restrict a, double *restrict c) {                   \
    for (int i = 0; i < n; i++)                                                \
      for (int j = 0; j < n; j++)                                              \
        for (int k = 0; k < n; k++)                                            \
          c[i * n + j] += a[i * n + k] * a[k * n + j];                         \
  }
__attribute__((optnone, noinline)) PRODUCT(unoptimized)
__attribute__((minsize)) PRODUCT(small)
