func.func @product(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  %eight = arith.constant 8 : i64
  %row = arith.muli %n, %eight : i64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [%row, 8] extent "[n] -> { A[i, j] : 0 <= i, j < n }" : f64
    %B = scop.array "B" of %b strides [%row, 8] extent "[n] -> { B[i, j] : 0 <= i, j < n }" : f64
    %C = scop.array "C" of %c strides [%row, 8] extent "[n] -> { C[i, j] : 0 <= i, j < n }" : f64
    %sum = scop.scalar "sum" phi : f64
    scop.stmt "[n] -> { Init[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      scop.write %zero, %sum : f64
    }
    scop.stmt "[n] -> { Add[i, j, k] : 0 <= i, j, k < n }" {
    ^bb0(%i: i64, %j: i64, %k: i64):
      %old = scop.read %sum : f64
      %x = scop.read %A "{ Add[i, j, k] -> A[i, k] }" : f64
      %y = scop.read %B "{ Add[i, j, k] -> B[k, j] }" : f64
      %p = arith.mulf %x, %y : f64
      %new = arith.addf %old, %p : f64
      scop.write %new, %sum : f64
    }
    scop.stmt "[n] -> { Store[i, j] : 0 <= i, j < n }" {
    ^bb0(%i: i64, %j: i64):
      %total = scop.read %sum : f64
      scop.write %total, %C "{ Store[i, j] -> C[i, j] }" : f64
    }
    scop.yield
  } schedule {
    loop {
      loop {
        "{ Init[i, j] -> [i, j] }"
        loop { "{ Add[i, j, k] -> [i, j, k] }" }
        "{ Store[i, j] -> [i, j] }"
      }
    }
  }
  return
}
