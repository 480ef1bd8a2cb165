#include "Symbols.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Keeps the walks over nested functions short.
static constexpr unsigned maxSymbolSize = 128;

Interval Interval::ofSignedBits(unsigned width) {
  double half = std::ldexp(1, width - 1);
  return {-half, half - 1};
}

bool Interval::isWithin(int64_t lower, int64_t upper) const {
  constexpr int64_t roundingMargin = int64_t(1) << 62;
  return min >= double(std::max(lower, -roundingMargin)) &&
         max <= double(std::min(upper, roundingMargin));
}

unsigned raising::getWidth(Type type) {
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type))
    return pointer.getAddressSpace() == 0 ? 64 : 0;
  if (type.isIndex())
    return 64;
  unsigned width = type.isSignlessInteger() ? type.getIntOrFloatBitWidth() : 0;
  return width <= 64 ? width : 0;
}

Symbol Symbols::intern(SymbolInfo info) {
  auto symbol =
      Symbol(2 * infos.size() + (info.kind >= SymbolKind::IsNonNegative));
  auto [entry, isNew] =
      interned.try_emplace({info.kind, info.subject, info.operands}, symbol);
  if (isNew)
    infos.push_back(std::move(info));
  return entry->second;
}

Symbol Symbols::getLeaf(SymbolKind kind, Value value, Interval range) {
  return intern({kind,
                 value.getAsOpaquePointer(),
                 {},
                 range,
                 isa<LLVM::LLVMPointerType>(value.getType())});
}

Symbol Symbols::getLoad(const Polynomial &address, Type type) {
  return intern({SymbolKind::Hoisted,
                 const_cast<void *>(type.getAsOpaquePointer()),
                 {address},
                 Interval::ofSignedBits(getWidth(type)),
                 isa<LLVM::LLVMPointerType>(type),
                 /*isLoad=*/true});
}

Symbol Symbols::getRowLength(Value end) {
  SymbolInfo info{SymbolKind::Hoisted,
                  end.getAsOpaquePointer(),
                  {},
                  Interval::ofSignedBits(64)};
  info.isRowLength = true;
  return intern(info);
}

Symbol Symbols::getSubscript(Value address) {
  // The operand tells it from the address itself.
  return intern({SymbolKind::Data,
                 address.getAsOpaquePointer(),
                 {0},
                 Interval::ofSignedBits(64)});
}

Symbol Symbols::getLoopSymbol(SymbolKind kind, Block *body) {
  Interval range = Interval::ofSignedBits(66);
  if (kind == SymbolKind::Count)
    range.min = 0;
  return intern({kind, body, {}, range});
}

Polynomial Symbols::getFunction(SymbolKind kind,
                                ArrayRef<Polynomial> operands) {
  SymbolInfo info{kind, nullptr, SmallVector<Polynomial, 0>(operands), {0, 1}};
  for (const Polynomial &operand : operands) {
    for (const auto &term : operand.getTerms())
      for (Symbol symbol : term.first)
        info.size += (*this)[symbol].size;
    if (!operand.isValid() || info.size > maxSymbolSize)
      return Polynomial::invalid();
  }
  return intern(std::move(info));
}

Polynomial Symbols::floor(const Polynomial &dividend, int64_t divisor) {
  Polynomial whole = dividend
                         .filter([&](const Monomial &monomial) {
                           return monomial.empty() ||
                                  dividend.getFactor(monomial) % divisor == 0;
                         })
                         .divideFactors(divisor);
  Polynomial rest = dividend - whole * divisor;
  if (getRange(rest).isWithin(0, divisor - 1))
    return whole;
  // One sign, so that both ways to round a negative number meet.
  if (rest.isValid() && !isInvariant(rest) && rest.getLeadingTerm().second < 0)
    return whole - floor(divisor - 1 - rest, divisor);
  int64_t common = std::gcd(divisor, rest.withoutConstant().getContent());
  return whole + getFunction(SymbolKind::Floor,
                             {rest.divideFactors(common), divisor / common});
}

Polynomial Symbols::quotient(const Polynomial &dividend,
                             const Polynomial &divisor) {
  if (std::optional<int64_t> constant = divisor.asConstant())
    return floor(dividend, std::max<int64_t>(*constant, 1));
  return isInvariant(dividend) && isInvariant(divisor)
             ? getFunction(SymbolKind::Quotient, {dividend, divisor})
             : Polynomial::invalid();
}

Polynomial Symbols::takeQuotient(Polynomial &offset,
                                 const Polynomial &stride) const {
  const auto &[leading, leadingFactor] = stride.getLeadingTerm();
  auto findPart = [&]() -> Polynomial {
    for (const auto &[monomial, factor] : llvm::reverse(offset.getTerms()))
      if (std::optional<Monomial> rest = divide(monomial, leading);
          rest && factor % leadingFactor == 0 && isAffine({*rest, 1}))
        return {*rest, factor / leadingFactor};
    return 0;
  };
  Polynomial quotient;
  // Since x * x = x for indicators, the terms need not shrink.
  for (unsigned round = 0; round < 64; ++round) {
    Polynomial part = findPart();
    if (part == 0)
      break;
    quotient += part;
    offset -= part * stride;
  }
  return quotient;
}

