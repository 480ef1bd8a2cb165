// Sums of strides times subscripts are computed in 128 bits, where they are
// exact.

#include "Checks.h"

#include "RowChecks.h"
#include "ScopDialect/Analysis/TinySizes.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::scop;
using arith::CmpIPredicate;

Value scop::freeze(Emitter &emitter, Value value) {
  // Poison counts as a constant, but not as an integer.
  if (APInt known; matchPattern(value, m_ConstantInt(&known)))
    return value;
  return emitter.pure<LLVM::FreezeOp>(value);
}

Value scop::emitVolume(Emitter &emitter, const Box &box, int64_t scale) {
  constexpr int64_t limit = INT32_MAX;
  Index volume = scale;
  for (auto [lower, upper] : llvm::zip(box.lower, box.upper)) {
    Index first = emitter.evaluate(lower), last = emitter.evaluate(upper);
    Value extent = emitter.materialize(emitter.min(last - first + 1, limit));
    volume = emitter.binary<arith::MulIOp>(
        emitter.materialize(emitter.min(volume, limit)), extent);
  }
  Value isOccupied = emitter.evaluateCondition(box.isOccupied);
  Value size = emitter.materialize(volume);
  return emitter.select(isOccupied, size, emitter.constant(0));
}

namespace {
/// The least and the greatest of some values, as i128.
struct Interval {
  Value low, high;
};

class CheckEmitter {
public:
  explicit CheckEmitter(Lowering &lowering)
      : lowering(lowering), emitter(lowering.emitter) {}

  Value emitRange(RequireRangeOp range);
  Value emitInjective(ArrayOp array);
  Value emitDisjoint(ArrayOp first, ArrayOp second);

private:
  Value widen(const Index &index) {
    return emitter.pure<arith::ExtSIOp>(Type(emitter.getIntegerType(128)),
                                        emitter.materialize(index));
  }
  Value add(Value a, Value b) { return emitter.pure<arith::AddIOp>(a, b); }
  Value isAtMost(Value a, Value b) {
    return emitter.compare(CmpIPredicate::sle, a, b);
  }
  /// `holds`, or the box of `op` is empty.
  Value unlessEmpty(Operation *op, Value holds);
  Interval getWeightedSum(const Box &box, ArrayRef<Index> weights);
  /// From the first byte to the one after the last.
  Interval getAddresses(ArrayOp array, ArrayRef<Index> strides);
  Value emitSideBySide(ArrayOp first, ArrayOp second);
  Rows getRows(ArrayOp array);
  /// `emit`, which may load row pointers, unless one of `arrays` is empty.
  Value testRows(ArrayRef<ArrayOp> arrays, function_ref<Value(bool)> emit);

  Lowering &lowering;
  Emitter &emitter;
};
} // namespace

Value CheckEmitter::unlessEmpty(Operation *op, Value holds) {
  Value isOccupied =
      emitter.evaluateCondition(lowering.program.boxes.at(op).isOccupied);
  return emitter.pure<arith::OrIOp>(emitter.negate(isOccupied), holds);
}

Interval CheckEmitter::getWeightedSum(const Box &box, ArrayRef<Index> weights) {
  Interval sum{widen(0), widen(0)};
  for (auto [lower, upper, weight] : llvm::zip(box.lower, box.upper, weights)) {
    Value first = emitter.materialize(emitter.evaluate(lower));
    Value last = emitter.materialize(emitter.evaluate(upper));
    Value rises = isAtMost(emitter.constant(0), emitter.materialize(weight));
    auto term = [&](Value ifRising, Value ifFalling) {
      Value end = widen(emitter.select(rises, ifRising, ifFalling));
      return emitter.pure<arith::MulIOp>(end, widen(weight));
    };
    sum = {add(sum.low, term(first, last)), add(sum.high, term(last, first))};
  }
  return sum;
}

Value CheckEmitter::emitRange(RequireRangeOp range) {
  auto weights = llvm::map_to_vector(range.getWeights(), [&](Value weight) {
    return Index(freeze(emitter, lowering.setUp.lookupOrDefault(weight)));
  });
  Interval sum = getWeightedSum(lowering.program.boxes.at(range), weights);
  Value aboveMin = isAtMost(widen(range.getMin()), sum.low);
  return unlessEmpty(
      range, emitter.both(aboveMin, isAtMost(sum.high, widen(range.getMax()))));
}

