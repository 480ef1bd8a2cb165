#include "Domains.h"

#include "Memory.h"
#include "ScopDialect/Support/Relations.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

static constexpr unsigned maxPieces = 6;

const Scope &Domains::getScope(Block *block) {
  if (auto known = scopes.find(block); known != scopes.end())
    return known->second;
  if (block == &nest.getBody())
    return scopes[block] = {{}, translator.getUniverse({}), true, {}};
  Operation *parent = block->getParentOp();
  const Scope &outer = getScope(parent->getBlock());
  // What the outer scope relies on may have needed this one.
  if (!scopes.count(block)) {
    beingEntered.push_back(parent);
    if (auto loop = dyn_cast<scf::WhileOp>(parent))
      enterLoop(loop, outer);
    else
      enterBranch(cast<scf::IfOp>(parent), outer);
    beingEntered.pop_back();
  }
  return scopes[block];
}

bool Domains::isReady(Block *block) const {
  return llvm::none_of(beingEntered, [&](Operation *op) {
    return op->isAncestor(block->getParentOp());
  });
}

bool Domains::isModelled(Operation *op) {
  return op->getNumRegions() != 0 &&
         getScope(&op->getRegion(0).front()).isExact;
}

bool Domains::neverRuns(Block *block) {
  isl::set domain = getScope(block).domain;
  return domain.intersect_params(setUp.getContext()).is_empty().is_true();
}

bool Domains::runsFirst(Block *block) {
  const Scope &scope = getScope(block);
  isl::set all = scope.domain.intersect_params(setUp.getContext()), first = all;
  for (Symbol counter : scope.counters) {
    Polynomial count =
        nest.evaluator.getCount(Loop(symbols[counter].getLoopBody()));
    first =
        first.intersect(translator.getNonNegativeSet(-count, scope.counters));
  }
  return all.params().is_subset(first.params()).is_true();
}

isl::set Domains::getImage(ArrayRef<Polynomial> values, Block *block) {
  const Scope &scope = getScope(block);
  isl::set image = scope.domain.apply(
      translator.getMap(values, scope.counters, scope.conditions));
  return image.intersect_params(setUp.getContext());
}

void Domains::enterLoop(Loop loop, const Scope &outer) {
  Block *body = loop.getBody();
  Location loc = loop.getOp().getLoc();
  Symbol counter = symbols.getLoopSymbol(SymbolKind::Counter, body);
  Polynomial count = nest.evaluator.getCount(loop);
  TripCount trips = nest.evaluator.getTripCount(loop);
  Scope scope = outer;
  scope.counters.push_back(counter);
  scope.domain = scope.domain.add_dims(isl::dim::set, 1);
  auto restrict = [&](const Polynomial &nonNegative) {
    scope.domain = scope.domain.intersect(
        translator.getNonNegativeSet(nonNegative, scope.counters));
  };

  bool hasStart = translator.canTranslate(count);
  bool isBounded = hasStart && trips.last && !trips.last->isUnknown(symbols) &&
                   translator.canTranslate(trips.last->value - count);
  if (hasStart)
    restrict(count);
  if (isBounded) {
    restrict(trips.last->value - count);
    auto isBoundedCounter = [&](Symbol s) { return translator.isBounded(s); };
    if (llvm::all_of(outer.counters, isBoundedCounter))
      translator.setMagnitude(
          counter,
          std::max(translator.getMagnitude(count),
                   translator.getMagnitude(trips.last->value - count)));
  }
  scope.domain = scope.domain.coalesce();
  scope.isExact &= isBounded && trips.isExact;
  scope.depth += scope.isExact;
  if (outer.isExact && !scope.isExact && !uncounted)
    uncounted =
        isBounded ? Refusal{loc, "the loop may end early depending on data", ""}
                  : Refusal{loc,
                            "the loop's trip count is not an affine function "
                            "of sizes and outer counters",
                            "give it a step and a bound that are known when "
                            "the nest starts"};
  // As with tiles of a run-time size, fewer loops make a better nest.
  if (!isBounded && trips.isExact && !trips.last->isUnknown(symbols) &&
      !symbols.isAffine(trips.last->value - count) &&
      (scope.counters.size() > 2 ||
       llvm::any_of(*body, [](Operation &op) { return containsLoop(&op); })))
    (void)nest.refuse(loc, "the loop's bounds are not affine",
                      "give the loops around it a constant step");
  if (countOf(scope.domain.n_basic_set()) > maxPieces)
    (void)nest.refuse(loc, "the loop's bounds have too many cases");
  scopes[body] = scope;
  if (isBounded && failed(discharge(*trips.last, loop.getOp()->getBlock())))
    (void)nest.refuse(loc, "the loop's counter wraps around",
                      "use a wider or a signed counter",
                      /*invitesCaution=*/true);
}

