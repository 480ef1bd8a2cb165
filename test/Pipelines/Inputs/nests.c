// One nest for each family of plans. Sizes come from main, and leave edges.

#include "../../Raising/Inputs/data.h"

KERNEL void product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

KERNEL void eliminate(long n, double a[restrict n][n]) {
  for (long k = 0; k < n; k++)
    for (long i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (long j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

KERNEL void diffuse(long n, double a[restrict n][n], double b[restrict n][n]) {
  for (long t = 0; t < n; t++) {
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j + 1]) * 0.3;
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        a[i][j] = (b[i - 1][j] + b[i + 1][j] + b[i][j - 1]) * 0.3;
  }
}

KERNEL void relax(long n, double a[restrict n][n]) {
  for (long i = 1; i < n; i++)
    for (long j = 1; j < n; j++)
      a[i][j] = (a[i - 1][j] + a[i][j - 1]) / (a[i][j] + 2);
}

KERNEL void transform(long n, double a[restrict n][n], double b[restrict n][n],
                      double *restrict row) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) {
      row[j] = 0;
      for (long k = 0; k < n; k++)
        row[j] += a[i][k] * b[k][j];
    }
    for (long j = 0; j < n; j++)
      a[i][j] = row[j];
  }
}

int main(void) {
  static volatile int size = 77;
  int n = size;
  double *memory = numbers(3 * n * n);
  void *a = memory, *b = memory + n * n, *c = memory + 2 * n * n;
  product(n, a, b, c);
  eliminate(n, a);
  diffuse(n, b, c);
  relax(n, b);
  transform(n, b, a, c);
  show(memory, 3 * n * n * sizeof *memory);
}