bool Symbols::isKnownNonNegative(const Polynomial &value) const {
  return getRange(value).min >= 0 ||
         llvm::any_of(facts, [&](const Polynomial &fact) {
           return (value - fact).asConstant().value_or(-1) >= 0;
         });
}

Polynomial Symbols::max(const Polynomial &a, const Polynomial &b) {
  if (isKnownNonNegative(a - b))
    return a;
  if (isKnownNonNegative(b - a))
    return b;
  return getFunction(SymbolKind::Max, {std::min(a, b), std::max(a, b)});
}

/// Applies `function` to both values that a lone indicator can give `value`.
template <typename Function>
static std::optional<Polynomial> applyByCases(const Polynomial &value,
                                              Function function) {
  SmallVector<Symbol> symbols = value.getSymbols();
  if (symbols.size() != 1 || !isIndicator(symbols.front()))
    return std::nullopt;
  Polynomial holds = symbols.front();
  return holds * function(value.replace(symbols.front(), 1)) +
         (1 - holds) * function(value.replace(symbols.front(), 0));
}

Polynomial Symbols::isNonNegative(const Polynomial &value) {
  if (!value.isValid())
    return value;
  if (std::optional<int64_t> constant = value.asConstant())
    return *constant >= 0;
  if (auto cases = applyByCases(
          value, [&](const Polynomial &one) { return isNonNegative(one); }))
    return *cases;
  Polynomial reduced =
      value.divideFactors(value.withoutConstant().getContent());
  if (isKnownNonNegative(reduced))
    return 1;
  if (isKnownNonNegative(-reduced - 1))
    return 0;
  if (reduced.getLeadingTerm().second < 0)
    return 1 - getFunction(SymbolKind::IsNonNegative, -reduced - 1);
  return getFunction(SymbolKind::IsNonNegative, reduced);
}

Polynomial Symbols::isZero(const Polynomial &value) {
  if (!value.isValid())
    return value;
  if (std::optional<int64_t> constant = value.asConstant())
    return *constant == 0;
  if (auto cases = applyByCases(
          value, [&](const Polynomial &one) { return isZero(one); }))
    return *cases;
  Polynomial reduced = value.getPrimitivePart();
  if (reduced.withoutConstant().getContent() != 1 ||
      isKnownNonNegative(reduced - 1) || isKnownNonNegative(-reduced - 1))
    return 0;
  return getFunction(SymbolKind::IsZero, reduced);
}

/// Whether `value` is zero wherever `zero` is.
bool Symbols::vanishesWith(const Polynomial &value, const Polynomial &zero) {
  for (const auto &[monomial, factor] : zero.getTerms())
    if (monomial.size() == 1 && std::abs(factor) == 1 &&
        substitute(value, monomial.front(), monomial.front() - zero * factor) ==
            0)
      return true;
  return false;
}

Polynomial Symbols::select(const Polynomial &condition,
                           const Polynomial &ifTrue,
                           const Polynomial &ifFalse) {
  if ((1 - condition).asSymbol())
    return select(1 - condition, ifFalse, ifTrue);
  Polynomial gap = ifTrue - ifFalse;
  if (std::optional<Symbol> symbol = condition.asSymbol();
      symbol && isIndicator(*symbol) && !gap.asConstant()) {
    const SymbolInfo &test = (*this)[*symbol];
    const Polynomial &tested = test.operands.front();
    if (test.kind == SymbolKind::IsZero) {
      if (vanishesWith(gap, tested))
        return ifFalse;
    } else if (gap == tested || gap == tested + 1) {
      return max(ifTrue, ifFalse);
    } else if (-gap == tested || -gap == tested + 1) {
      return min(ifTrue, ifFalse);
    }
    // Each side knows the outcome, also where that decides nested choices.
    auto given = [&](const Polynomial &side, bool holds) {
      return substitute(substitute(side, *symbol, holds), *symbol, holds);
    };
    Polynomial otherwise = given(ifFalse, false);
    return otherwise + condition * (given(ifTrue, true) - otherwise);
  }
  return ifFalse + condition * gap;
}

Polynomial Symbols::substitute(const Polynomial &value, Substitution lookup) {
  auto getImage = [&](Symbol symbol) -> Polynomial {
    if (std::optional<Polynomial> image = lookup(symbol))
      return *image;
    const SymbolInfo &info = (*this)[symbol];
    if (!info.isFunction())
      return symbol;
    Polynomial first = substitute(info.operands.front(), lookup);
    if (info.kind == SymbolKind::Floor || info.kind == SymbolKind::Quotient)
      return quotient(first, substitute(info.operands.back(), lookup));
    if (info.kind == SymbolKind::Max)
      return max(first, substitute(info.operands.back(), lookup));
    return info.kind == SymbolKind::IsZero ? isZero(first)
                                           : isNonNegative(first);
  };
  std::map<Symbol, Polynomial> images;
  for (Symbol symbol : value.getSymbols())
    images[symbol] = getImage(symbol);
  Polynomial result = value.isValid() ? 0 : value;
  for (const auto &[monomial, factor] : value.getTerms()) {
    Polynomial term = factor;
    for (Symbol symbol : monomial)
      term = term * images[symbol];
    result += term;
  }
  return result;
}

