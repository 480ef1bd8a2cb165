// A loop that swaps two pointers in each iteration reads one array on even
// steps and the other on odd ones. With the work written out for both, every
// access has a fixed base.

#include "Loop.h"
#include "Nest.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// The other pointer that `argument` trades places with, or null.
static BlockArgument getPartner(Loop loop, BlockArgument argument) {
  auto next = dyn_cast<BlockArgument>(loop.getNext(argument));
  bool swaps = isa<LLVM::LLVMPointerType>(argument.getType()) && next &&
               next != argument && next.getOwner() == loop.getBody() &&
               loop.getNext(next) == argument;
  return swaps ? next : nullptr;
}

/// From the first to the last op of the body that depends on `pointers`.
static SmallVector<Operation *> getWork(Block &body,
                                        ArrayRef<BlockArgument> pointers) {
  llvm::SetVector<Value> tainted(pointers.begin(), pointers.end());
  Operation *first = nullptr, *last = nullptr;
  for (size_t i = 0; i < tainted.size(); ++i)
    for (Operation *user : tainted[i].getUsers()) {
      Operation *op = body.findAncestorOpInBlock(*user);
      if (op == body.getTerminator())
        continue;
      tainted.insert_range(op->getResults());
      first = !first || op->isBeforeInBlock(first) ? op : first;
      last = !last || last->isBeforeInBlock(op) ? op : last;
    }
  if (!first)
    return {};
  return llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(first->getIterator(), std::next(last->getIterator()))));
}

/// Gives the loop a counter from zero, as its first argument.
static Loop addCounter(Loop loop) {
  scf::WhileOp op = loop.getOp();
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  SmallVector<Value> initial = {arith::ConstantIntOp::create(builder, 0, 64)};
  llvm::append_range(initial, op.getInits());
  Value one = arith::ConstantIntOp::create(builder, 1, 64);
  Value counter =
      loop.getBody()->insertArgument(0u, one.getType(), op.getLoc());

  Value continues = loop.getCondition();
  auto atEnd = OpBuilder::atBlockTerminator(loop.getBody());
  SmallVector<Value> forwarded = {arith::AddIOp::create(
      atEnd, op.getLoc(), counter, one, arith::IntegerOverflowFlags::nsw)};
  llvm::append_range(forwarded, loop.getForwarded());
  op.getConditionOp().erase();
  Loop counted = Loop::create(builder, op.getLoc(), initial, *loop.getBody(),
                              continues, forwarded);
  op.replaceAllUsesWith(counted.getOp().getResults().drop_front());
  op.erase();
  return counted;
}

static SmallVector<BlockArgument> getSwapped(Loop loop) {
  return llvm::filter_to_vector(
      loop.getBody()->getArguments(),
      [&](BlockArgument a) { return getPartner(loop, a); });
}

static void alternate(Loop loop) {
  SmallVector<BlockArgument> pointers = getSwapped(loop);
  SmallVector<Operation *> work = getWork(*loop.getBody(), pointers);
  llvm::SmallPtrSet<Operation *, 16> inside(work.begin(), work.end());
  SmallVector<Value> escaping;
  for (Operation *op : work)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return !inside.contains(
                loop.getBody()->findAncestorOpInBlock(*user));
          }))
        escaping.push_back(result);

  ImplicitLocOpBuilder builder(loop.getOp().getLoc(), work.front());
  Value one = arith::ConstantIntOp::create(builder, 1, 64);
  Value parity =
      arith::AndIOp::create(builder, loop.getBody()->getArgument(0), one);
  Value isOdd =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, parity, one);
  auto branch =
      scf::IfOp::create(builder, ValueRange(escaping).getTypes(), isOdd,
                        /*addThenBlock=*/true, /*addElseBlock=*/true);
  for (Block *arm : {branch.thenBlock(), branch.elseBlock()}) {
    IRMapping mapping;
    for (BlockArgument pointer : pointers)
      mapping.map(pointer, loop.getInitial(arm == branch.thenBlock()
                                               ? getPartner(loop, pointer)
                                               : pointer));
    builder.setInsertionPointToEnd(arm);
    for (Operation *op : work)
      builder.clone(*op, mapping);
    scf::YieldOp::create(builder,
                         llvm::map_to_vector(escaping, [&](Value value) {
                           return mapping.lookup(value);
                         }));
  }
  for (auto [value, result] : llvm::zip(escaping, branch.getResults()))
    value.replaceAllUsesWith(result);
  for (Operation *op : llvm::reverse(work))
    op->erase();
}

void raising::unswapBuffers(Nest &nest) {
  // One loop only, since each doubles the code.
  scf::WhileOp found;
  nest.getBody().walk([&](scf::WhileOp op) {
    if (!getWork(*op.getBeforeBody(), getSwapped(op)).empty())
      found = op;
  });
  if (found)
    alternate(addCounter(found));
}
