#include "Loop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

Loop Loop::create(OpBuilder &builder, Location loc, ValueRange initial,
                  Block &body, Value continues, ValueRange forwarded) {
  OpBuilder inner = OpBuilder::atBlockEnd(&body);
  scf::ConditionOp::create(inner, loc, continues, forwarded);
  auto op = scf::WhileOp::create(
      builder, loc, forwarded.getTypes(), initial, nullptr,
      [&](OpBuilder &after, Location, ValueRange values) {
        scf::YieldOp::create(after, loc, values.take_front(initial.size()));
      });
  Block *before = op.getBeforeBody();
  before->getOperations().splice(before->end(), body.getOperations());
  for (auto [from, to] : llvm::zip(body.getArguments(), before->getArguments()))
    from.replaceAllUsesWith(to);
  return op;
}

void Loop::rotate(scf::ForOp op) {
  Location loc = op.getLoc();
  auto isBelowBound = [&](OpBuilder &builder, Value position) {
    return arith::CmpIOp::create(builder, loc,
                                 op.getUnsignedCmp()
                                     ? arith::CmpIPredicate::ult
                                     : arith::CmpIPredicate::slt,
                                 position, op.getUpperBound());
  };
  Operation *yield = op.getBody()->getTerminator();
  OpBuilder builder(yield);
  SmallVector<Value> next{
      arith::AddIOp::create(builder, loc, op.getInductionVar(), op.getStep())};
  Value continues = isBelowBound(builder, next.front());
  llvm::append_range(next, yield->getOperands());
  yield->erase();

  SmallVector<Value> initial{op.getLowerBound()};
  llvm::append_range(initial, op.getInitArgs());
  builder.setInsertionPoint(op);
  auto guard =
      scf::IfOp::create(builder, loc, op.getResultTypes(),
                        isBelowBound(builder, op.getLowerBound()), true, true);
  builder.setInsertionPointToEnd(guard.thenBlock());
  Loop loop = create(builder, loc, initial, *op.getBody(), continues, next);
  scf::YieldOp::create(builder, loc, loop.op.getResults().drop_front());
  builder.setInsertionPointToEnd(guard.elseBlock());
  scf::YieldOp::create(builder, loc, op.getInitArgs());
  op.replaceAllUsesWith(guard);
  op.erase();
}

bool raising::isUndefined(Value value) {
  return isa_and_present<ub::PoisonOp, LLVM::PoisonOp, LLVM::UndefOp>(
      value.getDefiningOp());
}

bool raising::containsLoop(Operation *op) {
  return op->walk([](scf::WhileOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

bool raising::encloses(Block *outer, Block *inner) {
  return outer->getParent()->isAncestor(inner->getParent());
}

bool raising::reaches(Value value, function_ref<bool(OpOperand &)> matches,
                      function_ref<bool(Operation *)> passes) {
  SetVector<Value> seen;
  seen.insert(value);
  for (size_t i = 0; i < seen.size(); ++i)
    for (OpOperand &use : Value(seen[i]).getUses()) {
      if (matches(use))
        return true;
      Operation *user = use.getOwner();
      if (isa<scf::YieldOp>(user) && isa<scf::IfOp>(user->getParentOp()))
        seen.insert(user->getParentOp()->getResult(use.getOperandNumber()));
      else if (passes(user))
        seen.insert_range(user->getResults());
    }
  return false;
}

unsigned raising::getLoopDepth(Block &block) {
  unsigned depth = 0;
  for (Operation &op : block)
    for (Region &region : op.getRegions())
      if (!region.empty())
        depth = std::max(depth,
                         getLoopDepth(region.front()) + isa<scf::WhileOp>(op));
  return depth;
}

/// What a choice takes on one side. Where `x == c` picks `c`, that is `x`.
static Value getChosen(Value condition, bool side, Value value) {
  auto test = condition.getDefiningOp<LLVM::ICmpOp>();
  auto equal = side ? LLVM::ICmpPredicate::eq : LLVM::ICmpPredicate::ne;
  return test && test.getPredicate() == equal && test.getRhs() == value &&
                 value.getDefiningOp<LLVM::ConstantOp>()
             ? test.getLhs()
             : value;
}

SmallVector<Value, 2> raising::getAlternatives(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    Loop loop(argument.getOwner());
    return {loop.getInitial(argument), loop.getNext(argument)};
  }
  Operation *op = value.getDefiningOp();
  unsigned index = cast<OpResult>(value).getResultNumber();
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return {Loop(loop).getForwarded()[index]};
  auto choose = [&](Value ifTrue, Value ifFalse) -> SmallVector<Value, 2> {
    return {getChosen(op->getOperand(0), true, ifTrue),
            getChosen(op->getOperand(0), false, ifFalse)};
  };
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return choose(branch.thenYield().getOperand(index),
                  branch.elseYield().getOperand(index));
  if (isa<LLVM::SelectOp, arith::SelectOp>(op))
    return choose(op->getOperand(1), op->getOperand(2));
  return {};
}

bool raising::standsForNonZero(Value value, BlockArgument argument) {
  auto isZeroTest = [](Operation *user) {
    auto test = dyn_cast<LLVM::ICmpOp>(user);
    return test && matchPattern(test.getRhs(), m_Zero()) &&
           llvm::is_contained(
               {LLVM::ICmpPredicate::eq, LLVM::ICmpPredicate::ne},
               test.getPredicate());
  };
  return matchPattern(value, m_One()) &&
         llvm::all_of(argument.getUsers(), isZeroTest);
}
