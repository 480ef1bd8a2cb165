// RUN: scop-opt %s --scop-simplify --remarks-filter=scop-simplify -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %same_bits %s %t

// A second run changes nothing.
// RUN: scop-opt %t --scop-simplify | diff - %t

// Also a may-write, and across statements.
// CHECK-LABEL: @overwritten(
// CHECK-NOT: Clear
// CHECK-NOT: scf.if
// CHECK: scop.write
// CHECK-NOT: scop.write
// CHECK: } schedule
// REMARK: overwritten=2
func.func @overwritten(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { Clear[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      scop.write %zero, %C "{ Clear[i] -> C[i] }" : f64
    }
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        scop.write %one, %C "{ S[i] -> C[i] }" : f64
      }
      scop.write %x, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Clear[i] -> [i] }"
    }
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// A may-write ends nothing.
// CHECK-LABEL: @perhaps_overwritten(
// CHECK-COUNT-3: scop.write
func.func @perhaps_overwritten(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      scop.write %one, %C "{ S[i] -> C[i] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      scf.if %positive {
        scop.write %x, %C "{ S[i] -> C[i] }" : f64
      }
      %negative = arith.cmpf olt, %x, %zero : f64
      %slot = arith.extui %negative : i1 to i64
      %p = llvm.getelementptr %c[%slot] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      scop.write %zero, %C at %p "{ S[i] -> C[t] : 0 <= t <= 1 }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @read_in_between(
// CHECK-COUNT-3: scop.write
func.func @read_in_between(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      scop.write %one, %C "{ S[i] -> C[i] }" : f64
      %x = scop.read %C "{ S[i] -> C[1] }" : f64
      scop.write %x, %B "{ S[i] -> B[i] }" : f64
      scop.write %zero, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// The next trip of an inner loop reads what the last one wrote.
// CHECK-LABEL: @read_by_inner_loop(
// CHECK-COUNT-3: scop.write
func.func @read_by_inner_loop(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %first = arith.constant 0 : i64
      %step = arith.constant 1 : i64
      scf.for %k = %first to %i step %step : i64 {
        %x = scop.read %C "{ S[i] -> C[i] }" : f64
        %y = arith.addf %x, %one : f64
        scop.write %y, %B "{ S[i] -> B[i] }" : f64
        scop.write %y, %C "{ S[i] -> C[i] }" : f64
      }
      scop.write %zero, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @partial_writes(
// CHECK: scop.write %{{.*}}, %C "{ S[i] -> C[i] }"
// CHECK-NOT: scop.write
// REMARK: coalesced=1
func.func @partial_writes(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      scop.write %x, %C "{ S[i] -> C[i] : i < 5 }" : f64
      scop.write %x, %C "{ S[i] -> C[i] : i >= 3 }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @known_value(
// CHECK-NOT: %A = 
// CHECK: Clear[i]
// CHECK-NOT: S[i]
// REMARK: redundant=2
func.func @known_value(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { Clear[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      scop.write %zero, %C "{ Clear[i] -> C[i] }" : f64
    }
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      scop.write %x, %A "{ S[i] -> A[i] }" : f64
      scop.write %zero, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Clear[i] -> [i] }"
    }
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// The element may have changed since it was read.
// CHECK-LABEL: @restored(
// CHECK-COUNT-2: scop.write
func.func @restored(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %C "{ S[i] -> C[i] }" : f64
      %positive = arith.cmpf ogt, %x, %zero : f64
      %slot = arith.extui %positive : i1 to i64
      %p = llvm.getelementptr %c[%slot] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      scop.write %one, %C at %p "{ S[i] -> C[t] : 0 <= t <= 1 }" : f64
      scop.write %x, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @reused(
// CHECK: scop.read
// CHECK-NOT: scop.read
// CHECK: } schedule
// REMARK: reused=2
func.func @reused(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      %y = scop.read %A "{ S[i] -> A[i] }" : f64
      %z = arith.mulf %x, %y : f64
      scop.write %z, %B "{ S[i] -> B[i] }" : f64
      %w = scop.read %B "{ S[i] -> B[i] }" : f64
      scop.write %w, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @empty(
// CHECK-NOT: %B = 
// CHECK-NOT: Never
// CHECK: "[n] -> { S[i] : 2 <= i < n }"
// CHECK: "{ S[i] -> C[i] }"
// REMARK: empty=2
// REMARK-SAME: shrunk=1
func.func @empty(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { Never[i] : n <= i < n }" {
    ^bb0(%i: i64):
      scop.write %one, %B "{ Never[i] -> B[i] }" : f64
    }
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      scop.write %one, %B "{ S[i] -> B[i] : i < 0 }" : f64
      scop.write %one, %C "{ S[i] -> C[i] : i >= 2 }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Never[i] -> [i] }"
    }
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// A sum that only feeds itself.
// CHECK-LABEL: @unused_cycle(
// CHECK-NOT: scop.scalar
// CHECK-NOT: scop.read
// CHECK: scop.write
// CHECK-NOT: scop.write
// CHECK: } schedule
func.func @unused_cycle(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "{ Init[] }" {
      scop.write %zero, %s : f64
    }
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %old = scop.read %s : f64
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      %new = arith.addf %old, %x : f64
      scop.write %new, %s : f64
      scop.write %one, %C "{ S[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    "{ Init[] -> [] }"
    loop {
      "{ S[i] -> [i] }"
    }
  }
  return
}

// Only the last instance matters.
// CHECK-LABEL: @last_value(
// CHECK: S[i = -1 + n] : n > 0
func.func @last_value(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %result = scop.region -> f64 {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "{ Init[] }" {
      scop.write %zero, %s : f64
    }
    scop.stmt "[n] -> { S[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ S[i] -> A[i] }" : f64
      scop.write %x, %s : f64
    }
    scop.yield %s : !scop.storage
  } schedule {
    "{ Init[] -> [] }"
    loop {
      "{ S[i] -> [i] }"
    }
  }
  llvm.store %result, %c : f64, !llvm.ptr
  return
}

// CHECK-LABEL: @peeled(
// CHECK: "[n] -> { First[i] : 0 <= i < n }"
// CHECK: "{ First[i] -> A[i] }"
// CHECK-NOT: Rest
// REMARK: merged=1
func.func @peeled(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { First[i] : i = 0 and n > 0 }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ First[i] -> A[0] }" : f64
      scop.write %x, %C "{ First[i] -> C[0] }" : f64
    }
    scop.stmt "[n] -> { Rest[i] : 0 < i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Rest[i] -> A[i] }" : f64
      scop.write %x, %C "{ Rest[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ First[i] -> [i] }"
      "{ Rest[i] -> [i] }"
    }
  }
  return
}

// Two versions of a loop, which read in different orders.
// CHECK-LABEL: @versioned(
// CHECK: "[n] -> { Short[i] : 0 <= i < n }"
// CHECK-NOT: Long
func.func @versioned(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { Short[i] : 0 <= i < n <= 3 }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Short[i] -> A[i] }" : f64
      %y = scop.read %B "{ Short[i] -> B[i] }" : f64
      %z = arith.subf %x, %y : f64
      scop.write %z, %C "{ Short[i] -> C[i] }" : f64
    }
    scop.stmt "[n] -> { Long[i] : 0 <= i < n and n > 3 }" {
    ^bb0(%i: i64):
      %y = scop.read %B "{ Long[i] -> B[i] }" : f64
      %x = scop.read %A "{ Long[i] -> A[i] }" : f64
      %z = arith.subf %x, %y : f64
      scop.write %z, %C "{ Long[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Short[i] -> [i] }"
    }
    loop {
      "{ Long[i] -> [i] }"
    }
  }
  return
}

