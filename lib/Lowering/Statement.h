// Emits the body of a statement, for all the instances that run together.

#ifndef SCOP_LOWERING_STATEMENT_H
#define SCOP_LOWERING_STATEMENT_H

#include "Memory.h"
#include "Program.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::scop {

/// What the emitted code of a region shares.
struct Lowering {
  Lowering(RegionOp region, const Program &program)
      : emitter(region), program(program) {}

  Emitter emitter;
  const Program &program;
  /// The set-up's values, as emitted.
  IRMapping setUp;
  DenseMap<Operation *, Layout> layouts;
  /// Bytes from one thread's buffers to the next one's.
  Index bytesPerThread = 0;
  /// While a loop runs on the bet that no lane takes a slow path: the lanes
  /// that would have, in any copy.
  Value slowLanes;
  /// Counts the statements emitted, after each of which loads are stale.
  int64_t calls = 0;
  /// Of the statement being emitted.
  size_t copies = 1;
};

/// One of the iterations, or vectors of them, that jammed loops interleave.
/// Each has its own scalars, as SSA values.
struct Copy {
  Bindings bindings;
  DenseMap<Operation *, Value> scalars;
  Mask mask;
  /// Whether the scalars of idle lanes are needed later, and must be kept.
  bool keepsIdleLanes = false;
  /// Set in a loop that is unrolled for `transposedColumns`: the loop, and
  /// which of those iterations this is.
  const Node *unrolled = nullptr;
  unsigned column = 0;
  /// Where each read was in the first of them.
  DenseMap<Operation *, Value> blocks = DenseMap<Operation *, Value>();
  /// What each write has held back since.
  DenseMap<Operation *, SmallVector<Value>> pending =
      DenseMap<Operation *, SmallVector<Value>>();
  /// The same for copies that differ only in their vector of lanes.
  unsigned row = 0;

  Value getScalar(Emitter &emitter, Operation *scalar) const;
  /// Goes on only where `condition` holds.
  void narrow(Emitter &emitter, Value condition);
};

/// Runs the statement of `call` once in each copy.
void emitCall(Lowering &lowering, const Node &call,
              MutableArrayRef<Copy> copies);

/// Whether `loop` has slow paths, and could harmlessly run without them first.
bool canSkipSlowPaths(const Node &loop);

/// Runs the loop code, and returns the one copy that there is outside it.
Copy emitLoops(Lowering &lowering);

/// The most threads that a team may have, as an i64.
Value emitMaxThreads(Emitter &emitter);

/// Runs `body(first, last)` on threads, over pieces of the range of `loop` that
/// are whole multiples of `grain`.
void emitThreads(Lowering &lowering, const Node &loop, const Index &first,
                 const Index &last, int64_t grain,
                 function_ref<void(const Index &, const Index &)> body);

} // namespace mlir::scop

#endif
