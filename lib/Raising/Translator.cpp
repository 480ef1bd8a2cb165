#include "Translator.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Leaves the lowering, which computes in 64 bits, room to tile and skew.
static constexpr double maxMagnitude = 0x1p56;
static constexpr unsigned maxChoices = 10;
/// Data with more values than this counts as unbounded.
static constexpr double maxDataRange = 0x1p20;

static std::optional<Symbol> findIndicator(const Polynomial &value) {
  for (Symbol symbol : value.getSymbols())
    if (isIndicator(symbol))
      return symbol;
  return std::nullopt;
}

SmallVector<std::pair<Polynomial, int64_t>, 0>
Translator::split(const Polynomial &value) {
  Polynomial pointers = value.filter([&](const Monomial &monomial) {
    return monomial.size() == 1 && symbols[monomial.front()].isPointer;
  });
  SmallVector<std::pair<Polynomial, int64_t>, 0> units;
  if (pointers != 0) {
    Polynomial unit = pointers.getPrimitivePart();
    units.emplace_back(unit, pointers.getLeadingTerm().second /
                                 unit.getLeadingTerm().second);
  }
  Polynomial rest = value - pointers;
  for (const auto &[monomial, factor] : rest.getTerms())
    units.emplace_back(Polynomial(monomial, 1), factor);
  return units;
}

bool Translator::isParameter(const Polynomial &unit) {
  if (unit == 1 || !symbols.isInvariant(unit))
    return false;
  // isl must know how the number of tiles relates to the size.
  std::optional<Symbol> symbol = unit.asSymbol();
  return !symbol || symbols[*symbol].kind != SymbolKind::Floor ||
         symbols.hasPointer(unit);
}

bool Translator::isOpaque(Symbol indicator) {
  const Polynomial &tested = symbols[indicator].operands.front();
  return symbols.isInvariant(tested) && !hasParameters(tested) &&
         symbols.getRange(tested).getMagnitude() > 4 * maxParameter;
}

unsigned Translator::countChoices(const Polynomial &value) {
  SmallVector<Symbol> functions;
  auto visit = [&](this auto &visit, const Polynomial &part) -> void {
    for (Symbol symbol : part.getSymbols()) {
      if (!symbols[symbol].isFunction() ||
          llvm::is_contained(functions, symbol))
        continue;
      functions.push_back(symbol);
      for (const Polynomial &operand : symbols[symbol].operands)
        visit(operand);
    }
  };
  visit(value);
  return functions.size();
}

bool Translator::canTranslate(const Polynomial &value) {
  return symbols.isAffine(value) && countChoices(value) <= maxChoices &&
         getMagnitude(value) <= maxMagnitude;
}

bool Translator::hasParameters(const Polynomial &value) {
  if (std::optional<Symbol> indicator = findIndicator(value))
    return hasParameters(symbols[*indicator].operands.front()) &&
           hasParameters(value.replace(*indicator, 0)) &&
           hasParameters(value.replace(*indicator, 1));
  return llvm::all_of(split(value), [&](const auto &term) {
    if (isParameter(term.first))
      return setUp.hasParameter(term.first);
    return llvm::all_of(term.first.getSymbols(), [&](Symbol symbol) {
      return llvm::all_of(symbols[symbol].operands, [&](const Polynomial &p) {
        return hasParameters(p);
      });
    });
  });
}

double Translator::getMagnitude(const Polynomial &value) {
  if (std::optional<Symbol> indicator = findIndicator(value))
    return std::max({isOpaque(*indicator)
                         ? 1
                         : getMagnitude(symbols[*indicator].operands.front()),
                     getMagnitude(value.replace(*indicator, 0)),
                     getMagnitude(value.replace(*indicator, 1))});
  double sum = value.isValid() ? 0 : HUGE_VAL;
  for (const auto &[unit, factor] : split(value)) {
    double bound = unit == 1;
    if (isParameter(unit))
      bound = std::min(symbols.getRange(unit).getMagnitude(), maxParameter);
    else
      for (Symbol symbol : unit.getSymbols()) {
        if (isBounded(symbol))
          bound = magnitudes[symbol];
        for (const Polynomial &operand : symbols[symbol].operands)
          bound = std::max(bound, getMagnitude(operand));
      }
    sum += std::max(bound, 1.0) * std::abs(double(factor));
  }
  return sum;
}

void Translator::setBounds(Symbol data, const Polynomial &min,
                           const Polynomial &max) {
  dataBounds[data] = {min, max};
  setMagnitude(data, maxParameter);
  setUp.assume(getNonNegativeSet(max - min, {}).params());
}

isl::set Translator::getUniverse(ArrayRef<Symbol> dims) {
  return isl::set::universe(isl::space(ctx, 0, dims.size()));
}

