// RUN: scop-opt %s --scop-remap='storage=s relation="{ Copy[i] -> B[i] }"' -o %t
// RUN: FileCheck %s --check-prefix=SCALAR < %t
// RUN: %same_bits %s %t
// SCALAR: scop.read %B "{ Use[i] -> B[i] }" was "{ Use[i] -> s[] }"

// RUN: scop-opt %s --scop-remap='storage=B relation="{ Use[i] -> A[i] }"' -o %t
// RUN: FileCheck %s --check-prefix=READ < %t
// RUN: %same_bits %s %t
// READ: scop.read %A "{ Use[i] -> A[i] }" was "{ Use[i] -> B[i] }"

// RUN: scop-opt %s --scop-remap='storage=C relation="[n] -> { Copy[i] -> C[n - 1] }"' -o %t
// RUN: FileCheck %s --check-prefix=WRITE < %t
// RUN: %same_bits %s %t
// WRITE: "[n] -> { Copy[i] -> C[-1 + n] }" was

// RUN: not scop-opt %s --scop-remap='storage=s relation="{ Copy[i] -> C[i] }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CLOBBER
// CLOBBER: cannot remap s: Copy would overwrite its value in C before Use reads it, as in { Copy[i = 0] -> Use[

// RUN: not scop-opt %s --scop-remap='storage=s relation="{ Copy[i] -> A[i] }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: Copy would write an element of A that the source may not

// RUN: not scop-opt %s --scop-remap='storage=s relation="{ Copy[i] -> B[0] }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FINAL
// FINAL: Copy would overwrite the final value of B

// RUN: not scop-opt %s --scop-remap='storage=s relation="{ Copy[i] -> B[i] : i > 0 }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PARTIAL
// PARTIAL: Copy has no element of B for a value that Use reads

// RUN: not scop-opt %s --scop-remap='storage=s relation="{ Copy[i] -> B[j] }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SEVERAL
// SEVERAL: an instance of Copy would have several elements

// RUN: not scop-opt %s --scop-remap='storage=s relation="[m] -> { Copy[i] -> B[m] }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PARAM
// PARAM: the region has no parameter m

// RUN: not scop-opt %s --scop-remap='storage=B relation="{ Use[i] -> A[i + 1] }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: A is not known to hold the value that Use reads

// RUN: not scop-opt %s --scop-remap='storage=B relation="{ Copy[i] -> C[i] }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NEEDED
// NEEDED: Use reads the value that Copy writes to B

// RUN: not scop-opt %s --scop-remap='storage=B relation="{ Use[i] -> A[i, i] }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RANK
// RANK: expected a relation from Use to A with 1 subscripts

// RUN: not scop-opt %s --scop-remap='storage=s relation="{ Copy[i] -> }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MALFORMED
// MALFORMED: expected a relation in isl's notation

// RUN: not scop-opt %s --scop-remap='storage=t relation="{ Copy[i] -> B[i] }"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING
// MISSING: no region has storage named "t"

func.func @remap(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" : f64
    scop.stmt "[n] -> { Copy[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Copy[i] -> A[i] }" : f64
      scop.write %x, %s : f64
      scop.write %x, %B "{ Copy[i] -> B[i] }" : f64
      scop.write %zero, %C "{ Copy[i] -> C[i] }" : f64
    }
    scop.stmt "[n] -> { Use[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %s : f64
      %y = scop.read %B "{ Use[i] -> B[i] }" : f64
      %z = arith.mulf %x, %y : f64
      scop.write %z, %C "{ Use[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Copy[i] -> [i] }"
      "{ Use[i] -> [i] }"
    }
  }
  return
}
