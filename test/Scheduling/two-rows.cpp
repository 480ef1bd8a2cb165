// LLVM knows that new rows overlap nothing, and carries each row's first value
// around the outer loop. The rows are tabulated all the same.
//
// DEFINE: %{compare} = sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native -lstdc++
// RUN: %{compare} -DSWAP | FileCheck %s
// RUN: %{compare} -DCOPY | FileCheck %s
// RUN: %{compare} | FileCheck %s
// CHECK: remark: loop nest {{.*}}transposed{{.*}}tabulated
// CHECK: {{[1-9]}} of {{[0-9]+}} run-time tests passed

#include <algorithm>
#include <numeric>
#include <vector>

extern "C" void kernel(int size, const char *s, const char *t, int *out) {
  int m = 3 * size + 1, n = 4 * size;
  std::vector<int> last(n + 1), row(n + 1);
  std::iota(last.begin(), last.end(), 0);
  for (int i = 1; i <= m; i++) {
#if defined(SWAP) || defined(COPY)
    row[0] = i;
    for (int j = 1; j <= n; j++)
      row[j] = std::min(
          {last[j] + 1, row[j - 1] + 1, last[j - 1] + (s[i - 1] != t[j - 1])});
#ifdef SWAP
    last.swap(row);
#else
    for (int j = 0; j <= n; j++)
      last[j] = row[j];
#endif
#else
    int diagonal = last[0];
    last[0] = i;
    for (int j = 1; j <= n; j++) {
      int above = last[j];
      last[j] = std::min(
          {above + 1, last[j - 1] + 1, diagonal + (s[i - 1] != t[j - 1])});
      diagonal = above;
    }
#endif
  }
  std::copy(last.begin(), last.end(), out);
}
