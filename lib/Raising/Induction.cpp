// Closed forms for the arguments and results of loops, and trip counts.

#include "Evaluator.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

Symbol Evaluator::getCarried(BlockArgument argument) {
  return symbols.getLeaf(SymbolKind::Carried, argument,
                         // Its closed form is only congruent to it.
                         {-0x1p100, 0x1p100});
}

bool Evaluator::changesIn(const Polynomial &value, Loop loop) const {
  return !value.isValid() ||
         symbols.hasLeaf(value, [&](const SymbolInfo &leaf) {
           if (leaf.isUnknown())
             return encloses(loop.getBody(), leaf.getValue().getParentBlock());
           return leaf.kind == SymbolKind::Count &&
                  leaf.getLoopBody() == loop.getBody();
         });
}

Formula Evaluator::evaluateArgument(BlockArgument argument) {
  Formula formula{getCarried(argument), false, false, {}};
  if (getWidth(argument.getType()) == 1)
    return {1 - symbols.isZero(formula.value), false, true, {}};

  Loop loop(argument.getOwner());
  if (std::optional<Formula> reloaded = findReloaded(argument))
    return *reloaded;

  // Steps that do not wrap keep an exact start exact.
  auto add = loop.getNext(argument).getDefiningOp<LLVM::AddOp>();
  if (!add || add.getLhs() != argument ||
      encloses(loop.getBody(), add.getRhs().getParentBlock()))
    return formula;
  const Formula &start = evaluate(loop.getInitial(argument));
  const Formula &step = evaluate(add.getRhs());
  formula.isSigned = add.hasNoSignedWrap() && start.isSigned && step.isSigned;
  formula.isUnsigned =
      add.hasNoUnsignedWrap() && start.isUnsigned && step.isUnsigned;
  formula.inherit(start);
  formula.inherit(step);
  return formula;
}

Formula
Evaluator::substitute(const Formula &formula,
                      function_ref<std::optional<Formula>(Symbol)> lookup) {
  SmallVector<Obligation, 0> pending = formula.obligations;
  SmallVector<Symbol> seen;
  std::function<std::optional<Polynomial>(Symbol)> replace =
      [&](Symbol symbol) -> std::optional<Polynomial> {
    std::optional<Formula> image = lookup(symbol);
    if (!image)
      return std::nullopt;
    if (!llvm::is_contained(seen, symbol)) {
      seen.push_back(symbol);
      pending.append(image->obligations);
    }
    return symbols.substitute(image->value, replace);
  };
  Formula result{symbols.substitute(formula.value, replace),
                 formula.isSigned,
                 formula.isUnsigned,
                 {}};
  for (size_t i = 0; i < pending.size(); ++i) {
    Obligation obligation = pending[i];
    obligation.value = symbols.substitute(obligation.value, replace);
    result.addObligation(obligation);
  }
  return result;
}

Formula Evaluator::solveWithin(const Formula &formula, Loop loop, Value kept) {
  return substitute(formula, [&](Symbol symbol) -> std::optional<Formula> {
    const SymbolInfo &info = symbols[symbol];
    if (info.kind != SymbolKind::Carried || info.getValue() == kept ||
        info.getValue().getParentBlock() != loop.getBody())
      return std::nullopt;
    return solve(cast<BlockArgument>(info.getValue()));
  });
}

std::optional<Formula> Evaluator::resolveSymbol(Symbol symbol) {
  const SymbolInfo &info = symbols[symbol];
  if (info.kind == SymbolKind::Carried)
    return solve(cast<BlockArgument>(info.getValue()));
  if (info.kind == SymbolKind::Count)
    return Formula{getCount(Loop(info.getLoopBody())), false, false, {}};
  return std::nullopt;
}

Formula Evaluator::resolve(const Formula &formula) {
  return substitute(formula,
                    [&](Symbol symbol) { return resolveSymbol(symbol); });
}

Polynomial Evaluator::resolveValue(const Polynomial &value) {
  return symbols.substitute(value, [&](Symbol symbol) {
    std::optional<Formula> image = resolveSymbol(symbol);
    return image ? std::optional(resolveValue(image->value)) : std::nullopt;
  });
}

