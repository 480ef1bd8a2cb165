// Nests between calls that throw, in an inline function, with values that leave
// one nest and enter the next.

// RUN: clang++-22 -O3 %s -o %t.clang && %t.clang > %t.expected
// RUN: clang++-22 %scop_flags -g -fverify-intermediate-code -mllvm -scop-force \
// RUN:   -mllvm -scop-report %s -o %t.scop
// RUN: %t.scop 2> %t.report | diff - %t.expected
// RUN: FileCheck %s < %t.report
// CHECK-COUNT-2: scop: {{.*}}exceptions.cpp:{{.*}}: 2 of 2 run-time tests passed

#include <cstdio>
#include <stdexcept>
#include <vector>

[[gnu::noinline]] static void validate(long total) {
  if (total > 10000000)
    throw std::range_error("too large");
}

[[gnu::noinline]] inline long fill(int n, std::vector<int> &out) {
  std::vector<int> scratch(n * n, 3);
  long total = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      total += scratch[j * n + i] * (i + j);
  try {
    validate(total);
  } catch (const std::range_error &) {
    total = -1;
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[j * n + i] = scratch[j * n + i] + total + i;
  return total;
}

int main(int argc, char **) {
  for (int n : {37 * argc, 301 * argc}) {
    std::vector<int> out(n * n);
    long total = fill(n, out);
    std::printf("%ld %d %d\n", total, out[1], out.back());
  }
}
