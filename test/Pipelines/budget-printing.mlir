// isl's printer crashes if the budget ends within it. A pass that gives up leaves the region as it
// was, so each of these stops an operation later, and the last gets through. The print of the new
// domain begins after about 6,000.
// RUN: %python -c "print('--pass-pipeline=builtin.module(' \
// RUN:   + ','.join(f'scop-simplify{{budget={n}}}' for n in [*range(4500, 8000), 0]) + ')')" > %t.passes
// RUN: scop-opt %s @%t.passes --verify-each=false --remarks-filter-missed=scop-simplify 2>&1 \
// RUN:   | FileCheck %s

// CHECK: the budget of isl operations is spent
// CHECK: scop.stmt "[n] -> { S[i] : {{.*}}i >= 3
func.func @shrinks(%a: !llvm.ptr, %n: i64, %x: f64) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n and (i mod 3 = 0 or exists e: n <= 3e <= 2i and 5e < 3n) }" {
    ^bb0(%i: i64):
      scop.write %x, %A "{ S[i] -> A[i] : i >= 2 }" : f64
    }
    scop.yield
  } schedule {
    loop { "{ S[i] -> [i] }" }
  }
  return
}
