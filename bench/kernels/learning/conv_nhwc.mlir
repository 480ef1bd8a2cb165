// A convolution layer in row, column, channel layout, as one linalg op.
// Workload: conv_memrefs
!volume = memref<?x?x?x?xf32>
func.func @kernel(%in: !volume, %weights: !volume, %out: !volume)
    attributes {llvm.emit_c_interface} {
  linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>}
      ins(%in, %weights : !volume, !volume) outs(%out : !volume)
  return
}
