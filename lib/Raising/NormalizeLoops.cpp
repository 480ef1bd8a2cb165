// From the structured loops of upstream dialects to `Loop`s.

#include "Nest.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Inner ops come first.
template <typename Op>
static SmallVector<Op> collect(Nest &nest) {
  SmallVector<Op> ops;
  nest.getBody().walk([&](Op op) { ops.push_back(op); });
  return ops;
}

static LogicalResult lowerAffine(Nest &nest) {
  MLIRContext *context = nest.region.getContext();
  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  target.addIllegalDialect<affine::AffineDialect>();
  // The original is valid, so whatever is left over is no error.
  ScopedDiagnosticHandler quiet(context, [](Diagnostic &) {});
  if (failed(applyPartialConversion(
          llvm::to_vector(llvm::make_pointer_range(nest.getBody())), target,
          std::move(patterns))))
    return nest.refuse(nest.region.getLoc(),
                       "an 'affine' op has no equivalent in 'scf'");
  return success();
}

/// Runs the iterations in order, and so the reductions.
static void serialize(IRRewriter &rewriter, scf::ParallelOp op) {
  rewriter.setInsertionPoint(op);
  auto reduce = cast<scf::ReduceOp>(op.getBody()->getTerminator());
  scf::LoopNest loops = scf::buildLoopNest(
      rewriter, op.getLoc(), op.getLowerBound(), op.getUpperBound(),
      op.getStep(), op.getInitVals(),
      [&](OpBuilder &builder, Location, ValueRange counters, ValueRange sums) {
        IRMapping mapping;
        auto copy = [&](Block &block, ValueRange arguments) {
          mapping.map(block.getArguments(), arguments);
          for (Operation &inner : block.without_terminator())
            builder.clone(inner, mapping);
        };
        copy(*op.getBody(), counters);
        scf::ValueVector next;
        for (auto [region, sum, operand] :
             llvm::zip(reduce.getReductions(), sums, reduce.getOperands())) {
          copy(region.front(), {sum, mapping.lookupOrDefault(operand)});
          next.push_back(
              mapping.lookupOrDefault(region.front().back().getOperand(0)));
        }
        return next;
      });
  rewriter.replaceOp(op, loops.results);
}

/// Moves the second region of a loop under its condition, into the first.
static void rotate(IRRewriter &rewriter, scf::WhileOp op) {
  scf::ConditionOp condition = op.getConditionOp();
  Value continues = condition.getCondition();
  SmallVector<Value> results(condition.getArgs());
  Block *after = op.getAfterBody();
  SmallVector<Value> next(op.getYieldOp().getOperands());
  Location loc = op.getLoc();
  rewriter.setInsertionPoint(condition);
  if (llvm::hasSingleElement(*after)) {
    for (Value &value : next)
      if (value.getParentBlock() == after)
        value = results[cast<BlockArgument>(value).getArgNumber()];
  } else {
    auto rest = scf::IfOp::create(rewriter, loc, op.getInits().getTypes(),
                                  continues, true, true);
    SmallVector<Value> unused;
    for (Type type : rest.getResultTypes())
      unused.push_back(ub::PoisonOp::create(rewriter, loc, type));
    rewriter.mergeBlocks(after, rest.thenBlock(), results);
    rewriter.setInsertionPointToEnd(rest.elseBlock());
    scf::YieldOp::create(rewriter, loc, unused);
    next = rest.getResults();
  }
  condition.erase();
  next.append(results);
  rewriter.setInsertionPoint(op);
  Loop loop = Loop::create(rewriter, loc, op.getInits(), *op.getBeforeBody(),
                           continues, next);
  rewriter.replaceOp(op, loop.getOp().getResults().take_back(results.size()));
}

static bool isDoWhile(scf::WhileOp op) {
  return llvm::hasSingleElement(*op.getAfterBody()) &&
         llvm::equal(op.getYieldOp().getOperands(),
                     op.getAfterArguments().take_front(op.getInits().size()));
}

static void turnIntoIfs(IRRewriter &rewriter, scf::IndexSwitchOp op) {
  Location loc = op.getLoc();
  rewriter.setInsertionPoint(op);
  Region *rest = &op.getDefaultRegion();
  auto build = [&](Value condition, Region &taken) {
    auto branch = scf::IfOp::create(rewriter, loc, op.getResultTypes(),
                                    condition, false, false);
    branch.getThenRegion().takeBody(taken);
    branch.getElseRegion().takeBody(*rest);
    return branch;
  };
  for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    Region chain;
    rewriter.createBlock(&chain);
    Value matches = arith::CmpIOp::create(
        rewriter, loc, arith::CmpIPredicate::eq, op.getArg(),
        arith::ConstantIndexOp::create(rewriter, loc, value));
    scf::YieldOp::create(rewriter, loc, build(matches, region).getResults());
    rest->takeBody(chain);
  }
  Operation *yield = rest->front().getTerminator();
  rewriter.inlineBlockBefore(&rest->front(), op);
  rewriter.replaceOp(op, yield->getOperands());
  rewriter.eraseOp(yield);
}

