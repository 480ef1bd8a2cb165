// When an exception leaves a nest, exactly the earlier iterations have taken
// effect.
#include "Inputs/support.h"

#include <stdexcept>
#include <vector>

static void fillRandom(unsigned *p, size_t n) {
  while (n--)
    *p++ = rnd();
}

constexpr long maxSize = 80;
struct Stop {
  long i, j;
};

KERNEL void checked(long rows, long cols, std::vector<unsigned> &a,
                    const std::vector<unsigned> &b) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++)
      a.at(i * maxSize + j) = a.at(i * maxSize + j) * 3 + b.at(j * maxSize + i);
}

KERNEL void until(long n, long limit, unsigned *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      a[i * maxSize + j] += 5;
      if (i + 2 * j > limit)
        throw Stop{i, j};
      a[i * maxSize + j] *= 7;
    }
}

KERNEL unsigned caughtInside(long n, unsigned below, unsigned *a) {
  unsigned sum = 0;
  for (long j = 0; j < n; j++)
    try {
      for (long i = 0; i < n; i++) {
        sum += a[i * maxSize + j] *= 9;
        if (a[i * maxSize + j] < below)
          throw Stop{i, j};
      }
    } catch (const Stop &s) {
      sum = sum * 3 + unsigned(s.i);
    }
  return sum;
}

int main() {
  long n = opaque(maxSize);
  std::vector<unsigned> a(maxSize * maxSize), b(maxSize * maxSize);
  fillRandom(a.data(), a.size()), fillRandom(b.data(), b.size());
  for (int t = 0; t < 3; t++) {
    try {
      checked(n + (t == 1), n + (t == 2), a, b);
    } catch (const std::out_of_range &) {
      puts("out of range");
    }
    show("checked", a.data(), a.size() * 4);
    try {
      until(n, opaque(300 - 140 * t), a.data());
    } catch (const Stop &s) {
      SHOW("stopped", s);
    }
    show("until", a.data(), a.size() * 4);
    unsigned sum = caughtInside(n, unsigned(t) << 25, a.data());
    SHOW("inside", sum), show("inside a", a.data(), a.size() * 4);
  }
}
