#include "Polynomial.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

static constexpr size_t maxTerms = 96;
static constexpr size_t maxDegree = 10;

std::optional<Monomial> raising::divide(Monomial dividend,
                                        const Monomial &divisor) {
  for (Symbol symbol : divisor) {
    auto *found = llvm::find(dividend, symbol);
    if (found == dividend.end())
      return std::nullopt;
    dividend.erase(found);
  }
  return dividend;
}

Polynomial Polynomial::invalid() {
  Polynomial result;
  result.valid = false;
  return result;
}

void Polynomial::addTerm(const Monomial &monomial, int64_t factor) {
  if (!valid || factor == 0)
    return;
  int64_t &sum = terms[monomial];
  if (llvm::AddOverflow(sum, factor, sum) || sum == INT64_MIN ||
      terms.size() > maxTerms || monomial.size() > maxDegree)
    *this = invalid();
  else if (sum == 0)
    terms.erase(monomial);
}

int64_t Polynomial::getFactor(const Monomial &monomial) const {
  auto found = terms.find(monomial);
  return found == terms.end() ? 0 : found->second;
}

std::optional<int64_t> Polynomial::asConstant() const {
  if (!valid || (!terms.empty() && !getLeadingTerm().first.empty()))
    return std::nullopt;
  return getConstantTerm();
}

std::optional<Symbol> Polynomial::asSymbol() const {
  if (terms.size() != 1)
    return std::nullopt;
  const auto &[monomial, factor] = getLeadingTerm();
  if (monomial.size() != 1 || factor != 1)
    return std::nullopt;
  return monomial.front();
}

SmallVector<Symbol> Polynomial::getSymbols() const {
  SmallVector<Symbol> symbols;
  for (const auto &term : terms)
    llvm::append_range(symbols, term.first);
  llvm::sort(symbols);
  symbols.erase(llvm::unique(symbols), symbols.end());
  return symbols;
}

Polynomial Polynomial::filter(function_ref<bool(const Monomial &)> keep) const {
  Polynomial result = valid ? 0 : invalid();
  for (const auto &[monomial, factor] : terms)
    if (keep(monomial))
      result.addTerm(monomial, factor);
  return result;
}

int64_t Polynomial::getContent() const {
  int64_t content = 0;
  for (const auto &term : terms)
    content = std::gcd(content, term.second);
  return content;
}

Polynomial Polynomial::divideFactors(int64_t divisor) const {
  Polynomial result = valid ? 0 : invalid();
  for (const auto &[monomial, factor] : terms)
    result.addTerm(monomial, llvm::divideFloorSigned(factor, divisor));
  return result;
}

Polynomial Polynomial::getPrimitivePart() const {
  if (terms.empty())
    return *this;
  return divideFactors(getLeadingTerm().second < 0 ? -getContent()
                                                   : getContent());
}

Polynomial Polynomial::replace(Symbol symbol, const Polynomial &value) const {
  Polynomial result = valid ? 0 : invalid();
  for (const auto &[monomial, factor] : terms) {
    Polynomial term = factor;
    for (Symbol other : monomial)
      term = term * (other == symbol ? value : other);
    result += term;
  }
  return result;
}

std::optional<bool> Polynomial::getNeededValue(Symbol indicator) const {
  for (bool value : {true, false})
    if (isIndicator(indicator) && replace(indicator, !value) == 0)
      return value;
  return std::nullopt;
}

Polynomial &Polynomial::operator+=(const Polynomial &other) {
  if (!other.valid)
    return *this = other;
  for (const auto &[monomial, factor] : other.terms)
    addTerm(monomial, factor);
  return *this;
}

Polynomial raising::operator*(const Polynomial &a, const Polynomial &b) {
  Polynomial product = a.valid && b.valid ? 0 : Polynomial::invalid();
  for (const auto &[first, firstFactor] : a.terms)
    for (const auto &[second, secondFactor] : b.terms) {
      int64_t factor = 0;
      if (llvm::MulOverflow(firstFactor, secondFactor, factor))
        return Polynomial::invalid();
      Monomial monomial = first;
      for (Symbol symbol : second)
        if (!isIndicator(symbol) || !llvm::is_contained(first, symbol))
          monomial.push_back(symbol);
      llvm::sort(monomial);
      product.addTerm(monomial, factor);
    }
  return product;
}
