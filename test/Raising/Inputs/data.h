// Fills and prints the memory of a test. Neither has a nest.

#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

KERNEL static double *numbers(size_t count) {
  static unsigned state = 1;
  double *values = (double *)malloc(count * sizeof(double));
  for (size_t i = 0; i < count; i++) {
    state = state * 1664525 + 1013904223;
    values[i] = (state >> 16) / 7777.0 + 0.5;
  }
  return values;
}

KERNEL static void show(const void *memory, size_t bytes) {
  unsigned long long hash = 14695981039346656037ULL;
  for (size_t i = 0; i < bytes; i++)
    hash = (hash ^ ((const unsigned char *)memory)[i]) * 1099511628211ULL;
  printf("%016llx\n", hash);
}
