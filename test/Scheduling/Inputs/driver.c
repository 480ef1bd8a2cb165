// Calls the kernel at sizes on both sides of every tile, block and threshold, and prints a hash
// of all three arrays after each call.

#include <stdint.h>
#include <stdio.h>

enum { Room = 260 * 260 };
static double arrays[3][Room];

void kernel(int n, void *a, void *b, void *c);

int main(void) {
  static const int sizes[] = {0, 1, 2, 5, 16, 33, 64, 65, 131, 200};
  for (unsigned s = 0; s < sizeof sizes / sizeof *sizes; s++) {
    int n = sizes[s];
    for (int i = 0; i < 3 * Room; i++)
      arrays[i / Room][i % Room] =
          (i * 37 % 101) / 97.0 + (i % Room % (n + 1) == 0) * n;
    kernel(n, arrays[0], arrays[1], arrays[2]);
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof arrays; i++)
      hash = hash * 1099511628211u + ((unsigned char *)arrays)[i];
    printf("%d %lx\n", n, hash);
  }
}
