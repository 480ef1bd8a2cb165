// Tables of intervals are blocked: one filled by diagonals, and one with a choice before its search.
//
// RUN: sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native | FileCheck %s
// CHECK-COUNT-2: remark: loop nest {{.*}}blocked, {{.*}}reassociated
// CHECK-COUNT-2: {{[1-9]}} of {{[0-9]+}} run-time tests passed

#define MAX(a, b) ((a) > (b) ? (a) : (b))

__attribute__((noinline)) static void chain(int n, const unsigned *size, unsigned cost[n][n]) {
  for (int length = 2; length < n; length++)
    for (int i = 1; i < n - length + 1; i++) {
      int j = i + length - 1;
      cost[i][j] = -1;
      for (int k = i; k < j; k++) {
        unsigned split = cost[i][k] + cost[k + 1][j] + size[i - 1] * size[k] * size[j];
        if (split < cost[i][j])
          cost[i][j] = split;
      }
    }
}

__attribute__((noinline)) static void fold(int n, const char *base, unsigned pairs[n][n]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      unsigned inner = pairs[i + 1][j - 1];
      if (i < j - 1)
        inner += base[i] + base[j] > 3;
      pairs[i][j] = MAX(pairs[i][j - 1], inner);
      for (int k = i + 1; k < j; k++)
        pairs[i][j] = MAX(pairs[i][j], pairs[i][k] + pairs[k + 1][j]);
    }
}

void kernel(int n, void *a, void *b, void *c) {
  chain(n, a, b);
  fold(n, a, c);
}
