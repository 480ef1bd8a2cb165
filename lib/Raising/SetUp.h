// The part of a region that runs before its statements.

#ifndef SCOP_RAISING_SETUP_H
#define SCOP_RAISING_SETUP_H

#include "Nest.h"
#include "ScopDialect/Analysis/Model.h"

namespace mlir::scop::raising {

/// The lowering checks that no parameter exceeds this in magnitude.
inline constexpr double maxParameter = 0x1p32;

/// Appends invariant values, parameters and checks to the set-up.
class SetUp {
public:
  SetUp(Nest &nest, Model &model);

  /// Computes a hoisted symbol; gives null after a refusal.
  std::function<Value(Symbol)> hoist;

  OpBuilder getBuilder();

  /// An `i64` that is congruent to `value`, and one that is checked to equal
  /// it.
  Value getInteger(const Polynomial &value);
  Value getExactInteger(const Polynomial &value);
  /// For an integer, index or pointer type.
  Value getValue(const Polynomial &value, Type type);

  using Counters = std::map<Symbol, Value>;
  /// Like `getValue`, for a polynomial that also has counters. Only its
  /// invariant parts go into the set-up.
  Value emitVarying(OpBuilder &builder, Location where, const Polynomial &value,
                    Type type, const Counters &counters);

  bool hasParameter(const Polynomial &value) const {
    return parameters.count(value);
  }
  /// Declares it if need be.
  isl::id getParameter(const Polynomial &value);
  /// The name in the location of the argument behind `value`, if there is one.
  std::string getFreshName(Value value, StringRef prefix, size_t number);
  /// The assumptions so far, and what the parameters' types allow.
  isl::set getContext() const { return context; }
  isl::set getTypeBounds() const { return typeBounds; }

  void assume(const isl::set &condition);
  void require(const Polynomial &value, int64_t min, int64_t max, Location loc);
  void requireRange(const isl::set &points, ArrayRef<Polynomial> weights,
                    int64_t min, int64_t max, Location loc);

  /// Assumptions and range checks are held back, to come out merged and late.
  void emitAssumptions();
  void emitRangeChecks();
  void eraseUnusedOps();

private:
  Value getLeaf(Symbol symbol);
  Value getSymbol(Symbol symbol);
  Value getSum(const Polynomial &value, unsigned width);
  /// In 64 or 128 bits, whichever holds it.
  Value getWideInteger(const Polynomial &value);
  void check(Value wide, int64_t min, int64_t max, Location loc);

  Nest &nest;
  Model &model;
  Location loc;
  std::map<Symbol, Value> symbolValues;
  std::map<std::pair<Polynomial, unsigned>, Value> sums;
  std::map<Polynomial, Value> exactValues;
  std::map<Polynomial, std::string> parameters;
  isl::set context, emittedContext, typeBounds;
  SmallVector<Operation *> rangeChecks;
};

/// Extends an integer or an index to an `i64`.
Value widen(OpBuilder &builder, Location loc, Value value,
            bool isUnsigned = false);
/// Truncates an `i64` to an integer or index type.
Value narrow(OpBuilder &builder, Location loc, Value value, Type type);

} // namespace mlir::scop::raising

#endif
