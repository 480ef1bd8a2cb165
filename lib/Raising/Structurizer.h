// From blocks and branches to `Loop`s and `scf.if`s.

#ifndef SCOP_RAISING_STRUCTURIZER_H
#define SCOP_RAISING_STRUCTURIZER_H

#include "BlockLoop.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::scop::raising::structuring {

/// A null entry is a value that nothing will use.
using Values = SmallVector<Value>;

/// What all the loops of one nest share.
struct Shared {
  Nest &nest;
  /// Constants come first, so that arms that only choose them stay empty.
  OpBuilder constants;
  /// The ops that may still be copied.
  int64_t allowance;
  ArrayRef<Block *> failures;

  /// Of a region, it copies the original code.
  LogicalResult copy(OpBuilder &builder, IRMapping &mapping, Operation &op);
  bool isFailure(Block *block) const {
    return llvm::is_contained(failures, block);
  }
  Value getUndefined(Location loc, Type type) {
    return ub::PoisonOp::create(constants, loc, type);
  }
  Value getInteger(Location loc, int64_t value, unsigned width) {
    return arith::ConstantIntOp::create(constants, loc, value, width);
  }
};

/// A way out of a node.
struct Edge {
  /// It is taken if this holds and no earlier edge is. The last has none.
  Value condition;
  Block *target;
  Values operands;
};

class Structurizer {
public:
  Structurizer(Shared &shared, CFGLoop &loop)
      : shared(shared), loop(loop), header(loop.getHeader()), boundary(loop) {
    llvm::erase_if(boundary.exits,
                   [&](Block *exit) { return shared.isFailure(exit); });
  }

  /// Returns the ways out, and maps the live-out values.
  FailureOr<SmallVector<Edge>> emitLoop(OpBuilder &builder, IRMapping &mapping,
                                        ValueRange initial);

private:
  /// Whether an edge to `target` ends the iteration.
  bool ends(Block *target) {
    return target == header || !loop.contains(target);
  }
  CFGLoop *getInnerLoop(Block *node);
  /// The first node on all paths from `node`; null for the iteration's end.
  FailureOr<Block *> getJoin(Block *node);

  /// These return the arguments of `stop`, or else the outcome.
  FailureOr<Values> emitUntil(OpBuilder &builder, IRMapping &mapping, Edge edge,
                              Block *stop);
  FailureOr<Values> emitChoice(OpBuilder &builder, IRMapping &mapping,
                               Location loc, ArrayRef<Edge> edges, Block *stop);
  FailureOr<SmallVector<Edge>> emitBlock(OpBuilder &builder, IRMapping &mapping,
                                         Block *block, ValueRange arguments);
  /// Returns the other edges, of which there is at least one.
  SmallVector<Edge> assertAgainstFailures(OpBuilder &builder, Location loc,
                                          ArrayRef<Edge> edges);
  /// Whether the loop goes on, the next arguments, those of each exit, the
  /// live-out values, and which exit is taken.
  Values getOutcome(const IRMapping &mapping, const Edge &edge);
  Values merge(OpBuilder &builder, Location loc, Value condition,
               std::array<Block *, 2> arms, std::array<Values, 2> values);

  Shared &shared;
  CFGLoop &loop;
  Block *header;
  LoopBoundary boundary;
  /// Each node's join, and the length of the chain of joins from there.
  DenseMap<Block *, std::optional<std::pair<Block *, unsigned>>> joins;
};

} // namespace mlir::scop::raising::structuring

#endif
