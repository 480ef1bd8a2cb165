// Nests in functions and on data of many kinds.

// RUN: clang-22 -O3 -fopenmp %s -lm -o %t.clang && %t.clang > %t.expected
// RUN: clang-22 %scop_flags -fopenmp -g -fverify-intermediate-code %s -lm -o %t \
// RUN:   -mllvm -scop-force -mllvm -scop-report -Rpass-missed=scop 2> %t.remarks
// RUN: %t 2> %t.report | diff - %t.expected
// RUN: FileCheck %s < %t.report
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define NEST(out)                                                              \
  for (int i = 0; i < n; i++)                                                  \
    for (int j = 0; j < n; j++)                                                \
      out[j * n + i] += in[i * n + j] * j;

enum { N = 37 };
static double in[N * N], local[N * N], hidden[N * N], team[N * N];
static _Thread_local double own[N * N];
static long double wide[N * N];
static jmp_buf jump;

// CHECK-DAG: constructs.c:[[@LINE+1]]: 1 of 1
KERNEL void threadLocal(int n) { NEST(own) }

// The address of `hidden` is passed to nothing but the new function.
KERNEL double interior(int n, int offset) {
  double *part = hidden + offset;
  hidden[offset] = 1;
  // CHECK-DAG: constructs.c:[[@LINE+1]]: 1 of 1
  NEST(part)
  return hidden[N + 1];
}

KERNEL double variadic(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  int n = va_arg(arguments, int);
  va_end(arguments);
  double stack[n * n];
  __builtin_memset(stack, 0, sizeof stack);
  // CHECK-DAG: constructs.c:[[@LINE+1]]: 1 of 1
  NEST(stack)
  return stack[n + 1];
}

KERNEL void jumping(int n) {
  if (setjmp(jump))
    return;
  // CHECK-DAG: constructs.c:[[@LINE+1]]: 1 of 1
  NEST(wide)
  longjmp(jump, 1);
}

KERNEL void recursive(int n, int depth) {
  if (depth)
    recursive(n, depth - 1);
  // CHECK-DAG: constructs.c:[[@LINE+1]]: 3 of 3
  NEST(local)
}

KERNEL void inTeam(int n) {
#pragma omp parallel for num_threads(2)
  for (int part = 0; part < 2; part++) {
    double *volatile chosen = part ? local : team;
    double *out = chosen;
    // CHECK-DAG: constructs.c:[[@LINE+1]]: 2 of 2
    NEST(out)
  }
}

// REMARK: constructs.c:[[@LINE+1]]:{{.*}} it takes the address of a label
KERNEL void labels(int n) {
  void *targets[] = {&&odd, &&even};
  goto *targets[n & 1];
odd:
  puts("odd");
even:
  NEST(local)
}

int main(int argc, char **argv) {
  int n = N - argc;
  for (int i = 0; i < N * N; i++)
    in[i] = 1.0 / (i + 1);
  threadLocal(n);
  printf("%a %a\n", interior(n, argc), variadic(1, n));
  jumping(n);
  recursive(n, 2 * argc);
  inTeam(n);
  labels(n);
  for (int i = 0; i < N * N; i++)
    printf("%a %a %a %La\n", own[i], local[i], hidden[i] + team[i], wide[i]);
}
