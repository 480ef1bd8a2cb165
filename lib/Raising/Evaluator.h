// Integers and pointers of a nest as polynomials.

#ifndef SCOP_RAISING_EVALUATOR_H
#define SCOP_RAISING_EVALUATOR_H

#include "Loop.h"
#include "Symbols.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

namespace mlir::scop::raising {

/// Something that a formula takes for granted: `min <= value <= max`.
struct Obligation {
  Polynomial value;
  int64_t min, max;
  /// Where the formula relies on it.
  Block *block;
  Location loc;
  /// It is needed in all runs of the block, not only in those that lead to a
  /// use, since later iterations build on it.
  bool isNeededThroughout = false;
};

/// Given its obligations, a polynomial that is congruent to a value modulo two
/// to its width. For an `i1` it is 0 or 1.
struct Formula {
  Polynomial value;
  /// Whether it equals the value read as signed, and read as unsigned.
  bool isSigned = false, isUnsigned = false;
  SmallVector<Obligation, 0> obligations;

  void addObligation(const Obligation &obligation);
  void inherit(const Formula &other);
  /// Whether it or an obligation depends on data.
  bool isUnknown(const Symbols &symbols) const;
};

struct TripCount {
  /// A bound on the count in the last iteration, if there is one.
  std::optional<Formula> last;
  /// Whether the loop always reaches it.
  bool isExact = false;
};

/// Evaluates optimistically, on demand and without isl.
class Evaluator {
public:
  /// Unless `isCautious`, it takes loops not to be empty.
  Evaluator(Region &nest, Symbols &symbols, bool isCautious)
      : nest(nest), symbols(symbols), isCautious(isCautious),
        layout(DataLayout::closest(nest.getParentOp())) {}

  /// In terms of counters, invariants and data. The type must have a width.
  Formula get(Value value) { return resolve(evaluate(value)); }
  TripCount getTripCount(Loop loop);
  /// The loop's count in terms of its counter and those around it.
  Polynomial getCount(Loop loop);
  /// The symbol for the result of `op`, if the set-up could compute it.
  std::optional<Symbol> getHoisted(Operation *op);

  /// If `end` is loaded as the end of a row, as from a vector of vectors, the
  /// load of that row's start. All such rows are taken to be equally long.
  Value findRowStart(Value end);

  /// Whether some trip count has needed a step that is not constant.
  bool hasRunTimeSteps = false;
  /// The bodies of the loops whose dimension is their count.
  DenseSet<Block *> countedFromZero;

  /// Finds the loads that repeat one from before the nest.
  void findReloads();
  std::optional<Symbol> getFirstLoad(Symbol load) const;
  /// To be called when the nest or the presumed facts have changed.
  void forget();

private:
  /// These leave the arguments of the enclosing loops as symbols.
  const Formula &evaluate(Value value);
  std::optional<Formula> evaluateOp(OpResult result);
  Formula evaluateLeaf(Value value);
  std::optional<Formula> evaluateArithmetic(Operation *op);
  std::optional<Formula> evaluateAddress(Operation *op);
  std::optional<Formula> evaluateChoice(Value condition, Value ifTrue,
                                        Value ifFalse);
  bool isBetterWhole(Value choice, const Polynomial &value);
  Formula evaluateArgument(BlockArgument argument);
  std::optional<Formula> evaluateLoopResult(OpResult result);
  friend class ArithmeticRules;

  /// A loop argument in terms of the loop's count.
  std::optional<Formula> solve(BlockArgument argument);
  std::optional<Formula> findClosedForm(BlockArgument argument);
  std::optional<Formula> findReloaded(BlockArgument argument);
  void findEarlierLoads();
  /// The whole steps in `distance`, which leave nothing over if `isExact`. A
  /// step that is not constant is taken to be positive. May be invalid.
  Formula countSteps(const Polynomial &distance, const Polynomial &step,
                     bool isExact, Loop loop);
  TripCount countTrips(Loop loop);
  Polynomial chooseCounter(Loop loop);

  Formula substitute(const Formula &formula,
                     function_ref<std::optional<Formula>(Symbol)> lookup);
  /// Replaces the arguments of `loop`, other than `kept`.
  Formula solveWithin(const Formula &formula, Loop loop, Value kept = {});
  /// These replace the arguments and counts of all loops.
  std::optional<Formula> resolveSymbol(Symbol symbol);
  Formula resolve(const Formula &formula);
  Polynomial resolveValue(const Polynomial &value);

  Symbol getCarried(BlockArgument argument);
  bool changesIn(const Polynomial &value, Loop loop) const;
  bool isInside(Value value) const {
    return nest.isAncestor(value.getParentRegion());
  }
  void require(Formula &formula, const Polynomial &value, int64_t min,
               int64_t max, Operation *origin);

  Region &nest;
  Symbols &symbols;
  bool isCautious;
  DataLayout layout;
  unsigned depth = 0;

  std::map<void *, Formula> formulas;
  DenseMap<Value, std::optional<Formula>> solutions;
  DenseMap<Block *, TripCount> tripCounts;
  DenseMap<Block *, Polynomial> counts;
  DenseSet<Value> beingTraced;
  /// For a load that repeats one from before the nest, that earlier one.
  std::map<Symbol, Symbol> firstLoads;
};

} // namespace mlir::scop::raising

#endif
