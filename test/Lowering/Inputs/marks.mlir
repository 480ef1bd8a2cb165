// Bounds and conditions that differ between lanes and between copies; strides
// of 0, 1, -1, 3 and a row; a branch on data, a division and library calls.
llvm.func @sqrt(f64) -> f64
llvm.func @tanh(f64) -> f64
llvm.func @kernel(%n: i64, %a: !llvm.ptr, %c: !llvm.ptr) @TARGET@ {
  %zero = arith.constant 0.0 : f64
  %none = arith.constant 0 : i64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [1280, 8] : f64
    %C = scop.array "C" of %c strides [320, 8] : f64
    %s = scop.scalar "s" phi : f64
    scop.stmt "[n] -> { Init[i, j] : 0 <= i < n and 0 <= j < n and j <= i + 9 }" {
    ^bb0(%i: i64, %j: i64):
      %x = scop.read %A "[n] -> { Init[i, j] -> A[i, n - j] }" : f64
      scop.write %x, %s : f64
    }
    scop.stmt "[n] -> { Add[i, j, k] : 0 <= i < n and 0 <= j < n and j <= i + 9 and j <= 2k and k < i }" {
    ^bb0(%i: i64, %j: i64, %k: i64):
      %x = scop.read %A "{ Add[i, j, k] -> A[i, k] }" : f64
      %y = scop.read %A "{ Add[i, j, k] -> A[k, j] }" : f64
      %z = scop.read %A "{ Add[i, j, k] -> A[j, k] }" : f64
      %old = scop.read %s : f64
      %p = arith.mulf %x, %y : f64
      %q = arith.subf %p, %z : f64
      %new = arith.addf %old, %q : f64
      scop.write %new, %s : f64
    }
    scop.stmt "[n] -> { Odd[i, j, k] : 0 <= i < n and 0 <= j < n and j <= i + 9 and 0 <= k < 9 and (k + j) mod 3 = 1 }" {
    ^bb0(%i: i64, %j: i64, %k: i64):
      %x = scop.read %A "{ Odd[i, j, k] -> A[k, 3j + 1] }" : f64
      %old = scop.read %s : f64
      %new = arith.addf %old, %x : f64
      scop.write %new, %s "{ Odd[i, j, k] -> s[] : i != j }" : f64
    }
    scop.stmt "[n] -> { Store[i, j] : 0 <= i < n and 0 <= j < n and j <= i + 9 and i + j != 12 }" {
    ^bb0(%i: i64, %j: i64):
      %v = scop.read %s : f64
      %positive = arith.cmpf ogt, %v, %zero : f64
      %r = scf.if %positive -> f64 {
        %root = llvm.call @sqrt(%v) {scop.unordered} : (f64) -> f64
        scf.yield %root : f64
      } else {
        %t = llvm.call @tanh(%v) {scop.unordered} : (f64) -> f64
        scf.yield %t : f64
      }
      %divides = arith.cmpi ne, %j, %none : i64
      scf.if %divides {
        %d = arith.divsi %i, %j : i64
        %f = arith.sitofp %d : i64 to f64
        %w = arith.addf %r, %f : f64
        scop.write %w, %C "{ Store[i, j] -> C[j, i] : j != 5 }" : f64
      }
    }
    scop.yield
  } schedule {
    loop @OUTER@ {
      loop @INNER@ {
        "{ Init[i, j] -> [i, j] }"
        loop { "{ Add[i, j, k] -> [i, j, k] }" }
        loop { "{ Odd[i, j, k] -> [i, j, k] }" }
        "{ Store[i, j] -> [i, j] }"
      }
    }
  }
  llvm.return
}
