// MLIR's parser binds the first use to the later definition, and frees that at the error.
// The settings make glibc spoil freed memory.
// RUN: env MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 \
// RUN:   not scop-opt %s 2>&1 | FileCheck %s

func.func @main(%a: !llvm.ptr) {
  %x = scop.read %A "{ S[i] -> A[i] }" : f64
  scop.region {
    %A = scop.array "A" of %a strides [8] : f64
  ^second:
    // CHECK: :[[@LINE+1]]:5: error: {{.*}}broken
    broken
  }
}
