// Turns what formulas take for granted into proofs, assumptions and checks.

#include "Delinearize.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Larger constants would slow isl down, so they stay out of the context.
static bool isSmall(int64_t bound) { return -4096 <= bound && bound <= 4096; }

bool Domains::allowsLargeSizes(const isl::set &condition) {
  constexpr int largeSize = 16;
  isl::set large = dropUnusedParams(condition.gist(setUp.getContext()));
  for (unsigned i : llvm::seq(countOf(large.dim(isl::dim::param))))
    large = large.lower_bound_si(isl::dim::param, i, largeSize);
  return large.intersect(setUp.getContext()).is_empty().is_false();
}

bool Domains::isOptionalBound(const Obligation &obligation, Block *block) {
  // Entering a loop may need the very load that this obligation is for.
  Block *entered = block;
  while (!scopes.count(entered) && entered != &nest.getBody())
    entered = entered->getParentOp()->getBlock();
  return obligation.block && isSmall(obligation.min) &&
         obligation.max == INT64_MAX && !obligation.isNeededThroughout &&
         encloses(obligation.block, block) && isReady(block) &&
         getScope(entered).isOptional && !obligation.value.asConstant() &&
         translator.canTranslate(obligation.value) &&
         translator.hasParameters(obligation.value);
}

LogicalResult Domains::discharge(const Formula &formula, Block *block) {
  return success(llvm::all_of(formula.obligations, [&](const Obligation &one) {
    return succeeded(discharge(one, block));
  }));
}

LogicalResult Domains::discharge(const Obligation &obligation, Block *block) {
  if (symbols.isUnknown(obligation.value))
    return failure();
  if (symbols.isInvariant(obligation.value) &&
      !isOptionalBound(obligation, block))
    block = nullptr;
  else if (obligation.isNeededThroughout || !encloses(obligation.block, block))
    block = obligation.block;
  // A condition may rest on a step that is taken in one of its own arms.
  for (Operation *op : beingEntered)
    if (block && isa<scf::IfOp>(op) && op->isAncestor(block->getParentOp()))
      block = op->getBlock();
  std::tuple key(obligation.value, obligation.min, obligation.max, block);
  if (discharged.count(key))
    return success();
  if (failed(block ? dischargeVarying(obligation, block)
                   : dischargeInvariant(obligation)))
    return failure();
  discharged.insert(key);
  return success();
}

LogicalResult Domains::dischargeInvariant(const Obligation &obligation) {
  const Polynomial &value = obligation.value;
  Interval range = symbols.getRange(value);
  if (std::optional<int64_t> constant = value.asConstant())
    return success(obligation.min <= *constant && *constant <= obligation.max);
  // A guard's size bounds a loop, so that it will be a parameter anyway.
  bool isSize = !obligation.block && !symbols.hasPointer(value);
  if (translator.canTranslate(value) &&
      (isSize || translator.hasParameters(value))) {
    double magnitude = translator.getMagnitude(value);
    range = {std::max(range.min, -magnitude), std::min(range.max, magnitude)};
    isl::set holds = translator.getUniverse({});
    if (isSmall(obligation.min)) {
      holds = translator.getNonNegativeSet(value - obligation.min, {});
      range.min = double(obligation.min);
    }
    if (obligation.max == obligation.min && isSmall(obligation.max)) {
      holds = holds.intersect(
          translator.getNonNegativeSet(obligation.max - value, {}));
      range.max = double(obligation.max);
    }
    if (holds.params().is_disjoint(setUp.getContext()).is_true())
      return failure();
    setUp.assume(holds.params());
  }
  if (!range.isWithin(obligation.min, obligation.max))
    setUp.require(value, obligation.min, obligation.max, obligation.loc);
  return success();
}

