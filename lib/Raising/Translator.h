// From polynomials to isl.

#ifndef SCOP_RAISING_TRANSLATOR_H
#define SCOP_RAISING_TRANSLATOR_H

#include "SetUp.h"

namespace mlir::scop::raising {

/// Invariants become parameters: each integer, each product or maximum of them,
/// and each difference of pointers.
class Translator {
public:
  Translator(Nest &nest, Model &model, SetUp &setUp)
      : symbols(nest.symbols), ctx(model.getIsl().get()), setUp(setUp) {}

  /// Whether `value` is affine, has few pieces, and is far from overflowing.
  bool canTranslate(const Polynomial &value);
  /// Whether translating it would declare no parameter.
  bool hasParameters(const Polynomial &value);
  /// A bound on it and on all its parts, apart from data.
  double getMagnitude(const Polynomial &value);
  void setMagnitude(Symbol counter, double bound) {
    magnitudes[counter] = bound;
  }
  /// Says that `data` lies between two invariants, the lesser one first.
  void setBounds(Symbol data, const Polynomial &min, const Polynomial &max);
  bool isBounded(Symbol counter) const { return magnitudes.count(counter); }

  /// `dims` are the symbols of the dimensions of an anonymous space.
  isl::set getUniverse(ArrayRef<Symbol> dims);
  isl::pw_aff getFunction(const Polynomial &value, ArrayRef<Symbol> dims);
  /// Where `condition`, which is 0 or 1, is 1.
  isl::set getSet(const Polynomial &condition, ArrayRef<Symbol> dims);
  isl::set getNonNegativeSet(const Polynomial &value, ArrayRef<Symbol> dims);
  /// { [dims] -> [values] }, for all that data in the values might be
  /// while each of `conditions` is 1.
  isl::map getMap(ArrayRef<Polynomial> values, ArrayRef<Symbol> dims,
                  ArrayRef<Polynomial> conditions = {});

private:
  /// A polynomial without indicators as a sum of multiples of units. A unit is
  /// one, a parameter, a dimension, or a function that isl evaluates.
  SmallVector<std::pair<Polynomial, int64_t>, 0> split(const Polynomial &value);
  bool isParameter(const Polynomial &unit);
  /// Whether an indicator is itself the parameter, as its operand may be huge.
  bool isOpaque(Symbol indicator);
  isl::pw_aff getUnit(const Polynomial &unit, ArrayRef<Symbol> dims);
  isl::set getIndicatorSet(Symbol indicator, ArrayRef<Symbol> dims);
  unsigned countChoices(const Polynomial &value);

  Symbols &symbols;
  isl::ctx ctx;
  SetUp &setUp;
  std::map<Symbol, double> magnitudes;
  std::map<Symbol, std::pair<Polynomial, Polynomial>> dataBounds;
};

} // namespace mlir::scop::raising

#endif
