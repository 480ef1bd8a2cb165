// Polynomials with integer coefficients.

#ifndef SCOP_RAISING_POLYNOMIAL_H
#define SCOP_RAISING_POLYNOMIAL_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <map>
#include <optional>

namespace mlir::scop::raising {

/// A variable. Odd ones are indicators: they are 0 or 1, so that x * x = x.
enum class Symbol : unsigned {};
inline bool isIndicator(Symbol symbol) { return unsigned(symbol) % 2; }

/// A sorted product.
using Monomial = SmallVector<Symbol, 4>;

/// By degree first, so that division by a leading term ends.
struct MonomialOrder {
  bool operator()(const Monomial &a, const Monomial &b) const {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  }
};

std::optional<Monomial> divide(Monomial dividend, const Monomial &divisor);

/// Arithmetic is exact. A result that overflows or grows too long is invalid,
/// and so is all that is computed from it.
class Polynomial {
public:
  using Terms = std::map<Monomial, int64_t, MonomialOrder>;

  Polynomial(int64_t constant = 0) { addTerm({}, constant); }
  Polynomial(Symbol symbol) { addTerm({symbol}, 1); }
  Polynomial(const Monomial &monomial, int64_t factor) {
    addTerm(monomial, factor);
  }
  static Polynomial invalid();

  bool isValid() const { return valid; }
  const Terms &getTerms() const { return terms; }
  /// The polynomial must not be zero.
  const Terms::value_type &getLeadingTerm() const { return *terms.rbegin(); }
  int64_t getFactor(const Monomial &monomial) const;
  int64_t getConstantTerm() const { return getFactor({}); }
  std::optional<int64_t> asConstant() const;
  std::optional<Symbol> asSymbol() const;
  /// In order, each once.
  SmallVector<Symbol> getSymbols() const;

  Polynomial filter(function_ref<bool(const Monomial &)> keep) const;
  Polynomial withoutConstant() const { return *this - getConstantTerm(); }
  /// The greatest common divisor of the coefficients.
  int64_t getContent() const;
  /// Divides each coefficient, rounding down.
  Polynomial divideFactors(int64_t divisor) const;
  /// Without its content, and with a positive leading term.
  Polynomial getPrimitivePart() const;
  /// Replaces `symbol` in the terms, but not within other symbols.
  Polynomial replace(Symbol symbol, const Polynomial &value) const;

  /// For a condition, the value that `indicator` must have for it not to be 0.
  std::optional<bool> getNeededValue(Symbol indicator) const;

  Polynomial &operator+=(const Polynomial &other);
  Polynomial &operator-=(const Polynomial &other) { return *this += -other; }
  friend Polynomial operator*(const Polynomial &a, const Polynomial &b);
  friend Polynomial operator+(Polynomial a, const Polynomial &b) {
    return a += b;
  }
  friend Polynomial operator-(Polynomial a, const Polynomial &b) {
    return a -= b;
  }
  Polynomial operator-() const { return *this * -1; }

  friend bool operator==(const Polynomial &a, const Polynomial &b) {
    return a.valid && b.valid && a.terms == b.terms;
  }
  friend bool operator!=(const Polynomial &a, const Polynomial &b) {
    return !(a == b);
  }
  friend bool operator<(const Polynomial &a, const Polynomial &b) {
    return std::tie(a.valid, a.terms) < std::tie(b.valid, b.terms);
  }

private:
  void addTerm(const Monomial &monomial, int64_t factor);

  Terms terms;
  bool valid = true;
};

Polynomial operator*(const Polynomial &a, const Polynomial &b);

} // namespace mlir::scop::raising

#endif
