#include "RowChecks.h"

#include "Checks.h"
#include "Structured.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::scop;
using arith::CmpIPredicate;

/// Whether `holds` for each position from zero to just before `end`.
static Value forAll(Emitter &emitter, const Index &end,
                    function_ref<Value(Value)> holds) {
  Value zero = emitter.constant(0), one = emitter.constant(1);
  Value last = emitter.materialize(end);
  auto loop = scf::ForOp::create(emitter, zero, last, one,
                                 emitter.constant(1, emitter.getI1Type()));
  keepRolled(loop);
  Emitter::Scope scope(emitter, loop.getBody());
  scf::YieldOp::create(
      emitter, emitter.pure<arith::AndIOp>(Value(loop.getRegionIterArg(0)),
                                           holds(loop.getInductionVar())));
  return loop.getResult(0);
}

static Value getStart(Emitter &emitter, const Rows &rows, const Index &row) {
  SmallVector<Value> positions{emitter.materialize(row)};
  for (const Rows::Table &table : llvm::reverse(llvm::drop_begin(
           rows.tables, std::min<size_t>(rows.tables.size(), 1)))) {
    Value both = positions.back(), count = emitter.materialize(table.count);
    positions.back() = arith::RemUIOp::create(emitter, both, count);
    positions.push_back(arith::DivUIOp::create(emitter, both, count));
  }
  Value pointer = rows.base;
  for (const Rows::Table &table : rows.tables) {
    Value bytes = emitter.binary<arith::MulIOp>(
        emitter.materialize(table.first + positions.pop_back_val()),
        emitter.materialize(table.stride));
    pointer = LLVM::LoadOp::create(emitter, pointer.getType(),
                                   offsetPointer(emitter, pointer, bytes));
  }
  Value address =
      emitter.pure<LLVM::PtrToIntOp>(Type(emitter.getI64Type()), pointer);
  return emitter.pure<arith::AddIOp>(freeze(emitter, address), rows.offset);
}

/// Whether `to` is at least `length` bytes after `from`, going around.
static Value isBeyond(Emitter &emitter, Value to, Value from, Value length) {
  return emitter.compare(CmpIPredicate::uge,
                         emitter.pure<arith::SubIOp>(to, from), length);
}

static Value areApart(Emitter &emitter, Value first, Value firstLength,
                      Value second, Value secondLength) {
  Value isAfter = isBeyond(emitter, second, first, firstLength);
  return emitter.pure<arith::AndIOp>(
      isAfter, isBeyond(emitter, first, second, secondLength));
}

namespace {
/// The rows from the end of the table that has the lower address.
class RisingRows {
public:
  RisingRows(Emitter &emitter, const Rows &rows)
      : emitter(emitter), rows(rows) {
    Value first = getStart(emitter, rows, 0);
    rises = emitter.compare(CmpIPredicate::ule, first,
                            getStart(emitter, rows, rows.count - 1));
  }

  Value operator[](const Index &position) const {
    Value forward = emitter.materialize(position);
    Value backward = emitter.materialize(rows.count - 1 - position);
    return getStart(emitter, rows, emitter.select(rises, forward, backward));
  }

  /// Whether each starts at least `gap` bytes after the one before.
  Value areSorted(Value gap) const {
    return forAll(emitter, rows.count - 1, [&](Value position) {
      Value row = (*this)[position], next = (*this)[Index(position) + 1];
      Value isHigher = emitter.compare(CmpIPredicate::uge, next, row);
      return emitter.pure<arith::AndIOp>(isHigher,
                                         isBeyond(emitter, next, row, gap));
    });
  }

private:
  Emitter &emitter;
  const Rows &rows;
  Value rises;
};
} // namespace

/// `quick` if `isDecisive`, and otherwise `thorough` if that is allowed.
static Value decide(Emitter &emitter, Value isDecisive, Value quick,
                    bool mayBeQuadratic, function_ref<Value()> thorough) {
  if (!mayBeQuadratic)
    return emitter.pure<arith::AndIOp>(isDecisive, quick);
  return emitter.when(emitter.negate(isDecisive), quick,
                      [&] { return SmallVector<Value>{thorough()}; })[0];
}

Value scop::emitRowsAreDistinct(Emitter &emitter, const Rows &rows,
                                bool mayBeQuadratic) {
  Value isSorted = RisingRows(emitter, rows).areSorted(rows.length);
  return decide(emitter, isSorted, isSorted, mayBeQuadratic, [&] {
    return forAll(emitter, rows.count, [&](Value i) {
      Value row = getStart(emitter, rows, i);
      return forAll(emitter, i, [&](Value j) {
        return areApart(emitter, row, rows.length, getStart(emitter, rows, j),
                        rows.length);
      });
    });
  });
}

/// Steps through two sorted tables as a merge does, comparing the neighbours.
static Value emitMerge(Emitter &emitter, const Rows &first, const RisingRows &a,
                       const Rows &second, const RisingRows &b) {
  Value zero = emitter.constant(0), one = emitter.constant(1);
  Value firstCount = emitter.materialize(first.count);
  Value secondCount = emitter.materialize(second.count);
  SmallVector<Value> initial{zero, zero,
                             emitter.constant(1, emitter.getI1Type())};
  auto loop = scf::WhileOp::create(emitter, ValueRange(initial).getTypes(),
                                   initial, nullptr, nullptr);
  {
    Emitter::Scope scope(emitter, loop.getBeforeBody());
    ValueRange state = loop.getBeforeArguments();
    Value inFirst = emitter.compare(CmpIPredicate::slt, state[0], firstCount);
    Value inSecond = emitter.compare(CmpIPredicate::slt, state[1], secondCount);
    scf::ConditionOp::create(
        emitter, emitter.both(state[2], emitter.both(inFirst, inSecond)),
        state);
  }
  Emitter::Scope scope(emitter, loop.getAfterBody());
  ValueRange state = loop.getAfterArguments();
  Value x = a[state[0]], y = b[state[1]];
  Value isLower = emitter.compare(CmpIPredicate::ult, x, y);
  auto advance = [&](Value position, Value ifLower, Value ifHigher) {
    return emitter.pure<arith::AddIOp>(
        position, emitter.select(isLower, ifLower, ifHigher));
  };
  scf::YieldOp::create(
      emitter,
      ValueRange{advance(state[0], one, zero), advance(state[1], zero, one),
                 areApart(emitter, x, first.length, y, second.length)});
  return loop.getResult(2);
}

Value scop::emitRowsAreApart(Emitter &emitter, const Rows &first,
                             const Rows &second, bool mayBeQuadratic) {
  auto compareAll = [&] {
    return forAll(emitter, first.count, [&](Value i) {
      Value row = getStart(emitter, first, i);
      return forAll(emitter, second.count, [&](Value j) {
        return areApart(emitter, row, first.length,
                        getStart(emitter, second, j), second.length);
      });
    });
  };
  if (first.tables.empty() || second.tables.empty())
    return compareAll();
  RisingRows a(emitter, first), b(emitter, second);
  Value isSorted = a.areSorted(emitter.constant(0));
  isSorted = emitter.both(isSorted, b.areSorted(emitter.constant(0)));
  return decide(emitter, isSorted, emitMerge(emitter, first, a, second, b),
                mayBeQuadratic, compareAll);
}
