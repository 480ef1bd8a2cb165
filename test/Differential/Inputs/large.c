// Nests whose schedules have blocks, strips and panels, at sizes that fill
// several of them. Prints a hash of memory after each call.

#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { capacity = 1 << 18 };
static _Alignas(64) double memory[3][capacity];

typedef void Kernel(int n, int m, void *a, void *b, void *c);
typedef enum { Doubles, Floats, Specials, Bytes } Data;

static void fill(Data data) {
  static const double specials[] = {INFINITY, -INFINITY, NAN, 0, -0.0, 1e308};
  uint64_t state = 1;
  for (int array = 0; array < 3; ++array)
    for (int i = 0; i < capacity; ++i) {
      state = state * 6364136223846793005u + 1442695040888963407u;
      double value = ((state >> 40) * 0x1p-24 - 0.5) / 16;
      float pair[] = {value, 0.01 - value};
      if (data == Specials && (state >> 20) % 997 == 0)
        value = specials[(state >> 33) % 6];
      uint64_t bits = state ^ state >> 32;
      memcpy(&memory[array][i],
             data == Floats  ? (void *)pair
             : data == Bytes ? (void *)&bits
                             : (void *)&value,
             8);
    }
}

static void run(const char *name, Kernel *kernel, Data data) {
  static const int sizes[][2] = {{1, 7},    {9, 2},     {64, 65},
                                 {131, 77}, {197, 200}, {35, 401}};
  for (int call = 0; call < 6; ++call) {
    int n = sizes[call][0], m = sizes[call][1];
    fill(data);
    // Keeps factorizations finite.
    for (int i = 0; data == Doubles && i < n; ++i)
      memory[0][i * n + i] += 4;
    kernel(n, m, memory[0], memory[1], memory[2]);
    uint64_t hash = 0, bits;
    for (int array = 0; array < 3; ++array)
      for (int i = 0; i < capacity; ++i) {
        memcpy(&bits, &memory[array][i], 8);
        if (data != Bytes && isnan(memory[array][i]))
          bits = 1;
        hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15u;
      }
    printf("%s %d %d %016llx\n", name, n, m, (unsigned long long)hash);
    fflush(stdout);
  }
}

#define KERNEL(name, Type, data)                                               \
  __attribute__((noinline)) void name(int n, int m, Type *a, Type *b,          \
                                      Type *c);                                \
  static void call_##name(int n, int m, void *a, void *b, void *c) {           \
    name(n, m, a, b, c);                                                       \
  }                                                                            \
  __attribute__((constructor)) static void run_##name(void) {                  \
    run(#name, call_##name, data);                                             \
  }                                                                            \
  void name(int n, int m, Type *a, Type *b, Type *c)
#define REAL(name) KERNEL(name, double, Doubles)
#define UP(i, from, to) for (int i = (from); i < (to); ++i)
#define DOWN(i, from, to) for (int i = (to) - 1; i >= (from); --i)
// A is n by n. B and C are n by m, and X is m by m.
#define A(i, j) a[(i) * n + (j)]
#define B(i, j) b[(i) * m + (j)]
#define C(i, j) c[(i) * m + (j)]
#define X(i, j) a[(i) * m + (j)]

#include KERNELS

int main(void) {}
