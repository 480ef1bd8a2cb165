// Moves invariant loads and divisions into the set-up.

#ifndef SCOP_RAISING_HOISTER_H
#define SCOP_RAISING_HOISTER_H

#include "Domains.h"
#include "Memory.h"

namespace mlir::scop::raising {

/// An op is copied only after checks that show that the source runs it too, on
/// the same operands.
class Hoister {
public:
  Hoister(Nest &nest, SetUp &setUp, Domains &domains);

  /// Null after a refusal.
  Value hoist(Symbol symbol);
  /// Whether using `formula` would hoist nothing more.
  bool hasHoistedAll(const Formula &formula) const;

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
  LogicalResult ensureRuns(Operation *op, Dependences &dependences);
  LogicalResult ensure(const Obligation &obligation, Operation *op,
                       Dependences &dependences);
  void addDependences(const Polynomial &value, Dependences &dependences);
  LogicalResult ensureUnchanged(Operation *op, const Dependences &dependences);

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
};

} // namespace mlir::scop::raising

#endif