Polynomial Symbols::substitute(const Polynomial &value, Symbol from,
                               const Polynomial &to) {
  return substitute(value, [&](Symbol symbol) {
    return symbol == from ? std::optional(to) : std::nullopt;
  });
}

SmallVector<Symbol> Symbols::getLeaves(const Polynomial &value) const {
  SmallVector<Symbol> leaves;
  for (Symbol symbol : value.getSymbols()) {
    if (!(*this)[symbol].isFunction()) {
      leaves.push_back(symbol);
      continue;
    }
    for (const Polynomial &operand : (*this)[symbol].operands)
      leaves.append(getLeaves(operand));
  }
  llvm::sort(leaves);
  leaves.erase(llvm::unique(leaves), leaves.end());
  return leaves;
}

bool Symbols::hasLeaf(const Polynomial &value,
                      function_ref<bool(const SymbolInfo &)> matches) const {
  return llvm::any_of(getLeaves(value),
                      [&](Symbol leaf) { return matches((*this)[leaf]); });
}

bool Symbols::hasPointer(const Polynomial &value) const {
  return hasLeaf(value, [](const SymbolInfo &leaf) {
    return leaf.isPointer || leaf.isRowLength;
  });
}

bool Symbols::isUnknown(const Polynomial &value) const {
  return !value.isValid() || hasLeaf(value, [](const SymbolInfo &leaf) {
    return leaf.isUnknown();
  });
}

bool Symbols::isInvariant(const Polynomial &value) const {
  return value.isValid() && !hasLeaf(value, [](const SymbolInfo &leaf) {
           return leaf.kind > SymbolKind::Hoisted;
         });
}

Polynomial Symbols::getInvariantPart(const Polynomial &value) const {
  return value.filter(
      [&](const Monomial &monomial) { return isInvariant({monomial, 1}); });
}

bool Symbols::isAffine(const Polynomial &value) const {
  for (const auto &term : value.getTerms()) {
    unsigned varying = 0, invariant = 0;
    for (Symbol symbol : term.first) {
      const SymbolInfo &info = (*this)[symbol];
      bool varies = !isInvariant(symbol);
      if (varies && (info.isPointer ||
                     !llvm::all_of(info.operands, [&](const Polynomial &p) {
                       return isAffine(p);
                     })))
        return false;
      if (!isIndicator(symbol))
        ++(varies ? varying : invariant);
    }
    if (varying != 0 && varying + invariant > 1)
      return false;
  }
  return value.isValid();
}

std::optional<Symbol> Symbols::getBase(const Polynomial &address) const {
  Polynomial pointers = address.filter([&](const Monomial &monomial) {
    return llvm::any_of(monomial,
                        [&](Symbol s) { return (*this)[s].isPointer; });
  });
  return pointers.asSymbol();
}

Interval Symbols::getSymbolRange(Symbol symbol, KnownRanges known) const {
  if (std::optional<Interval> range = known ? known(symbol) : std::nullopt)
    return *range;
  const SymbolInfo &info = (*this)[symbol];
  if (!info.isFunction() || isIndicator(symbol))
    return info.range;
  Interval a = getRange(info.operands.front(), known);
  Interval b = getRange(info.operands.back(), known);
  if (info.kind == SymbolKind::Max)
    return {std::max(a.min, b.min), std::max(a.max, b.max)};
  if (info.kind == SymbolKind::Quotient)
    return {std::min(a.min, 0.0), std::max(a.max, 0.0)};
  return {std::floor(a.min / b.min), std::floor(a.max / b.min)};
}

Interval Symbols::getRange(const Polynomial &value, KnownRanges known) const {
  constexpr double huge = 0x1p200;
  Interval sum;
  double largest = 0;
  for (const auto &[monomial, factor] : value.getTerms()) {
    Interval term{double(factor), double(factor)};
    for (Symbol symbol : monomial) {
      Interval next = getSymbolRange(symbol, known);
      auto [min, max] = std::minmax({term.min * next.min, term.min * next.max,
                                     term.max * next.min, term.max * next.max});
      term = {std::max(min, -huge), std::min(max, huge)};
    }
    sum = {sum.min + term.min, sum.max + term.max};
    largest = std::max({largest, term.min, -term.max});
  }
  // Large terms that cancel would leave only their rounding errors.
  if (!value.isValid() || largest > 0x1p53)
    return {-huge, huge};
  return sum;
}
