// Single steps of a transformation, each checked against the dependences.

#ifndef SCOP_SCHEDULING_PRIMITIVES_H
#define SCOP_SCHEDULING_PRIMITIVES_H

#include "ScopDialect/Analysis/Legality.h"

namespace mlir::scop::primitives {

/// The loop around `statement` that has `depth` loops around itself.
struct LoopRef {
  StmtOp statement;
  unsigned depth;
};

/// The root, and then the loops down to `loop`.
SmallVector<ScheduleNode *> getPath(ScheduleNode &root, LoopRef loop);

/// Runs `step` and verifies the region. After a violation or an error of isl,
/// the region is as it was, but its ops are new ones. Without this, a primitive
/// that fails leaves a region that must be thrown away.
Violation attempt(Model &model, function_ref<Violation()> step);

/// Runs `steps` that edit the schedule, and checks their joint result against
/// the dependences. The primitives down to `setTimes` are such steps. Where
/// loops must be perfectly nested and are not, they distribute them.
Violation reschedule(Model &model, function_ref<Violation()> steps);

/// Puts nested loops into the given order, outermost first.
Violation reorder(Model &model, ArrayRef<LoopRef> loops);
/// Adds a loop over strips of each of `loops`, outside them all.
Violation tile(Model &model, ArrayRef<LoopRef> loops, ArrayRef<int64_t> sizes);
/// Removes a loop over strips.
Violation dissolve(Model &model, LoopRef loop);
/// Adds `factor` times the counter of `other` to that of `loop`.
Violation skew(Model &model, LoopRef loop, LoopRef other, int64_t factor);
Violation shift(Model &model, LoopRef loop, int64_t amount);
Violation reverse(Model &model, LoopRef loop);
/// Appends the body of `second` to that of its sibling `first`.
Violation fuse(Model &model, LoopRef first, LoopRef second);
/// Gives each child of `loop` a loop of its own.
Violation distribute(Model &model, LoopRef loop);
/// Changes the marks: vectorizes, unrolls and jams, or parallelizes.
Violation mark(Model &model, LoopRef loop,
               function_ref<void(LoopMarks &)> edit);

/// { S[i] -> [t0, t1, ...] }: instances run in the order of their times.
isl::union_map getTimes(Model &model);
/// Takes such a relation, or a schedule tree, in isl's notation. Statements
/// with equal times keep their order.
Violation setTimes(Model &model, StringRef text);

/// Copies what `loop` reads of `storage` into dense buffers just before it.
/// They are contiguous along the vector loop, or else the innermost.
Violation pack(Model &model, LoopRef loop, StorageOp storage);
/// Gives accesses new relations, whose ranges name the storage. Each read must
/// still get the same value, and memory must end up the same.
Violation redirect(Model &model,
                   ArrayRef<std::pair<AccessOp, StringRef>> edits);
/// Keeps `scalar` in the elements that `text`, { S[i] -> A[a] }, gives to the
/// instances that write it.
Violation mapScalar(Model &model, ScalarOp scalar, StringRef text);

} // namespace mlir::scop::primitives

#endif