LogicalResult Domains::dischargeVarying(const Obligation &obligation,
                                        Block *block) {
  const Scope &scope = getScope(block);
  const Polynomial &value = obligation.value;
  for (Symbol leaf : symbols.getLeaves(value))
    if (symbols[leaf].kind == SymbolKind::Counter &&
        !(translator.isBounded(leaf) &&
          llvm::is_contained(scope.counters, leaf)))
      return failure();
  if (!translator.canTranslate(value) || !translator.hasParameters(value)) {
    if (succeeded(checkRange(obligation, block)))
      return success();
    return success(llvm::all_of(std::array{false, true}, [&](bool isUpper) {
      Obligation end = obligation;
      end.value = getExtreme(value, block, isUpper);
      return end.value.isValid() && succeeded(dischargeInvariant(end));
    }));
  }

  bool needsCheck = false;
  double magnitude = translator.getMagnitude(value);
  for (bool isLower : {true, false}) {
    int64_t bound = isLower ? obligation.min : obligation.max;
    if (magnitude <= (isLower ? -double(bound) : double(bound)))
      continue;
    Polynomial excess = isLower ? bound - value : value - bound;
    isl::set violated = translator.getNonNegativeSet(excess - 1, scope.counters)
                            .intersect(scope.domain)
                            .params()
                            .intersect(setUp.getContext());
    if (violated.is_disjoint(setUp.getTypeBounds()).is_true())
      continue;
    isl::set holds = setUp.getContext().subtract(violated).coalesce();
    bool isSign = isSmall(bound) && (bound == 0 || bound == obligation.min);
    // A narrow type may rightly limit the sizes.
    bool isNarrow = !isSign && isSmall(bound);
    if (isNarrow ? !holds.is_empty().is_false() : !allowsLargeSizes(holds))
      return failure();
    if (isSign && countOf(holds.n_basic_set()) == 1)
      setUp.assume(holds);
    else
      needsCheck = true;
  }
  return needsCheck ? checkRange(obligation, block) : success();
}

/// With a dimension for each stride, the box around the points is tight.
LogicalResult Domains::checkRange(const Obligation &obligation, Block *block) {
  SmallVector<Polynomial, 0> rest{obligation.value};
  SmallVector<Dimension, 0> dimensions = divideByStrides(symbols, rest);
  dimensions.push_back({1, rest});
  SmallVector<Polynomial, 0> coordinates, weights;
  Polynomial offset;
  for (const Dimension &dimension : dimensions) {
    Polynomial coordinate = dimension.subscripts.front();
    Polynomial foreign = symbols.getInvariantPart(coordinate);
    if (!translator.hasParameters(foreign)) {
      coordinate -= foreign;
      offset += foreign * dimension.stride;
    }
    if (coordinate == 0)
      continue;
    int64_t content = coordinate.getContent();
    coordinates.push_back(coordinate.divideFactors(content));
    weights.push_back(dimension.stride * content);
  }
  if (offset != 0) {
    coordinates.push_back(1);
    weights.push_back(offset);
  }
  for (auto [coordinate, weight] : llvm::zip(coordinates, weights))
    if (!translator.canTranslate(coordinate) || !weight.isValid())
      return failure();
  isl::set points = getImage(coordinates, block).remove_divs().coalesce();
  if (!points.is_bounded().is_true())
    return failure();
  if (!points.is_empty().is_true())
    setUp.requireRange(points.gist_params(setUp.getContext()), weights,
                       obligation.min, obligation.max, obligation.loc);
  return success();
}

bool Domains::risesWith(const Polynomial &value, Symbol counter, Block *block) {
  auto hasCounter = [&](const Polynomial &part) {
    return llvm::is_contained(symbols.getLeaves(part), counter);
  };
  auto isNonNegative = [&](const Polynomial &part) {
    return translator.canTranslate(part) && translator.hasParameters(part) &&
           getConstantMin(getImage(part, block), 0).value_or(-1) >= 0;
  };
  return llvm::all_of(value.getTerms(), [&](const auto &term) {
    const auto &[monomial, factor] = term;
    if (!hasCounter({monomial, 1}))
      return true;
    if (factor > 0 && monomial.size() == 1 && monomial.front() != counter)
      return symbols[monomial.front()].kind == SymbolKind::Floor &&
             risesWith(symbols[monomial.front()].operands.front(), counter,
                       block);
    return factor > 0 &&
           (monomial.size() == 1 || llvm::all_of(monomial, [&](Symbol symbol) {
              return !symbols[symbol].isFunction() && isNonNegative(symbol);
            }));
  });
}

Polynomial Domains::getExtreme(Polynomial value, Block *block, bool isUpper) {
  const Scope &scope = getScope(block);
  // The bounds of a counter lie in its loop's domain, so the signs hold there.
  for (Symbol counter : llvm::reverse(scope.counters)) {
    if (!llvm::is_contained(symbols.getLeaves(value), counter))
      continue;
    Loop loop(symbols[counter].getLoopBody());
    if (!translator.isBounded(counter) ||
        !risesWith(value, counter, loop.getBody()))
      return Polynomial::invalid();
    Polynomial count = nest.evaluator.getCount(loop);
    int64_t direction = count.getFactor({counter});
    Polynomial end = counter - count * direction;
    if (isUpper == (direction > 0))
      end += nest.evaluator.getTripCount(loop).last->value * direction;
    value = symbols.substitute(value, counter, end);
  }
  return symbols.isInvariant(value) ? value : Polynomial::invalid();
}
