// An in-place sweep, and then a row of differences that reads one element ahead.
func.func @sweeps(%n: i64, %a: !llvm.ptr, %x: !llvm.ptr, %y: !llvm.ptr) {
  %eight = arith.constant 8 : i64
  %row = arith.muli %n, %eight : i64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [%row, 8] : f64
    %X = scop.array "X" of %x strides [8] : f64
    %Y = scop.array "Y" of %y strides [8] : f64
    scop.stmt "[n] -> { Sweep[i, j] : 0 < i < n and 0 < j < n - 1 }" {
    ^bb0(%i: i64, %j: i64):
      %above = scop.read %A "{ Sweep[i, j] -> A[i - 1, j + 1] }" : f64
      %left = scop.read %A "{ Sweep[i, j] -> A[i, j - 1] }" : f64
      %new = arith.subf %above, %left : f64
      scop.write %new, %A "{ Sweep[i, j] -> A[i, j] }" : f64
    }
    scop.stmt "[n] -> { Square[i] : 0 <= i < n }" {
    ^bb0(%i: i64):
      %old = scop.read %X "{ Square[i] -> X[i] }" : f64
      %new = arith.mulf %old, %old : f64
      scop.write %new, %X "{ Square[i] -> X[i] }" : f64
    }
    scop.stmt "[n] -> { Step[i] : 0 <= i < n - 1 }" {
    ^bb0(%i: i64):
      %here = scop.read %X "{ Step[i] -> X[i] }" : f64
      %next = scop.read %X "{ Step[i] -> X[i + 1] }" : f64
      %step = arith.subf %next, %here : f64
      scop.write %step, %Y "{ Step[i] -> Y[i] }" : f64
    }
    scop.yield
  } schedule {
    loop { loop { "{ Sweep[i, j] -> [i, j] }" } }
    loop { "{ Square[i] -> [i] }" }
    loop { "{ Step[i] -> [i] }" }
  }
  return
}
