// A min-plus product: one squaring step towards all shortest paths.
// Workload: product_memrefs
func.func @kernel(%a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>)
    attributes {llvm.emit_c_interface} {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?xf64>, memref<?x?xf64>) outs(%c : memref<?x?xf64>) {
  ^bb0(%x: f64, %y: f64, %best: f64):
    %length = arith.addf %x, %y : f64
    %shorter = arith.cmpf olt, %length, %best : f64
    %next = arith.select %shorter, %length, %best : f64
    linalg.yield %next : f64
  }
  return
}
