// RUN: scop-opt %s --scop-raise --remarks-filter=scop-raise 2>&1 | FileCheck %s

// CHECK:     :[[@LINE+3]]:{{.*}}works on tensors{{.*}}bufferize first
// CHECK-NOT: scop.region
func.func @product(%a: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %a : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