/// Elements are apart if each dimension that has several of them steps over all
/// that the dimensions with smaller strides can reach.
Value CheckEmitter::emitInjective(ArrayOp array) {
  const Box &box = lowering.program.boxes.at(array);
  SmallVector<Value> steps, spans, isSingle;
  for (auto [lower, upper, stride] : llvm::drop_begin(
           llvm::zip(box.lower, box.upper, lowering.layouts.at(array).strides),
           array.getRows())) {
    Index first = emitter.evaluate(lower), last = emitter.evaluate(upper);
    Value length = widen(last - first);
    Value forward = widen(stride);
    steps.push_back(emitter.pure<arith::MaxSIOp>(
        forward, emitter.pure<arith::SubIOp>(widen(0), forward)));
    spans.push_back(emitter.pure<arith::MulIOp>(steps.back(), length));
    isSingle.push_back(isAtMost(length, widen(0)));
  }

  Value holds = emitter.constant(1, emitter.getI1Type());
  for (auto [dim, step] : llvm::enumerate(steps)) {
    Value reach = widen(getByteSize(array, array.getElementType()));
    for (auto [other, span] : llvm::enumerate(spans))
      if (other != dim) {
        Value isInner = isAtMost(steps[other], step);
        reach = add(reach, emitter.select(isInner, span, widen(0)));
      }
    holds = emitter.both(holds, emitter.pure<arith::OrIOp>(
                                    isSingle[dim], isAtMost(reach, step)));
  }
  if (array.getRows())
    holds = emitter.both(holds, testRows(array, [&](bool mayBeQuadratic) {
                           return emitRowsAreDistinct(emitter, getRows(array),
                                                      mayBeQuadratic);
                         }));
  return unlessEmpty(array, holds);
}

Rows CheckEmitter::getRows(ArrayOp array) {
  const Layout &layout = lowering.layouts.at(array);
  const Box &box = lowering.program.boxes.at(array);
  Rows rows{layout.base, {}, 1, {}, {}};
  SmallVector<Index> strides = layout.strides;
  for (unsigned level : llvm::seq(layout.tables)) {
    Index first = emitter.evaluate(box.lower[level]);
    Index count = emitter.evaluate(box.upper[level]) - first + 1;
    rows.tables.push_back({first, count, std::exchange(strides[level], 0)});
    rows.count = emitter.binary<arith::MulIOp>(emitter.materialize(rows.count),
                                               emitter.materialize(count));
  }
  Interval offsets = getWeightedSum(box, strides);
  Value end =
      add(offsets.high, widen(getByteSize(array, array.getElementType())));
  Value length = emitter.pure<arith::MinSIOp>(
      emitter.pure<arith::SubIOp>(end, offsets.low), widen(INT64_MAX));
  Type i64 = emitter.getI64Type();
  rows.offset = emitter.pure<arith::TruncIOp>(i64, offsets.low);
  rows.length = emitter.pure<arith::TruncIOp>(i64, length);
  return rows;
}

Value CheckEmitter::testRows(ArrayRef<ArrayOp> arrays,
                             function_ref<Value(bool)> emit) {
  Value areOccupied;
  for (ArrayOp array : arrays)
    areOccupied = emitter.both(
        areOccupied,
        emitter.evaluateCondition(lowering.program.boxes.at(array).isOccupied));
  // Comparing all pairs of rows is cheap beside three loops, unless the rows
  // of one table already take two to count.
  auto region = arrays.front()->getParentOfType<RegionOp>();
  bool isDeep = llvm::any_of(region.getStatements(), [](StmtOp statement) {
    return statement.getBody()->getNumArguments() >= 3;
  });
  isDeep &=
      llvm::all_of(arrays, [](ArrayOp array) { return array.getRows() < 2; });
  return emitter.when(areOccupied, emitter.constant(1, emitter.getI1Type()),
                      [&] { return SmallVector<Value>{emit(isDeep)}; })[0];
}

Interval CheckEmitter::getAddresses(ArrayOp array, ArrayRef<Index> strides) {
  const Layout &layout = lowering.layouts.at(array);
  Value base =
      widen(freeze(emitter, emitter.pure<LLVM::PtrToIntOp>(
                                Type(emitter.getI64Type()), layout.base)));
  Interval offsets = getWeightedSum(lowering.program.boxes.at(array), strides);
  Value end = add(base, widen(getByteSize(array, array.getElementType())));
  return {add(base, offsets.low), add(end, offsets.high)};
}

