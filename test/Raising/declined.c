// A nest that is not raised stays as it is, and a remark says why.
// RUN: %import_c
// RUN: scop-opt %t.mlir -o %t.before
// RUN: scop-opt %t.mlir --scop-raise --remarks-filter=scop-raise -o %t.after 2>&1 \
// RUN:   | grep remark: | FileCheck %s
// RUN: diff %t.before %t.after

#include <errno.h>
#include <math.h>
#include <string.h>

void log_value(double);

void calls(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: :[[@LINE+1]]:{{.*}}the call to 'log_value' may have side effects{{.*}}inline
      log_value(a[i * n + j]);
}

void isVolatile(int n, volatile double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: :[[@LINE+1]]:{{.*}}volatile or atomic
      a[i * n + j] = i;
}

void doubles(int n, double *a) {
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}}trip count is not an affine function
    for (int j = 1; j < n; j *= 2)
      a[i * n + j] = i;
}

void scatters(int n, int *index, double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: :[[@LINE+1]]:{{.*}}no known bounds{{.*}}restrict
      a[index[i * n + j]] += b[j];
}

void rotates(int n, double *a, double *b, double *c) {
  for (int t = 0; t < n; t++) {
    for (int i = 0; i < n; i++)
      // CHECK: :[[@LINE+1]]:{{.*}}changes within the nest
      a[i] = b[i + 1] * 2;
    double *old = a;
    a = b;
    b = c;
    c = old;
  }
}

void moves(int n, int shift, double *a) {
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}}may overlap in either direction
    memmove(a + i * n + shift, a + i * n, n * sizeof *a);
}

void readsErrno(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[i * n + j] = sqrt(a[j]);
      // CHECK: :[[@LINE+1]]:{{.*}}may be to errno{{.*}}-fno-math-errno
      a[i] += errno;
    }
}

// CHECK-NOT: remark:
void shallow(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] += 1;
}
