#include "CompactCopy.h"

#include "ScopDialect/Analysis/Target.h"
#include "ScopDialect/Analysis/TinySizes.h"
#include "Structured.h"
#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::scop;

bool scop::deservesCompactCopy(RegionOp region) {
  Region &original = region.getFallback();
  return !original.empty() && original.getOps<RegionOp>().empty() &&
         (!original.hasOneBlock() ||
          llvm::any_of(original.getOps(),
                       [](Operation &op) { return op.getNumRegions() != 0; }));
}

/// Whether `value` is there before `region`, or can be computed at any time.
static bool isAtHand(RegionOp region, Value value) {
  Operation *op = value.getDefiningOp();
  return !op || op->getParentOp() != region ||
         ((isPure(op) || isa<memref::DimOp>(op)) && !mayTrap(op) &&
          op->getNumRegions() == 0 &&
          llvm::all_of(op->getOperands(), [&](Value operand) {
            return isAtHand(region, operand);
          }));
}

static Value recompute(OpBuilder &builder, RegionOp region, Value value,
                       IRMapping &mapping) {
  if (Operation *op = value.getDefiningOp();
      op && op->getParentOp() == region && !mapping.contains(value)) {
    for (Value operand : op->getOperands())
      recompute(builder, region, operand, mapping);
    builder.clone(*op, mapping);
  }
  return mapping.lookupOrDefault(value);
}

/// Only `scf` loops and branches pass an annotation on to LLVM.
static void lowerToScf(scf::ExecuteRegionOp code) {
  IRRewriter rewriter(code);
  code.walk([&](linalg::LinalgOp op) {
    rewriter.setInsertionPoint(op);
    if (op.hasPureBufferSemantics() &&
        succeeded(linalg::linalgOpToLoops(rewriter, op)))
      rewriter.eraseOp(op);
  });
  SmallVector<Operation *> affineOps;
  code.walk([&](Operation *op) {
    if (op->getName().getDialectNamespace() == "affine")
      affineOps.push_back(op);
  });
  RewritePatternSet patterns(code.getContext());
  populateAffineToStdConversionPatterns(patterns);
  (void)applyOpPatternsGreedily(
      affineOps, std::move(patterns),
      GreedyRewriteConfig().enableFolding(false).setStrictness(
          GreedyRewriteStrictness::ExistingOps));
}

static void keepCompact(scf::ExecuteRegionOp code) {
  auto annotate = [](Operation *op) { keepRolled(op, /*mayVectorize=*/false); };
  code.walk([&](scf::ForOp loop) { annotate(loop); });
  if (code.getRegion().hasOneBlock())
    return;
  DominanceInfo dominance;
  CFGLoopInfo loops(dominance.getDomTree(&code.getRegion()));
  for (CFGLoop *loop : loops.getLoopsInPreorder())
    if (Block *latch = loop->getLoopLatch();
        latch && isa<LLVM::BrOp, LLVM::CondBrOp>(latch->getTerminator()))
      annotate(latch->getTerminator());
}

void scop::addCompactCopy(RegionOp region, ArrayRef<ParamOp> sizes) {
  if (sizes.empty() || !llvm::all_of(sizes, [&](ParamOp size) {
        return isAtHand(region, size.getValue());
      }))
    return;
  Region original;
  original.takeBody(region.getFallback());
  ImplicitLocOpBuilder builder(region.getLoc(), region.getContext());
  builder.createBlock(&region.getFallback());
  IRMapping mapping;
  Value areTiny = emitAreBelow(
      builder,
      llvm::map_to_vector(sizes,
                          [&](ParamOp size) {
                            return recompute(builder, region, size.getValue(),
                                             mapping);
                          }),
      getTinyLimit(region));
  auto choice = scf::IfOp::create(builder, region.getResultTypes(),
                                  LLVM::FreezeOp::create(builder, areTiny),
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  YieldOp::create(builder, choice.getResults());

  for (Block *arm : {choice.thenBlock(), choice.elseBlock()}) {
    builder.setInsertionPointToStart(arm);
    Region copy;
    IRMapping copies;
    original.cloneInto(&copy, copies);
    scf::ExecuteRegionOp code = execute(builder, copy);
    scf::YieldOp::create(builder, code.getResults());
    if (arm == choice.thenBlock()) {
      lowerToScf(code);
      keepCompact(code);
    }
  }
}