/// Whether it has rows of a length that is no size of the nest.
static bool mayBeBlock(ArrayOp array) {
  if (array.getRank() != 2 || array.getDynamicStrides().size() != 1 ||
      ShapedType::isStatic(array.getStaticStrides().front()))
    return false;
  for (Value length = array.getDynamicStrides().front();;) {
    if (llvm::any_of(length.getUsers(), llvm::IsaPred<ParamOp>))
      return false;
    if (!isa_and_present<arith::MulIOp, arith::ExtSIOp, arith::IndexCastOp>(
            length.getDefiningOp()))
      return true;
    length = length.getDefiningOp()->getOperand(0);
  }
}

/// Blocks of one matrix are apart if they are in different columns.
Value CheckEmitter::emitSideBySide(ArrayOp first, ArrayOp second) {
  auto getStride = [&](ArrayOp array) {
    return emitter.materialize(lowering.layouts.at(array).strides.front());
  };
  auto getColumns = [&](ArrayOp array) {
    return getAddresses(array, {0, lowering.layouts.at(array).strides.back()});
  };
  Interval a = getColumns(first), b = getColumns(second);
  auto getDistance = [&](Value from, Value to) {
    return emitter.pure<arith::SubIOp>(to, from);
  };
  Value stride = emitter.materialize(emitter.max(Index(getStride(first)), 1));
  Value gap = emitter.pure<arith::TruncIOp>(Type(emitter.getI64Type()),
                                            getDistance(a.low, b.low));
  Value rest = arith::RemSIOp::create(emitter, gap, stride);
  Value column =
      add(widen(rest), widen(emitter.select(isAtMost(emitter.constant(0), rest),
                                            emitter.constant(0), stride)));
  Value holds = emitter.both(
      isAtMost(getDistance(a.low, a.high), column),
      isAtMost(add(column, getDistance(b.low, b.high)), widen(stride)));
  for (ArrayOp array : {first, second})
    holds = emitter.both(
        holds, emitter.compare(CmpIPredicate::eq, getStride(array), stride));
  return holds;
}

Value CheckEmitter::emitDisjoint(ArrayOp first, ArrayOp second) {
  if (first.getRows() || second.getRows())
    return testRows({first, second}, [&](bool mayBeQuadratic) {
      Rows rows = getRows(first);
      return emitRowsAreApart(emitter, rows, getRows(second), mayBeQuadratic);
    });
  Interval a = getAddresses(first, lowering.layouts.at(first).strides);
  Interval b = getAddresses(second, lowering.layouts.at(second).strides);
  Value before = isAtMost(a.high, b.low);
  Value apart = emitter.pure<arith::OrIOp>(before, isAtMost(b.high, a.low));
  if (mayBeBlock(first) && mayBeBlock(second))
    apart = emitter.when(emitter.negate(apart), apart, [&] {
      return SmallVector<Value>{emitSideBySide(first, second)};
    })[0];
  return unlessEmpty(first, unlessEmpty(second, apart));
}

Value scop::emitMayBeLarge(Lowering &lowering, Operation *check) {
  Emitter &emitter = lowering.emitter;
  auto [params, limit] = lowering.program.smallSizes.lookup(check);
  if (params.empty())
    return nullptr;
  auto sizes = llvm::map_to_vector(params, [&](const Expr &param) {
    return emitter.materialize(emitter.evaluate(param));
  });
  return emitter.negate(emitAreBelow(emitter, sizes, limit));
}

Value scop::emitCheck(Lowering &lowering, Operation *check) {
  Emitter &emitter = lowering.emitter;
  CheckEmitter checks(lowering);
  auto getArray = [&](unsigned operand) {
    return check->getOperand(operand).getDefiningOp<ArrayOp>();
  };
  return llvm::TypeSwitch<Operation *, Value>(check)
      .Case([&](AssumeOp) {
        return emitter.evaluateCondition(lowering.program.conditions.at(check));
      })
      .Case([&](RequireOp require) {
        return freeze(emitter,
                      lowering.setUp.lookupOrDefault(require.getCondition()));
      })
      .Case([&](RequireVolumeOp volume) {
        Value size = emitVolume(emitter, lowering.program.boxes.at(check));
        return emitter.compare(CmpIPredicate::sge, size,
                               emitter.constant(volume.getMin()));
      })
      .Case([&](RequireRangeOp range) { return checks.emitRange(range); })
      .Case(
          [&](RequireInjectiveOp) { return checks.emitInjective(getArray(0)); })
      .Case([&](RequireDisjointOp) {
        return checks.emitDisjoint(getArray(0), getArray(1));
      });
}
