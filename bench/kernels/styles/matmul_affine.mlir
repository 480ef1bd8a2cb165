// The textbook product as affine loops with a carried accumulator.
// Workload: product_memrefs
func.func @kernel(%a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %m = memref.dim %a, %c0 : memref<?x?xf64>
  %k = memref.dim %a, %c1 : memref<?x?xf64>
  %n = memref.dim %b, %c1 : memref<?x?xf64>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %sum = affine.for %p = 0 to %k iter_args(%acc = %zero) -> f64 {
        %x = affine.load %a[%i, %p] : memref<?x?xf64>
        %y = affine.load %b[%p, %j] : memref<?x?xf64>
        %next = math.fma %x, %y, %acc : f64
        affine.yield %next : f64
      }
      affine.store %sum, %c[%i, %j] : memref<?x?xf64>
    }
  }
  return
}
