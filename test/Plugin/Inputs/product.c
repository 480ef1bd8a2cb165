// A product with a result that outlives the nest, on separate and on
// overlapping arrays.
#include <stdio.h>
#include <string.h>

__attribute__((noinline)) double product(int n, int ld, const double *a,
                                         const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * ld + k] * b[k * ld + j];
      c[i * ld + j] = sum;
    }
  return c[0];
}

enum { LD = 131 };
static double a[LD * LD], b[LD * LD], c[LD * LD];

static void show(const double *values) {
  unsigned long hash = 0, bits;
  for (int i = 0; i < LD * LD; i++) {
    memcpy(&bits, &values[i], sizeof bits);
    hash = hash * 31 + bits;
  }
  printf("%lx\n", hash);
}

int main(void) {
  for (int i = 0; i < LD * LD; i++) {
    a[i] = 1.0 / (i % 97 + 130);
    b[i] = 1.0 / (i % 89 + 130);
  }
  printf("%a\n", product(127, LD, a, b, c));
  printf("%a\n", product(1, LD, a, b, c));
  show(c);
  printf("%a\n", product(127, LD, a, b, a));
  show(a);
}
