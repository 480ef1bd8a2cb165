// The schedule tree of a region, as a value that passes can edit.

#ifndef SCOP_ANALYSIS_SCHEDULE_H
#define SCOP_ANALYSIS_SCHEDULE_H

#include "ScopDialect/IR/Scop.h"
#include "ScopDialect/Support/Isl.h"

#include <vector>

namespace mlir::scop {

/// How a loop with independent iterations runs; see `#scop.loop`.
struct LoopMarks {
  unsigned lanes = 1;
  unsigned copies = 1;
  bool parallel = false;

  bool any() const { return lanes > 1 || copies > 1 || parallel; }
};

/// A statement, or a loop over children that run in order. The root of a tree
/// has children too, but is no loop.
struct ScheduleNode {
  /// Set for a leaf.
  StmtOp statement;
  /// For a leaf, the enclosing loops' counters: { S[i] -> [c0, c1, ...] }.
  /// It is not restricted to the statement's domain.
  isl::map counters;

  LoopMarks marks;
  std::vector<ScheduleNode> children;

  static ScheduleNode leaf(StmtOp statement, isl::map counters) {
    return {statement, std::move(counters), {}, {}};
  }
  static ScheduleNode loop(std::vector<ScheduleNode> children,
                           LoopMarks marks = {}) {
    return {nullptr, {}, marks, std::move(children)};
  }

  bool isLeaf() const { return bool(statement); }

  /// Whether this loop or one below it has marks.
  bool hasMarks() const {
    return marks.any() ||
           llvm::any_of(children, std::mem_fn(&ScheduleNode::hasMarks));
  }

  /// The leaves at or below this node, in order.
  SmallVector<ScheduleNode *> getLeaves();
  SmallVector<const ScheduleNode *> getLeaves() const;

  /// The node whose child is the leaf of `target`, or null.
  ScheduleNode *findParent(StmtOp target);
  /// Runs `added`, whose tuple is `name`, right after each instance of
  /// `target`.
  void insertAfter(StmtOp target, StmtOp added, StringRef name);
  /// `sibling` is a node below this one.
  void insertBefore(const ScheduleNode &sibling, ArrayRef<ScheduleNode> added);
  /// Removes the leaf of `target`, and the loops that this leaves empty.
  void erase(StmtOp target);
  /// Removes all marks, which a change to the accesses may have made untrue.
  void clearMarks();
};

} // namespace mlir::scop

#endif