bool Domains::isWritten(std::optional<Symbol> base) {
  return llvm::any_of(MemoryOp::collect(nest), [&](MemoryOp access) {
    return access.isWrite() && findBase(nest, access.getAddress()) == base;
  });
}

/// Such a value is likely to change, which would fail the run-time test.
bool Domains::readsWrittenMemory(const Polynomial &value) {
  return symbols.hasLeaf(value, [&](const SymbolInfo &leaf) {
    return leaf.isLoad && isWritten(symbols.getBase(leaf.operands.front()));
  });
}

bool Domains::isAffineCondition(const Formula &condition, scf::IfOp branch) {
  if (condition.isUnknown(symbols) ||
      !translator.canTranslate(condition.value) ||
      readsWrittenMemory(condition.value))
    return false;
  // A branch without loops is not worth a new parameter if it always goes the
  // same way, nor the risk that a hash of the counters wraps.
  auto isHash = [](const Obligation &obligation) {
    return llvm::any_of(obligation.value.getTerms(), [](const auto &term) {
      return std::abs(term.second) > 1 << 20;
    });
  };
  if (!containsLoop(branch) && (symbols.isInvariant(condition.value) ||
                                llvm::any_of(condition.obligations, isHash)))
    return false;
  return succeeded(discharge(condition, branch->getBlock()));
}

void Domains::enterBranch(scf::IfOp branch, const Scope &outer) {
  Formula condition = nest.evaluator.get(branch.getCondition());
  Scope taken = outer, skipped = outer;
  bool isAffine = isAffineCondition(condition, branch);
  if (isAffine) {
    isl::set holds = translator.getSet(condition.value, outer.counters);
    isl::set known = outer.domain.intersect_params(setUp.getContext());
    auto within = [&](const isl::set &side) {
      return outer.domain
          .intersect(side.intersect(known).coalesce().gist(known))
          .coalesce();
    };
    taken.domain = within(holds);
    skipped.domain = within(holds.complement());
    auto isSimple = [&](const Scope &side, Block *arm) {
      return !arm || arm->without_terminator().empty() ||
             countOf(side.domain.n_basic_set()) <= maxPieces;
    };
    if (containsLoop(branch))
      for (Scope *side : {&taken, &skipped})
        side->isOptional |=
            allowsLargeSizes(side->domain.params().complement());
    isAffine = isSimple(taken, branch.thenBlock()) &&
               isSimple(skipped, branch.elseBlock());
  }
  if (!isAffine) {
    taken = outer;
    taken.isExact = false;
    skipped = taken;
    if (symbols.isUnknown(condition.value) && condition.obligations.empty() &&
        condition.value.getSymbols().size() == 1 &&
        symbols[condition.value.getSymbols().front()].kind ==
            SymbolKind::IsNonNegative) {
      taken.conditions.push_back(condition.value);
      skipped.conditions.push_back(1 - condition.value);
    }
    if (outer.isExact && !uncounted && containsLoop(branch))
      uncounted = {branch.getLoc(), "whether a loop runs depends on data",
                   "move the condition into the loop"};
  }
  scopes[branch.thenBlock()] = taken;
  if (branch.elseBlock())
    scopes[branch.elseBlock()] = skipped;
}

isl::set raising::dropStrides(const isl::set &set) {
  if (!set.involves_locals().is_true())
    return set;
  isl::set all = isl::set::empty(set.get_space());
  set.foreach_basic_set([&](const isl::basic_set &exact) {
    isl::basic_set loose = isl::manage(isl_basic_set_remove_divs(exact.copy()));
    isl::set tight = loose;
    for (const isl::aff &distance : getConstraints(loose))
      if (isl::val gap = isl::set(exact).min_val(distance);
          gap.is_int().is_true() && gap.is_pos().is_true())
        tight = tight.intersect(isl::manage(isl_pw_aff_nonneg_set(
            isl::pw_aff(distance.add_constant(gap.neg())).release())));
    all = all.unite(tight);
    return isl::stat::ok();
  });
  return all;
}
