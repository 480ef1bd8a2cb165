// Nests that follow each other over one grid become one pass over its rows.
//
// DEFINE: %{option} = -scop-l2-bytes=65536
// DEFINE: %{compare} = env SCOP_FLAGS='-mllvm %{option}' \
// DEFINE:   sh %S/Inputs/compare.sh %scop_plugin %s %t -march=native
//
// RUN: %{compare} -DSHIFTED | FileCheck %s --check-prefix=FUSED
// FUSED: remark: loop nest {{.*}}fused;
// FUSED: {{[1-9]}} of {{[0-9]+}} run-time tests passed
//
// A temporary keeps only a few rows, unless other code or an earlier run of the
// nests has a part in it.
//
// RUN: %{compare} -DTEMPORARY | FileCheck %s --check-prefix=CONTRACTED
// RUN: %{compare} -DTEMPORARY -DREAD_LATER | FileCheck %s --check-prefix=FUSED
// RUN: %{compare} -DTEMPORARY -DESCAPES | FileCheck %s --check-prefix=FUSED
// RUN: %{compare} -DTEMPORARY -DREUSED | FileCheck %s --check-prefix=FUSED
// RUN: %{compare} -DTEMPORARY -DBORDER=0 | FileCheck %s --check-prefix=FUSED
// CONTRACTED: remark: loop nest {{.*}}fused, contracted;
// CONTRACTED: {{[1-9]}} of {{[0-9]+}} run-time tests passed
//
// A row of the result may need sums of a row, but not a row from the far end.
//
// REDEFINE: %{option} = -scop-force
// RUN: %{compare} -DSUMS | FileCheck %s --check-prefix=FUSED
// RUN: %{compare} -DMIRRORED | FileCheck %s --check-prefix=APART
// APART-NOT: fused
// APART: run-time tests passed

#include <stdlib.h>

#ifndef BORDER
#define BORDER 1
#endif

double *volatile escaped;

void kernel(int n, double a[n][n], double b[n][n], double c[n][n]) {
  if (n < 5)
    return;
#ifdef TEMPORARY
  b = calloc(n, sizeof *b);
#endif
#ifdef ESCAPES
  escaped = &b[2][2];
#endif
#ifdef REUSED
  int rounds = 2;
again:
#endif

#ifdef SUMS
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i][j] * b[0][j];
    b[1][i] = sum;
  }
  for (int j = 0; j < n; j++)
    c[0][j] = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[0][j] += a[i][j] * b[1][i];
#else
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      b[i][j] = a[i][j - 1] + 2 * a[i][j] + a[i][j + 1];
  for (int i = 1; i < n - 2; i++)
    for (int j = BORDER; j < n - 1; j++)
#ifdef MIRRORED
      a[i][j] -= b[n - 1 - i][j];
#else
      a[i][j] -= 0.1 * (b[i - 1][j] + b[i][j] + b[i + 2][j]);
#endif
#endif

#ifdef REUSED
  escaped = 0;
  if (--rounds + (escaped != 0))
    goto again;
#endif
#ifdef READ_LATER
  c[0][0] = b[2][2];
#endif
#ifdef ESCAPES
  c[0][0] = *escaped;
#endif
#ifdef TEMPORARY
  free(b);
#endif
}