/// Whether all that is made of a loop's argument is cut down to `width` bits.
static bool hasOnlyLowUses(BlockArgument argument, unsigned width) {
  Loop loop(argument.getOwner());
  unsigned index = argument.getArgNumber();
  auto wraps = [](auto op) {
    return op && !op.hasNoSignedWrap() && !op.hasNoUnsignedWrap();
  };
  auto isSum = [&](Operation *op) { return wraps(dyn_cast<LLVM::AddOp>(op)); };
  auto seesHighBits = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (user == loop.getOp().getConditionOp())
      return use.getOperandNumber() != index + 1 ||
             !loop.getOp().getResult(index).use_empty();
    return !isSum(user) && !(wraps(dyn_cast<LLVM::TruncOp>(user)) &&
                             getWidth(user->getResult(0).getType()) <= width);
  };
  return !reaches(argument, seesHighBits, isSum);
}

/// LLVM widens a counter with zeros when the high bits do not matter, which
/// would pass for a promise that it does not start below zero.
static void restoreSigns(RewriterBase &rewriter, scf::WhileOp op) {
  rewriter.setInsertionPoint(op);
  for (auto [initial, argument] :
       llvm::zip(op.getInitsMutable(), op.getBeforeArguments()))
    if (auto wide = initial.get().getDefiningOp<LLVM::ZExtOp>();
        wide && !wide.getNonNeg() && wide.getArg().getType().isInteger(32) &&
        hasOnlyLowUses(argument, 32))
      initial.set(LLVM::SExtOp::create(rewriter, wide.getLoc(), wide.getType(),
                                       wide.getArg()));
}

/// Bufferization leaves loops that pass a memref on unchanged.
static void forwardUnchanged(LoopLikeOpInterface loop) {
  if (!isa<scf::ForOp, affine::AffineForOp>(*loop))
    return;
  for (auto [initial, argument, next, result] :
       llvm::zip(loop.getInits(), loop.getRegionIterArgs(),
                 loop.getYieldedValues(), loop->getResults()))
    if (next == argument) {
      result.replaceAllUsesWith(initial);
      Value(argument).replaceAllUsesWith(initial);
    }
}

static void inlineCall(IRRewriter &rewriter, func::CallOp call) {
  Block &body = *getPlainBody(call);
  IRMapping mapping;
  mapping.map(body.getArguments(), call.getOperands());
  rewriter.setInsertionPoint(call);
  for (Operation &op : body.without_terminator())
    rewriter.clone(op, mapping);
  rewriter.replaceOp(
      call, llvm::map_to_vector(body.getTerminator()->getOperands(),
                                [&](Value v) { return mapping.lookup(v); }));
}

LogicalResult raising::normalizeLoops(Nest &nest) {
  IRRewriter rewriter(nest.region.getContext());
  for (func::CallOp call : collect<func::CallOp>(nest))
    inlineCall(rewriter, call);
  llvm::for_each(collect<LoopLikeOpInterface>(nest), forwardUnchanged);
  for (memref::CopyOp op : collect<memref::CopyOp>(nest)) {
    rewriter.setInsertionPoint(op);
    linalg::makeMemRefCopyOp(rewriter, op.getLoc(), op.getSource(),
                             op.getTarget());
    rewriter.eraseOp(op);
  }
  for (linalg::LinalgOp op : collect<linalg::LinalgOp>(nest)) {
    rewriter.setInsertionPoint(op);
    if (!op.hasPureBufferSemantics() ||
        failed(linalg::linalgOpToLoops(rewriter, op)))
      return nest.refuse(op.getLoc(), "the op cannot be written as loops");
    rewriter.eraseOp(op);
  }
  if (llvm::any_of(collect<Operation *>(nest),
                   [](Operation *op) {
                     return isa_and_present<affine::AffineDialect>(
                         op->getDialect());
                   }) &&
      failed(lowerAffine(nest)))
    return failure();
  for (scf::ForallOp op : collect<scf::ForallOp>(nest)) {
    rewriter.setInsertionPoint(op);
    if (failed(scf::forallToForLoop(rewriter, op)))
      return nest.refuse(op.getLoc(), "the op cannot be written as loops");
  }
  for (scf::ParallelOp op : collect<scf::ParallelOp>(nest))
    serialize(rewriter, op);
  for (scf::IndexSwitchOp op : collect<scf::IndexSwitchOp>(nest))
    turnIntoIfs(rewriter, op);
  for (scf::WhileOp op : collect<scf::WhileOp>(nest))
    if (!isDoWhile(op))
      rotate(rewriter, op);
  llvm::for_each(collect<scf::ForOp>(nest), Loop::rotate);
  for (scf::WhileOp op : collect<scf::WhileOp>(nest))
    restoreSigns(rewriter, op);

  for (Operation *op : collect<Operation *>(nest))
    if (op->getNumRegions() != 0 && !isa<scf::WhileOp, scf::IfOp>(op))
      return nest.refuse(op->getLoc(), "'" + op->getName().getStringRef() +
                                           "' has regions of unknown meaning");
  return success();
}
