// Emits the ops of one statement for one copy.

#ifndef SCOP_LOWERING_COPYEMITTER_H
#define SCOP_LOWERING_COPYEMITTER_H

#include "Statement.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::scop {

/// Emits one copy of a statement. A value stays a scalar for as long as it is
/// the same in all lanes.
class CopyEmitter {
public:
  CopyEmitter(Lowering &lowering, const Node &call, Copy &copy)
      : lowering(lowering), emitter(lowering.emitter), call(call), copy(copy) {}

  void emitStatement() {
    emitOps(*StmtOp(call.statement).getBody(), copy.mask);
  }

private:
  Value lookup(Value value);
  SmallVector<Value> lookupAll(ValueRange range) {
    return llvm::map_to_vector(range, [&](Value v) { return lookup(v); });
  }
  void emitOps(iterator_range<Block::iterator> ops, const Mask &mask);
  SmallVector<Value> emitArm(Block &arm, const Mask &mask);
  SmallVector<Value> emitArmInLane(Block &arm, Value lane, ValueRange results);
  void emitAccess(AccessOp access, const Mask &outer);
  bool visitsRowBriefly(const Address &address, ArrayRef<Index> subscripts,
                        int64_t size);
  Value emitLoad(AccessOp read, const Address &address, const Mask &mask);
  void emitScalarAccess(AccessOp access, Value condition);
  void emitControlFlow(Operation *op);
  void emitPredicated(scf::IfOp branch, const Mask &mask);
  void emitDivergentLoop(scf::WhileOp loop, const Mask &mask);
  SmallVector<Value> emitOp(Operation *op, const Mask &mask);
  SmallVector<Value> clone(Operation *op, ArrayRef<Value> operands);
  SmallVector<Value> cloneIf(Value condition, Operation *op,
                             ArrayRef<Value> operands);
  SmallVector<Value> emitPerLane(Operation *op, ArrayRef<Value> operands,
                                 const Mask &mask);
  Value emitDot(Value lhs, Value rhs);
  Value emitSquareRoot(Operation *call, Value operand, const Mask &mask);

  Lowering &lowering;
  Emitter &emitter;
  const Node &call;
  Copy &copy;
  IRMapping values;
  /// How often each storage has been written; later loads are new ones.
  DenseMap<Operation *, int64_t> writes;
  /// Inside inner loops, even an earlier load may come after a store.
  bool reusesLoads = true;
};

} // namespace mlir::scop

#endif