std::optional<Formula> Evaluator::solve(BlockArgument argument) {
  // While it is being solved, an argument has no solution.
  auto [entry, isNew] = solutions.try_emplace(argument);
  if (!isNew)
    return entry->second;
  std::optional<Formula> solution = findClosedForm(argument);
  if (solution)
    for (Obligation &obligation : solution->obligations)
      if (!symbols.isInvariant(obligation.value))
        obligation.isNeededThroughout |=
            encloses(argument.getOwner(), obligation.block);
  return solutions[argument] = solution;
}

std::optional<Formula> Evaluator::findClosedForm(BlockArgument argument) {
  Loop loop(argument.getOwner());
  Symbol self = getCarried(argument);
  Symbol count = symbols.getLoopSymbol(SymbolKind::Count, loop.getBody());
  Formula start = evaluate(loop.getInitial(argument));
  Formula next = solveWithin(evaluate(loop.getNext(argument)), loop, argument);
  Formula solution = start;
  solution.inherit(next);

  Polynomial step = next.value - self;
  if (!changesIn(step, loop)) {
    solution.value = start.value + step * count;
    return solution;
  }
  // A bit that is inverted each time, as for the colours of a chessboard.
  if (getWidth(argument.getType()) == 1 && next.value == symbols.isZero(self)) {
    solution.value = symbols.mod(start.value + count, 2);
    return solution;
  }
  // Otherwise it may lag one iteration behind another induction.
  // The count is renamed, since any constant could cancel what else changes.
  Symbol counter = symbols.getLoopSymbol(SymbolKind::Counter, loop.getBody());
  if (changesIn(symbols.substitute(next.value, count, counter), loop))
    return std::nullopt;
  Polynomial delayed =
      symbols.substitute(next.value, count, Polynomial(count) - 1);
  bool startsInLine = symbols.substitute(next.value, count, -1) == start.value;
  solution.value =
      startsInLine
          ? delayed
          : symbols.select(symbols.isNonNegative(Polynomial(count) - 1),
                           delayed, start.value);
  return solution;
}

Formula Evaluator::countSteps(const Polynomial &distance,
                              const Polynomial &step, bool isExact, Loop loop) {
  Formula steps;
  if (std::optional<int64_t> constant = step.asConstant()) {
    steps.value = symbols.floor(distance, *constant);
    if (isExact)
      require(steps, symbols.mod(distance, *constant), 0, 0, loop.getOp());
    return steps;
  }
  hasRunTimeSteps = true;
  require(steps, step - 1, 0, INT64_MAX, loop.getOp());
  // Down a column, as in `for (p = j; p < n * m; p += m)`, the step divides
  // out.
  Polynomial rest = distance;
  steps.value = symbols.takeQuotient(rest, step);
  if (rest == 0)
    return steps;
  if (isExact || steps.value.asConstant() ||
      (symbols.isInvariant(rest) && rest != -1)) {
    steps.value =
        isExact ? Polynomial::invalid() : symbols.quotient(distance, step);
    return steps;
  }
  if (rest.getConstantTerm() < 0) {
    steps.value -= 1;
    rest += step;
  }
  require(steps, rest, 0, INT64_MAX, loop.getOp());
  require(steps, step - 1 - rest, 0, INT64_MAX, loop.getOp());
  return steps;
}

