#include <errno.h>
#include <stdint.h>
#include <stdio.h>

enum { Size = 40 };
static double a[Size][4 * Size], c[Size][Size];

void kernel(int64_t n, void *a, void *c);

int main(void) {
  for (int n = 0; n <= Size; n += n < 10 ? 1 : 6) {
    for (int i = 0; i < Size; i++)
      for (int j = 0; j < 4 * Size; j++) {
        a[i][j] = (i * 7 + j * 13) % 31 / 7.0 - 1;
        c[i][j / 4] = i - j;
      }
    errno = 0;
    kernel(n, a, c);
    uint64_t hash = errno;
    for (size_t i = 0; i < sizeof c; i++)
      hash = hash * 1099511628211u + ((unsigned char *)c)[i];
    printf("%d %lx\n", n, hash);
  }
}
