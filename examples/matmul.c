// A matrix product as a textbook has it. Prints a hash of the result's bits and
// the best time of three runs, in seconds.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// Kept out of line, as if it were in a library: nothing is known of the sizes,
// nor of whether the matrices overlap.
__attribute__((noinline)) void multiply(int m, int n, int k, const double *a,
                                        const double *b, double *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int p = 0; p < k; p++)
        sum += a[i * k + p] * b[p * n + j];
      c[i * n + j] = sum;
    }
}

static double *randomMatrix(int rows, int cols) {
  double *matrix = malloc(sizeof(double) * rows * cols);
  if (!matrix)
    abort();
  for (int i = 0; i < rows * cols; i++)
    matrix[i] = rand() / (double)RAND_MAX - 0.5;
  return matrix;
}

static uint64_t hashBytes(const void *data, size_t size) {
  const unsigned char *bytes = data;
  uint64_t hash = 0xcbf29ce484222325u;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ bytes[i]) * 0x100000001b3u;
  return hash;
}

int main(void) {
  int m = 901, n = 923, k = 887;
  double *a = randomMatrix(m, k), *b = randomMatrix(k, n);
  double *c = randomMatrix(m, n);

  double best = 0;
  for (int run = 0; run < 3; run++) {
    clock_t start = clock();
    multiply(m, n, k, a, b, c);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (run == 0 || seconds < best)
      best = seconds;
  }
  unsigned long long hash = hashBytes(c, sizeof(double) * m * n);
  printf("%016llx %.4f\n", hash, best);

  free(a);
  free(b);
  free(c);
}
