// Settles which products are fused with sums.
//
// The `contract` flag, flang's default, leaves that to the code generator. It
// would choose anew in each copy of a statement, so that the edge of a tile
// could round unlike its middle, and both unlike the original.

#include "Nest.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;
using LLVM::FastmathFlags;

/// Where `reassoc` is set, the source has given up on particular bits.
static bool mayOnlyContract(Operation *op) {
  FastmathFlags flags =
      cast<LLVM::FastmathFlagsInterface>(op).getFastmathAttr().getValue();
  return bitEnumContainsAll(flags, FastmathFlags::contract) &&
         !bitEnumContainsAll(flags, FastmathFlags::reassoc);
}

/// As the code generator would in the original: the first operand that is a
/// product in the same block with no other use.
static void fuse(IRRewriter &rewriter, Operation *sum) {
  for (unsigned side : {0, 1}) {
    auto product = sum->getOperand(side).getDefiningOp<LLVM::FMulOp>();
    if (!product || !product->hasOneUse() ||
        product->getBlock() != sum->getBlock() || !mayOnlyContract(product))
      continue;
    rewriter.setInsertionPoint(sum);
    Value factor = product.getLhs(), addend = sum->getOperand(1 - side);
    if (isa<LLVM::FSubOp>(sum)) {
      Value &subtracted = side == 0 ? addend : factor;
      subtracted = LLVM::FNegOp::create(rewriter, sum->getLoc(), subtracted);
    }
    rewriter.replaceOpWithNewOp<LLVM::FMulAddOp>(sum, factor, product.getRhs(),
                                                 addend);
    return rewriter.eraseOp(product);
  }
}

void raising::settleContraction(Nest &nest) {
  IRRewriter rewriter(nest.region.getContext());
  nest.getBody().walk([&](Operation *op) {
    if (isa<LLVM::FAddOp, LLVM::FSubOp>(op) && mayOnlyContract(op))
      fuse(rewriter, op);
  });
  // No pass may now bring a product together with another sum.
  nest.getBody().walk([](LLVM::FMulOp product) {
    if (mayOnlyContract(product))
      product.setFastmathFlags(
          bitEnumClear(product.getFastmathFlags(), FastmathFlags::contract));
  });
}
