// When each block of a nest runs, and the checks that make formulas true there.

#ifndef SCOP_RAISING_DOMAINS_H
#define SCOP_RAISING_DOMAINS_H

#include "Translator.h"

#include <set>

namespace mlir::scop::raising {

struct Scope {
  /// Those of the loops around the block, outermost first.
  SmallVector<Symbol> counters;
  /// Their values whenever the block runs, in an anonymous tuple.
  isl::set domain;
  /// Whether it runs for all of them. If not, it lies within a statement.
  bool isExact = true;
  /// Tests on data that have come out as 1, which may bound its subscripts.
  SmallVector<Polynomial, 0> conditions;
  /// Whether there are large sizes for which it never runs.
  bool isOptional = false;
  /// The number of counters that the statements in or around the block have.
  unsigned depth = 0;
};

/// A superset without divisions, whose faces touch the points of `set`.
isl::set dropStrides(const isl::set &set);

class Domains {
public:
  Domains(Nest &nest, Model &model, SetUp &setUp)
      : translator(nest, model, setUp), nest(nest), symbols(nest.symbols),
        model(model), setUp(setUp) {}

  const Scope &getScope(Block *block);
  /// Whether `getScope` may be called while another call to it is under way.
  bool isReady(Block *block) const;
  /// Whether `op` is a loop or a branch that the schedule stands for.
  bool isModelled(Operation *op);
  bool neverRuns(Block *block);
  /// Whether `block`, if it runs at all, runs in the first iteration of each
  /// loop around it.
  bool runsFirst(Block *block);
  /// Whether the nest stores through that pointer.
  bool isWritten(std::optional<Symbol> base);
  /// Why the first loop that is not modelled is not.
  const std::optional<Refusal> &getUncountedLoop() const { return uncounted; }

  /// All that `values` are when `block` runs.
  isl::set getImage(ArrayRef<Polynomial> values, Block *block);

  /// An invariant bound on a polynomial that rises with all counters, such as
  /// `i * (i + 1) / 2 + j`; invalid for any other.
  Polynomial getExtreme(Polynomial value, Block *block, bool isUpper);

  /// Proves or checks what a formula used in `block` relies on. Fails if that
  /// cannot be done, or is false for all sizes that matter.
  LogicalResult discharge(const Obligation &obligation, Block *block);
  LogicalResult discharge(const Formula &formula, Block *block);
  /// Whether that has been done for the claim that an invariant is zero.
  bool isKnownZero(const Polynomial &value) const {
    return discharged.count({value, 0, 0, nullptr});
  }
  /// Whether `condition` leaves its parameters room to be large.
  bool allowsLargeSizes(const isl::set &condition);

  Translator translator;

private:
  void enterLoop(Loop loop, const Scope &outer);
  void enterBranch(scf::IfOp branch, const Scope &outer);
  bool isAffineCondition(const Formula &condition, scf::IfOp branch);
  bool readsWrittenMemory(const Polynomial &value);

  /// Whether an invariant bounds a size only where `block` runs, such as the
  /// loop over what unrolling leaves.
  bool isOptionalBound(const Obligation &obligation, Block *block);
  LogicalResult dischargeInvariant(const Obligation &obligation);
  LogicalResult dischargeVarying(const Obligation &obligation, Block *block);
  /// Whether `value` never falls as `counter` grows, wherever `block` runs.
  bool risesWith(const Polynomial &value, Symbol counter, Block *block);
  LogicalResult checkRange(const Obligation &obligation, Block *block);

  Nest &nest;
  Symbols &symbols;
  Model &model;
  SetUp &setUp;
  std::map<Block *, Scope> scopes;
  SmallVector<Operation *> beingEntered;
  std::optional<Refusal> uncounted;
  std::set<std::tuple<Polynomial, int64_t, int64_t, Block *>> discharged;
};

} // namespace mlir::scop::raising

#endif
