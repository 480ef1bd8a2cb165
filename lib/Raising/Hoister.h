// Moves invariant loads and divisions into the set-up.

#ifndef SCOP_RAISING_HOISTER_H
#define SCOP_RAISING_HOISTER_H

#include "Domains.h"
#include "Memory.h"

namespace mlir::scop::raising {

/// An op that could fault is copied only after checks that show that the source
/// runs it too, on the same operands.
class Hoister {
public:
  Hoister(Nest &nest, SetUp &setUp, Domains &domains);

  /// Null after a refusal.
  Value hoist(Symbol symbol);
  /// Whether using `formula` would hoist nothing more.
  bool hasHoistedAll(const Formula &formula) const;

  /// If `data` is read from an index array in fewer than `depth` loops, has the
  /// set-up find its least and greatest value.
  void boundIndex(Symbol data, unsigned depth);

  /// Has the set-up test the presumptions up to an op, or all of them.
  LogicalResult takeCensus(Operation *until = nullptr);

  /// A load in the set-up, whose memory the nest must not write.
  struct Load {
    Value address;
    /// The loads of the nest that it stands for.
    SmallVector<MemoryOp> originals;
  };
  ArrayRef<Load> getLoads() const { return loads; }

private:
  using Dependences = std::set<Symbol>;

  /// The op for `symbol` that is easiest to show to run, or null.
  Operation *choose(Symbol symbol);
  Value copy(Symbol symbol, Operation *op);
  /// The innermost arm of a branch around `op`. Loops run at least once, so
  /// `op` runs if that does.
  Block *getArm(Operation *op);
  LogicalResult ensureGuards(Operation *op, Dependences &dependences);
  /// Those up to an op, or all of them.
  LogicalResult ensureAssertions(Operation *until, Dependences &dependences);
  /// Checks that the source gets to `op` with the values that the set-up has.
  /// `inAnyIteration` says that the first one of each loop is not enough.
  LogicalResult ensureRuns(Operation *op, Dependences &dependences,
                           bool inAnyIteration);
  LogicalResult ensure(const Obligation &obligation, Operation *op,
                       Dependences &dependences);
  void addDependences(const Polynomial &value, Dependences &dependences);
  void addAllSources(Dependences &dependences);
  LogicalResult ensureUnchanged(Operation *op, const Dependences &dependences,
                                bool inAnyIteration);

  /// Whether the load for `symbol` is of a member of an object that exists.
  bool isOfKnownObject(Symbol symbol, MemoryOp load);

  /// The addresses of a load, if they form a box. Counters start from zero.
  struct Sweep {
    /// Ends with that load. The first offset is a whole address.
    SmallVector<Hop, 0> hops;
    /// The counter and the trip count of each loop, outermost first.
    SmallVector<std::pair<Symbol, Polynomial>, 0> loops;
  };
  std::optional<Sweep> findSweep(MemoryOp load);
  /// The least and the greatest `i64` that `measure` gives for those addresses.
  FailureOr<std::pair<Value, Value>>
  scan(const Sweep &sweep, Dependences &dependences,
       function_ref<Value(OpBuilder &, Value)> measure);
  Value copyRowLength(Symbol length);

  Nest &nest;
  SetUp &setUp;
  Domains &domains;
  DenseMap<Operation *, unsigned> positions;
  std::map<Symbol, SmallVector<MemoryOp>> occurrences;
  /// Null while a symbol is being hoisted.
  std::map<Symbol, Value> values;
  /// The loads that decide what a symbol is, itself included.
  std::map<Symbol, Dependences> sources;
  SmallVector<Load> loads;
  DenseSet<Operation *> censused;
};

} // namespace mlir::scop::raising

#endif
