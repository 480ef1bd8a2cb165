// Emits index arithmetic and small helpers, each distinct value once.

#ifndef SCOP_LOWERING_EMITTER_H
#define SCOP_LOWERING_EMITTER_H

#include "Expr.h"
#include "ScopDialect/Analysis/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <map>

namespace mlir::scop {

/// An i64 per lane: `constant + laneStep * lane + sum(factor * value)`. Keeping
/// it symbolic shows which accesses are contiguous, and which are the same.
struct Index {
  /// Values are i64, or vectors of it.
  SmallVector<std::pair<Value, int64_t>, 2> terms;
  int64_t constant = 0;
  int64_t laneStep = 0;

  Index(int64_t constant = 0) : constant(constant) {}
  Index(Value value);

  bool isConstant() const { return terms.empty() && laneStep == 0; }
  /// Whether the lanes are `laneStep` apart.
  bool isLinear() const;
  bool isUniform() const { return laneStep == 0 && isLinear(); }
  /// Of a linear index.
  Index atLane(int64_t lane) const;

  bool operator==(const Index &) const = default;
  friend Index operator+(Index a, const Index &b);
  friend Index operator*(Index a, int64_t factor);
  friend Index operator-(const Index &a, const Index &b) { return a + b * -1; }
};

/// What the variables of an expression stand for.
struct Bindings {
  /// By depth.
  SmallVector<Index> counters;
  SmallVector<Index> coordinates;
};

/// A builder that reuses equal values within a scope. That is how the copies of
/// a statement in a register tile come to share their loads and arithmetic.
class Emitter : public ImplicitLocOpBuilder {
public:
  explicit Emitter(Operation *before)
      : ImplicitLocOpBuilder(before->getLoc(), before), scopes(1) {}

  /// Emits into a nested block until it is destroyed.
  class Scope {
  public:
    Scope(Emitter &emitter, Block *block);
    ~Scope() { emitter.scopes.pop_back(); }

  private:
    Emitter &emitter;
    InsertionGuard guard;
  };

  using Key = SmallVector<uintptr_t, 6>;
  /// The value that `build` gave for `key` in this or an enclosing scope.
  Value reuse(const Key &key, function_ref<Value()> build);
  static uintptr_t keyOf(Value value) {
    return reinterpret_cast<uintptr_t>(value.getAsOpaquePointer());
  }
  static uintptr_t keyOf(Type type) {
    return reinterpret_cast<uintptr_t>(type.getAsOpaquePointer());
  }
  static uintptr_t keyOf(Operation *op) {
    return reinterpret_cast<uintptr_t>(op);
  }
  static uintptr_t keyOf(int64_t number) { return number; }
  static uintptr_t keyOf(arith::CmpIPredicate predicate) {
    return static_cast<uintptr_t>(predicate);
  }
  template <typename Op, typename... Args>
  static Key makeKey(Args... args) {
    return {reinterpret_cast<uintptr_t>(TypeID::get<Op>().getAsOpaquePointer()),
            keyOf(args)...};
  }

  /// An op without effects, folded if it can be.
  template <typename Op, typename... Args>
  Value pure(Args... args) {
    return reuse(makeKey<Op>(args...),
                 [&] { return Value(createOrFold<Op>(args...)); });
  }
  /// Likewise, with scalar operands broadcast if another is a vector.
  template <typename Op>
  Value binary(Value a, Value b) {
    unify({&a, &b});
    return pure<Op>(a, b);
  }
  Value compare(arith::CmpIPredicate predicate, Value a, Value b);
  /// Compares lanes that are evenly spaced in integers as narrow as the data.
  Value isAtMost(const Index &a, const Index &b);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  /// Conjunction in which null is true, and a false `outer` hides poison.
  Value both(Value outer, Value inner);
  Value negate(Value condition);
  Value constant(int64_t value, Type type = {});
  /// A value that nothing may depend on. Zero where there is one, since
  /// garbage in idle lanes could be slow to compute with.
  Value getUndefined(Type type);

  /// `type` in each lane.
  VectorType getVectorType(Type type) { return VectorType::get(lanes, type); }
  Value broadcast(Value value);
  Value getLane(Value value, unsigned lane);

  /// `build` if `condition` holds or is null, and otherwise `others`.
  SmallVector<Value> when(Value condition, ArrayRef<Value> others,
                          function_ref<SmallVector<Value>()> build);

  /// A scalar if the index is uniform, and otherwise a vector.
  Value materialize(const Index &index);
  Index evaluate(const Expr &expr, const Bindings &bindings = {});
  Value evaluateCondition(const Expr &expr, const Bindings &bindings = {});
  Index min(const Index &a, const Index &b);
  Index max(const Index &a, const Index &b);
  Index floorDivide(const Index &dividend, int64_t divisor);

  /// The width of vectors in the code being emitted; 1 outside vector loops.
  unsigned lanes = 1;
  Target target;
  /// The region's parameters so far, in order.
  SmallVector<Index> params;

private:
  void unify(ArrayRef<Value *> values);
  /// `first + step * lane`
  Value getSteps(int64_t first, int64_t step, Type type);
  Index evaluateOp(const Expr &expr, const Bindings &bindings);

  std::vector<std::map<Key, Value>> scopes;
};

inline bool isVector(Value value) { return isa<VectorType>(value.getType()); }

} // namespace mlir::scop

#endif