isl::pw_aff Translator::getUnit(const Polynomial &unit, ArrayRef<Symbol> dims) {
  isl::set universe = getUniverse(dims);
  if (unit == 1)
    return isl::pw_aff(universe, isl::val::one(ctx));
  if (isParameter(unit))
    return isl::pw_aff::param_on_domain(universe, setUp.getParameter(unit));
  Symbol symbol = *unit.asSymbol();
  const SymbolInfo &info = symbols[symbol];
  if (!info.isFunction())
    return isl::aff::var_on_domain(isl::local_space(universe.space()),
                                   isl::dim::set,
                                   llvm::find(dims, symbol) - dims.begin());
  isl::pw_aff first = getFunction(info.operands.front(), dims);
  isl::pw_aff second = getFunction(info.operands.back(), dims);
  return info.kind == SymbolKind::Max ? first.max(second)
                                      : first.div(second).floor();
}

isl::pw_aff Translator::getFunction(const Polynomial &value,
                                    ArrayRef<Symbol> dims) {
  if (std::optional<Symbol> indicator = findIndicator(value)) {
    isl::set holds = getIndicatorSet(*indicator, dims);
    isl::pw_aff ifTrue = getFunction(value.replace(*indicator, 1), dims);
    isl::pw_aff ifFalse = getFunction(value.replace(*indicator, 0), dims);
    return ifTrue.intersect_domain(holds).union_add(
        ifFalse.subtract_domain(holds));
  }
  isl::pw_aff sum(getUniverse(dims), isl::val::zero(ctx));
  for (const auto &[unit, factor] : split(value))
    sum = sum.add(getUnit(unit, dims).scale(isl::val(ctx, factor)));
  return sum;
}

isl::set Translator::getNonNegativeSet(const Polynomial &value,
                                       ArrayRef<Symbol> dims) {
  return isl::manage(isl_pw_aff_nonneg_set(getFunction(value, dims).release()));
}

isl::set Translator::getIndicatorSet(Symbol indicator, ArrayRef<Symbol> dims) {
  if (isOpaque(indicator))
    return isl::manage(isl_pw_aff_pos_set(getUnit(indicator, dims).release()));
  const Polynomial &tested = symbols[indicator].operands.front();
  if (symbols[indicator].kind == SymbolKind::IsNonNegative)
    return getNonNegativeSet(tested, dims);
  return isl::manage(isl_pw_aff_zero_set(getFunction(tested, dims).release()));
}

isl::set Translator::getSet(const Polynomial &condition,
                            ArrayRef<Symbol> dims) {
  std::optional<Symbol> indicator = findIndicator(condition);
  if (!indicator)
    return getNonNegativeSet(condition - 1, dims);
  // Flags that are tested together, as the parts of a complex number are, make
  // one parameter.
  auto isFlag = [&](Symbol leaf) {
    return symbols.isInvariant(leaf) && symbols[leaf].range.isWithin(-1, 0);
  };
  if (SmallVector<Symbol> leaves = symbols.getLeaves(condition);
      leaves.size() > 1 && llvm::all_of(leaves, isFlag)) {
    bool isNegated = condition.getConstantTerm() != 0;
    isl::set isSet = isl::manage(isl_pw_aff_pos_set(
        getUnit(isNegated ? 1 - condition : condition, dims).release()));
    return isNegated ? isSet.complement() : isSet;
  }
  isl::set holds = getIndicatorSet(*indicator, dims);
  isl::set ifTrue = getSet(condition.replace(*indicator, 1), dims);
  isl::set ifFalse = getSet(condition.replace(*indicator, 0), dims);
  return ifTrue.intersect(holds).unite(ifFalse.subtract(holds)).coalesce();
}

isl::map Translator::getMap(ArrayRef<Polynomial> values, ArrayRef<Symbol> dims,
                            ArrayRef<Polynomial> conditions) {
  SmallVector<Symbol> all(dims);
  for (const Polynomial &value : values)
    for (Symbol leaf : symbols.getLeaves(value))
      if (symbols[leaf].isUnknown() && !llvm::is_contained(all, leaf))
        all.push_back(leaf);
  isl::set domain = getUniverse(all);
  auto restrict = [&](Symbol data, const Polynomial &min,
                      const Polynomial &max) {
    domain = domain.intersect(getNonNegativeSet(data - min, all));
    domain = domain.intersect(getNonNegativeSet(max - data, all));
  };
  for (Symbol data : ArrayRef(all).drop_front(dims.size())) {
    Interval range = symbols[data].range;
    if (auto found = dataBounds.find(data); found != dataBounds.end())
      restrict(data, found->second.first, found->second.second);
    else if (range.getMagnitude() <= maxDataRange)
      restrict(data, int64_t(range.min), int64_t(range.max));
  }
  for (const Polynomial &condition : conditions)
    if (llvm::all_of(symbols.getLeaves(condition),
                     [&](Symbol leaf) {
                       return symbols.isInvariant(leaf) ||
                              llvm::is_contained(all, leaf);
                     }) &&
        canTranslate(condition) && hasParameters(condition))
      domain = domain.intersect(getSet(condition, all));
  isl::map map = isl::map::from_domain(domain);
  for (const Polynomial &value : values)
    map = map.flat_range_product(
        isl::manage(isl_map_from_pw_aff(getFunction(value, all).release())));
  return map.project_out(isl::dim::in, dims.size(), all.size() - dims.size());
}