TripCount Evaluator::countTrips(Loop loop) {
  if (auto known = tripCounts.find(loop.getBody()); known != tripCounts.end())
    return known->second;
  Symbol count = symbols.getLoopSymbol(SymbolKind::Count, loop.getBody());
  Formula test = solveWithin(evaluate(loop.getCondition()), loop);
  Polynomial continues = test.value;
  std::optional<Polynomial> last;
  if (continues == 0)
    return {test, true};

  // Each comparison without which the loop ends gives a bound.
  for (Symbol comparison : test.value.getSymbols()) {
    std::optional<bool> needed = continues.getNeededValue(comparison);
    if (!needed)
      continue;
    bool mustHold = *needed;
    bool isEquality = symbols[comparison].kind == SymbolKind::IsZero;
    Polynomial tested = symbols[comparison].operands.front();
    Polynomial slope = tested.replace(count, 1) - tested.replace(count, 0);
    if (slope == 0 || !slope.isValid())
      continue;
    if (isEquality ? slope.getLeadingTerm().second > 0 : !mustHold)
      tested = -tested - !isEquality;
    Polynomial start = tested.replace(count, 0);
    Polynomial descent = start - tested.replace(count, 1);
    if ((isEquality && mustHold) || tested != start - descent * count ||
        !symbols.isInvariant(descent) || changesIn(start, loop) ||
        symbols.hasLeaf(start, [](const SymbolInfo &leaf) {
          return leaf.kind == SymbolKind::Data;
        }))
      continue;
    if (descent.asConstant().value_or(1) < 0) {
      continues = continues.replace(comparison, mustHold);
      require(test, start, 0, INT64_MAX, loop.getOp());
      continue;
    }

    Formula steps = isEquality
                        ? countSteps(start, descent, true, loop)
                        : countSteps(start + descent, descent, false, loop);
    Polynomial bound = steps.value;
    if (!bound.isValid())
      continue;
    continues = continues.replace(comparison, mustHold);
    test.inherit(steps);
    if (isCautious && !isEquality)
      bound = symbols.max(bound, 0);
    require(test, bound, 0, INT64_MAX, loop.getOp());
    last = last ? symbols.min(*last, bound) : bound;
  }
  TripCount trips;
  if (last) {
    test.value = *last;
    trips = {test, continues == 1};
  }
  return tripCounts[loop.getBody()] = trips;
}

TripCount Evaluator::getTripCount(Loop loop) {
  TripCount trips = countTrips(loop);
  if (trips.last)
    trips.last = resolve(*trips.last);
  return trips;
}

std::optional<Formula> Evaluator::evaluateLoopResult(OpResult result) {
  Loop loop = cast<scf::WhileOp>(result.getOwner());
  Formula final = solveWithin(
      evaluate(loop.getForwarded()[result.getResultNumber()]), loop);
  if (!changesIn(final.value, loop))
    return final;
  TripCount trips = countTrips(loop);
  if (!trips.isExact)
    return std::nullopt;
  final.value = symbols.substitute(
      final.value, symbols.getLoopSymbol(SymbolKind::Count, loop.getBody()),
      trips.last->value);
  final.inherit(*trips.last);
  if (changesIn(final.value, loop))
    return std::nullopt;
  return final;
}

/// Subscripts are simplest in the source's own induction variable.
Polynomial Evaluator::chooseCounter(Loop loop) {
  Symbol count = symbols.getLoopSymbol(SymbolKind::Count, loop.getBody());
  Polynomial counter =
      symbols.getLoopSymbol(SymbolKind::Counter, loop.getBody());
  if (countedFromZero.contains(loop.getBody()))
    return counter;
  auto isComputation = [](Operation *op) {
    return op->getNumRegions() == 0 && isMemoryEffectFree(op);
  };
  auto isUsedBy = [&](Value value, auto isUser) {
    return reaches(
        value, [&](OpOperand &use) { return isUser(use); }, isComputation);
  };
  std::optional<Polynomial> best;
  for (BlockArgument argument : loop.getBody()->getArguments()) {
    if (!argument.getType().isIntOrIndex() || !getWidth(argument.getType()) ||
        !isUsedBy(argument, [](OpOperand &use) {
          return isa<LLVM::GEPOp>(use.getOwner());
        }))
      continue;
    std::optional<Formula> solution = solve(argument);
    int64_t step = solution ? solution->value.getFactor({count}) : 0;
    if (std::abs(step) != 1)
      continue;
    Polynomial offset = solution->value - Polynomial(count) * step;
    if (changesIn(offset, loop))
      continue;
    // The obligations of outer counters may be about this very loop.
    Polynomial start = resolveValue(offset);
    if (symbols.isUnknown(start) || !symbols.isAffine(start))
      continue;
    if (isUsedBy(argument, [&](OpOperand &use) {
          return use.get() == loop.getCondition();
        }))
      return (counter - start) * step;
    if (!best)
      best = (counter - start) * step;
  }
  return best.value_or(counter);
}

Polynomial Evaluator::getCount(Loop loop) {
  if (auto known = counts.find(loop.getBody()); known != counts.end())
    return known->second;
  Polynomial count = chooseCounter(loop);
  return counts.try_emplace(loop.getBody(), count).first->second;
}
