// The one form of loop that the readers produce.

#ifndef SCOP_RAISING_LOOP_H
#define SCOP_RAISING_LOOP_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::scop::raising {

/// A do-while loop: an `scf.while` with all its work in the first region. The
/// condition forwards the arguments of the next iteration, and then other
/// values that are wanted after the loop.
class Loop {
public:
  Loop(scf::WhileOp op) : op(op) {}
  explicit Loop(Block *body) : op(cast<scf::WhileOp>(body->getParentOp())) {}

  /// Takes the ops of `body`, which has an argument for each initial value.
  static Loop create(OpBuilder &builder, Location loc, ValueRange initial,
                     Block &body, Value continues, ValueRange forwarded);

  /// Replaces `op` with a guard around a do-while loop.
  static void rotate(scf::ForOp op);

  scf::WhileOp getOp() { return op; }
  Block *getBody() { return op.getBeforeBody(); }
  Value getCondition() { return op.getConditionOp().getCondition(); }
  OperandRange getForwarded() { return op.getConditionOp().getArgs(); }
  Value getInitial(BlockArgument argument) {
    return op.getInits()[argument.getArgNumber()];
  }
  Value getNext(BlockArgument argument) {
    return getForwarded()[argument.getArgNumber()];
  }

private:
  scf::WhileOp op;
};

/// Whether `value` may be taken to be anything.
bool isUndefined(Value value);
/// The values that `value` is one of; none if it is no mere choice.
SmallVector<Value, 2> getAlternatives(Value value);
/// Where only `argument == 0` is asked, LLVM puts 1 for a value that is not 0.
bool standsForNonZero(Value value, BlockArgument argument);

bool containsLoop(Operation *op);
unsigned getLoopDepth(Block &block);
/// Whether `inner` is `outer` or lies within it.
bool encloses(Block *outer, Block *inner);
/// Whether an op that `matches` uses `value`, directly or through ops that
/// `passes`.
bool reaches(Value value, function_ref<bool(OpOperand &)> matches,
             function_ref<bool(Operation *)> passes);

} // namespace mlir::scop::raising

#endif
