// What the variables of the polynomials stand for.

#ifndef SCOP_RAISING_SYMBOLS_H
#define SCOP_RAISING_SYMBOLS_H

#include "Polynomial.h"
#include "mlir/IR/Value.h"

#include <deque>

namespace mlir::scop::raising {

/// Rough bounds, which are exact below 2^53.
struct Interval {
  double min = 0, max = 0;

  static Interval ofSignedBits(unsigned width);
  double getMagnitude() const { return std::max(-min, max); }
  bool isWithin(int64_t lower, int64_t upper) const;
};

enum class SymbolKind {
  /// A value from before the nest.
  Parameter,
  /// A load from an invariant address, or another op on invariant operands. The
  /// set-up computes it if the model needs it.
  Hoisted,
  /// A value of the nest that has no formula.
  Data,
  /// An argument of a loop, until it is solved; if it cannot be, it is data.
  Carried,
  /// The iterations that a loop has finished.
  Count,
  /// The dimension that a loop has in domains.
  Counter,
  /// Functions of the operands.
  Floor,
  Max,
  /// Of two invariants, rounded down, if the divisor is positive.
  Quotient,
  IsNonNegative,
  IsZero,
};

struct SymbolInfo {
  SymbolKind kind;
  /// The `Value` of a leaf, the type of a hoisted load, or the body of a loop.
  void *subject = nullptr;
  SmallVector<Polynomial, 0> operands;
  Interval range;
  bool isPointer = false;
  bool isLoad = false;
  /// A hoisted difference of the pointers to the end and the start of a row.
  bool isRowLength = false;
  /// The symbols in it, counted with repetitions.
  unsigned size = 1;

  bool isFunction() const { return kind >= SymbolKind::Floor; }
  bool isUnknown() const {
    return kind == SymbolKind::Data || kind == SymbolKind::Carried;
  }
  Value getValue() const { return Value::getFromOpaquePointer(subject); }
  Block *getLoopBody() const { return static_cast<Block *>(subject); }
};

/// The bits of an integer, index or pointer type; zero for any other type, and
/// beyond 64.
unsigned getWidth(Type type);

/// Gives equal things one symbol, and simplifies functions as it builds them.
class Symbols {
public:
  const SymbolInfo &operator[](Symbol symbol) const {
    return infos[unsigned(symbol) / 2];
  }

  Symbol getLeaf(SymbolKind kind, Value value, Interval range);
  Symbol getLoad(const Polynomial &address, Type type);
  Symbol getRowLength(Value end);
  /// Data that stands for some subscript of an access to `address`.
  Symbol getSubscript(Value address);
  Symbol getLoopSymbol(SymbolKind kind, Block *body);

  /// The divisor must be positive.
  Polynomial floor(const Polynomial &dividend, int64_t divisor);
  Polynomial mod(const Polynomial &dividend, int64_t divisor) {
    return dividend - floor(dividend, divisor) * divisor;
  }
  /// Likewise, for a divisor that may be an invariant if the dividend is one.
  Polynomial quotient(const Polynomial &dividend, const Polynomial &divisor);
  /// Takes the affine multiples of `stride` out of `offset`.
  Polynomial takeQuotient(Polynomial &offset, const Polynomial &stride) const;
  Polynomial max(const Polynomial &a, const Polynomial &b);
  Polynomial min(const Polynomial &a, const Polynomial &b) {
    return -max(-a, -b);
  }
  /// Conditions are 0 or 1.
  Polynomial isNonNegative(const Polynomial &value);
  Polynomial isZero(const Polynomial &value);
  Polynomial select(const Polynomial &condition, const Polynomial &ifTrue,
                    const Polynomial &ifFalse);

  /// From now on, simplifies with `value` >= 0.
  void presumeNonNegative(const Polynomial &value) { facts.push_back(value); }

  using Substitution = function_ref<std::optional<Polynomial>(Symbol)>;
  Polynomial substitute(const Polynomial &value, Substitution lookup);
  Polynomial substitute(const Polynomial &value, Symbol from,
                        const Polynomial &to);

  /// The symbols that are no functions, at any depth and each once.
  SmallVector<Symbol> getLeaves(const Polynomial &value) const;
  bool hasLeaf(const Polynomial &value,
               function_ref<bool(const SymbolInfo &)> matches) const;
  /// Row lengths count as differences of pointers.
  bool hasPointer(const Polynomial &value) const;
  /// Whether it depends on data, or is invalid.
  bool isUnknown(const Polynomial &value) const;
  /// Whether it is the same throughout the nest.
  bool isInvariant(const Polynomial &value) const;
  Polynomial getInvariantPart(const Polynomial &value) const;
  /// Whether it is piecewise quasi-affine in what varies, data included.
  bool isAffine(const Polynomial &value) const;
  /// The pointer that an address is an integer offset from.
  std::optional<Symbol> getBase(const Polynomial &address) const;

  /// `known` may give tighter bounds than the types do.
  using KnownRanges = function_ref<std::optional<Interval>(Symbol)>;
  Interval getRange(const Polynomial &value, KnownRanges known = {}) const;

private:
  Symbol intern(SymbolInfo info);
  Polynomial getFunction(SymbolKind kind, ArrayRef<Polynomial> operands);
  Interval getSymbolRange(Symbol symbol, KnownRanges known) const;
  bool isKnownNonNegative(const Polynomial &value) const;
  bool vanishesWith(const Polynomial &value, const Polynomial &zero);

  std::deque<SymbolInfo> infos;
  std::map<std::tuple<SymbolKind, void *, SmallVector<Polynomial, 0>>, Symbol>
      interned;
  SmallVector<Polynomial, 0> facts;
};

} // namespace mlir::scop::raising

#endif
