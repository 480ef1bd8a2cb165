// Everything that isl has to say about a region, ready to be emitted.

#ifndef SCOP_LOWERING_PROGRAM_H
#define SCOP_LOWERING_PROGRAM_H

#include "Expr.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::scop {

/// A node of the loop code.
struct Node {
  enum class Kind { Block, Loop, Branch, Call };
  Kind kind = Kind::Block;
  /// A block's nodes, a loop's body, or a branch's one or two arms.
  std::vector<Node> children;

  /// A loop's first and last value, a branch's condition, or a call's
  /// coordinates.
  std::vector<Expr> exprs;
  unsigned depth = 0;
  int64_t step = 1;
  LoopMarks marks;
  StmtOp statement;

  /// The scalars whose values may leave this node changed.
  llvm::SmallSetVector<Operation *, 4> changedScalars;
  /// For a parallel loop, the buffers of which each thread has its own.
  llvm::SmallPtrSet<Operation *, 2> privateBuffers;
  /// For a parallel loop, a box as large as the instances of an iteration.
  Box work;
  /// The statements at or below it.
  llvm::SmallSetVector<Operation *, 4> statements;

  /// The body of a loop that holds only calls; otherwise nothing.
  ArrayRef<Node> getCalls() const;
};

/// An access as a function of its statement's coordinates.
struct Subscripts {
  std::vector<Expr> values;
  /// Where a partial access happens.
  std::optional<Expr> condition;
  /// For a read of a buffer that its innermost loop also writes: how far its
  /// last subscript is from that of the write.
  int64_t offsetFromWrite = 0;
  /// Whether its innermost loop could read the storage earlier and write it
  /// later: no iteration there reads or writes what an earlier access wrote.
  bool mayBeBatched = false;
  /// For a computed address, the coordinates along which it seems contiguous.
  SmallVector<unsigned> contiguousDims;
};

struct Program {
  Node root;
  bool usesThreads = false;
  DenseMap<Operation *, Subscripts> subscripts;
  /// Of each `scop.assume`.
  DenseMap<Operation *, Expr> conditions;
  /// For a `scop.require_volume`: parameters, and a power of two such that it
  /// fails if they all lie from zero to below that.
  DenseMap<Operation *, std::pair<SmallVector<Expr>, int64_t>> smallSizes;
  /// Of each buffer, array with an extent, and check with a set of points.
  DenseMap<Operation *, Box> boxes;
};

/// Fails if isl does, or if a constant is too large.
FailureOr<Program> buildProgram(Model &model);

/// isl's AST for the schedule. Marks are named by their index in `marks`.
isl::ast_node buildAst(Model &model, ExprBuilder &exprs,
                       SmallVectorImpl<std::pair<unsigned, LoopMarks>> &marks);

} // namespace mlir::scop

#endif
