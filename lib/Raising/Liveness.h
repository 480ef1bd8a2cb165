// What the statements must compute, and how each value reaches its uses.

#ifndef SCOP_RAISING_LIVENESS_H
#define SCOP_RAISING_LIVENESS_H

#include "Arrays.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::scop::raising {

/// Starts from the effects and results of the nest, and adds to `arrays` the
/// accesses that those need.
class Liveness {
public:
  Liveness(Nest &nest, Domains &domains, Hoister &hoister, Arrays &arrays);

  /// Whether a statement runs `op`, or the schedule has work inside it.
  bool isLive(Operation *op) const { return liveOps.contains(op); }
  /// A polynomial in the counters that stands for a block argument, a result
  /// of control flow or a load; or null.
  const Polynomial *getClosedForm(Value value) const;
  /// Whether each statement that needs `value` computes it anew.
  bool isRecomputed(Value value) const { return recomputed.lookup(value); }
  /// The arguments and results of modelled ops that need a scalar.
  ArrayRef<Value> getMerges() const { return merges.getArrayRef(); }

  /// A loop argument whose last value is a result: that of its loop, or of a
  /// guard which yields the first value when it skips the loop.
  struct Accumulation {
    BlockArgument argument;
    Value initial;
    Operation *op;
  };
  std::optional<Accumulation> findAccumulation(Value result);

private:
  bool findClosedForm(Value value);
  bool findRecomputed(Value value);
  void visit(Value value);
  void visit(Operation *op);

  Nest &nest;
  Domains &domains;
  Hoister &hoister;
  Arrays &arrays;
  SetVector<Value> liveValues, merges;
  DenseSet<Operation *> liveOps;
  DenseMap<Value, std::optional<Polynomial>> closedForms;
  DenseMap<Value, bool> recomputed;
};

/// Emits the scalars, the statements and the schedule.
void emitStatements(Nest &nest, Model &model, SetUp &setUp, Domains &domains,
                    Arrays &arrays, Liveness &liveness);

} // namespace mlir::scop::raising

#endif
