// The interior of a window's sum is set apart from its border, however the
// border is written.
//
// DEFINE: %{compare} = sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native
// RUN: %{compare} -DBYTES | FileCheck %s
// RUN: %{compare} -DPERIODIC | FileCheck %s
// RUN: %{compare} -DPADDED | FileCheck %s
// CHECK: remark: loop nest {{.*}}vectorized{{.*}}speed-up {{[0-9][0-9]|[5-9]}}
// CHECK: {{[4-9]}} of 9 run-time tests passed

#ifdef BYTES
// No element is wide enough for the sum, so it stays a scalar.
typedef unsigned char Pixel;
#else
typedef double Pixel;
#endif

static inline int clamp(int x, int n) { return x < 0 ? 0 : x >= n ? n - 1 : x; }

void kernel(int n, const Pixel *a, const double *b, Pixel *c) {
  int r = n / 64 + 1, width = 2 * r + 1;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      double sum = 0;
      for (int u = 0; u < width; u++)
        for (int v = 0; v < width; v++) {
          int row = y + u - r, column = x + v - r;
#if defined(BYTES)
          row = clamp(row, n), column = clamp(column, n);
#elif defined(PERIODIC)
          row = (row + n) % n, column = (column + n) % n;
#else
          if (row < 0 || row >= n || column < 0 || column >= n)
            continue;
#endif
          sum += a[row * n + column] * b[u * width + v];
        }
      c[y * n + x] = sum / 4096;
    }
}
