// Where the code generator may contract, every copy of a statement rounds as the original does.
// RUN: clang-22 -O2 -ffp-contract=fast-honor-pragmas -fno-vectorize -fno-slp-vectorize \
// RUN:   -fno-unroll-loops -S -emit-llvm %s -o - | mlir-translate-22 --import-llvm \
// RUN:   | scop-opt --scop-raise | FileCheck %s

// CHECK-LABEL: @firstProduct
// CHECK: %[[A:.*]] = scop.read
// CHECK: %[[B:.*]] = scop.read
// CHECK: %[[SQUARE:.*]] = llvm.fmul %[[B]], %[[B]] : f64
// CHECK: %[[MINUS:.*]] = llvm.fneg %[[SQUARE]]
// CHECK: llvm.intr.fmuladd(%[[A]], %[[A]], %[[MINUS]])
// CHECK: } else {
void firstProduct(long n, double *a, const double *b) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      a[i * n + j] = a[i * n + j] * a[i * n + j] - b[i] * b[i];
}

// CHECK-LABEL: @hoistedProduct
// CHECK: llvm.fmul %{{[0-9]+}}, %{{[0-9]+}} : f64
// CHECK-NOT: fmuladd
// CHECK: } else {
void hoistedProduct(long n, double *restrict a, const double *b) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      a[i * n + j] += b[j] * b[j];
}
