// What the programs share: sizes that the compiler cannot see, data, and hashes of results.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
#define SHOW(tag, x) show(tag " " #x, &(x), sizeof(x))

static inline int opaque(int v) {
  volatile int x = v;
  return x;
}

static inline long opaque_l(long v) {
  volatile long x = v;
  return x;
}

static inline void show(const char *tag, const void *p, size_t n) {
  const unsigned char *b = (const unsigned char *)p;
  uint64_t h = 0xcbf29ce484222325u;
  while (n--)
    h = (h ^ *b++) * 0x100000001b3u;
  printf("%s %016llx\n", tag, (unsigned long long)h);
}

static inline unsigned rnd(void) {
  static uint64_t s = 1;
  s = s * 6364136223846793005u + 1442695040888963407u;
  return (unsigned)(s >> 32);
}

static inline void fill_u(unsigned *p, size_t n) {
  while (n--)
    *p++ = rnd();
}

static inline void fill_d(double *p, size_t n) {
  while (n--)
    *p++ = (rnd() % 2001) / 1000.0 - 1;
}

static inline void fill_f(float *p, size_t n) {
  while (n--)
    *p++ = (rnd() % 2001) / 1000.0f - 1;
}

// Memory that ends (at_end) or begins right at an inaccessible page.
static inline void *fenced(size_t bytes, int at_end) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE),
         span = (bytes + page - 1) / page * page;
  char *p = (char *)mmap(0, span + 2 * page, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (p == MAP_FAILED || mprotect(p + page, span, PROT_READ | PROT_WRITE))
    exit(2);
  return p + page + (at_end ? span - bytes : 0);
}