// The same ops, but only one version reads the old value.
// CHECK-LABEL: @reads_across_write(
// CHECK: Short[i]
// CHECK: Long[i]
func.func @reads_across_write(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { Short[i] : 0 <= i < n <= 3 }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Short[i] -> A[1] }" : f64
      scop.write %one, %A "{ Short[i] -> A[i] }" : f64
      scop.write %x, %C "{ Short[i] -> C[i] }" : f64
    }
    scop.stmt "[n] -> { Long[i] : 0 <= i < n and n > 3 }" {
    ^bb0(%i: i64):
      scop.write %one, %A "{ Long[i] -> A[i] }" : f64
      %x = scop.read %A "{ Long[i] -> A[1] }" : f64
      scop.write %x, %C "{ Long[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Short[i] -> [i] }"
    }
    loop {
      "{ Long[i] -> [i] }"
    }
  }
  return
}

// CHECK-LABEL: @adjacent_loops(
// CHECK: Low[i]
// CHECK: High[i]
func.func @adjacent_loops(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %one = arith.constant 1.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { Low[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      scop.write %one, %C "{ Low[i] -> C[i] }" : f64
    }
    scop.stmt "[n] -> { High[i] : 0 <= n <= i < 20 }" {
    ^bb0(%i: i64):
      scop.write %one, %C "{ High[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ Low[i] -> [i] }"
    }
    loop {
      "{ High[i] -> [i] }"
    }
  }
  return
}

// Each would have to cross an instance that it depends on.
// CHECK-LABEL: @not_merged(
// CHECK: First[i]
// CHECK: Rest[i]
func.func @not_merged(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    scop.stmt "[n] -> { First[i] : i = 0 and n > 0 }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ First[i] -> A[0] }" : f64
      scop.write %x, %C "{ First[i] -> C[0] }" : f64
    }
    scop.stmt "[n] -> { Between[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Between[i] -> A[i] }" : f64
      %y = arith.addf %x, %x : f64
      scop.write %y, %A "{ Between[i] -> A[i] }" : f64
    }
    scop.stmt "[n] -> { Rest[i] : 0 < i < n }" {
    ^bb0(%i: i64):
      %x = scop.read %A "{ Rest[i] -> A[i] }" : f64
      scop.write %x, %C "{ Rest[i] -> C[i] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      "{ First[i] -> [i] }"
      "{ Between[i] -> [i] }"
      "{ Rest[i] -> [i] }"
    }
  }
  return
}
