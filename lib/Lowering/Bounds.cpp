#include "Bounds.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::scop;

using Extreme = Index (Emitter::*)(const Index &, const Index &);

/// Adds the operands of the extreme `op` that `expr + offset` is, and joins at
/// once those that move alike across the lanes.
static void collect(Emitter &emitter, const Expr &expr, int64_t offset,
                    isl_ast_expr_op_type op, const Bindings &bindings,
                    SmallVectorImpl<Index> &bounds) {
  if (expr.op == isl_ast_expr_op_sub &&
      expr.args[1].kind == Expr::Kind::Constant)
    return collect(emitter, expr.args[0], offset - expr.args[1].value, op,
                   bindings, bounds);
  if (expr.op == op) {
    for (const Expr &arg : expr.args)
      collect(emitter, arg, offset, op, bindings, bounds);
    return;
  }
  Index bound = emitter.evaluate(expr, bindings) + offset;
  for (Index &other : bounds)
    if (other.laneStep == bound.laneStep &&
        other.isLinear() == bound.isLinear()) {
      Extreme extreme =
          op == isl_ast_expr_op_max ? &Emitter::max : &Emitter::min;
      other = (emitter.*extreme)(other.atLane(0), bound.atLane(0));
      other.laneStep = bound.laneStep;
      return;
    }
  bounds.push_back(bound);
}

Bounds Bounds::get(Emitter &emitter, const Expr &first, const Expr &last,
                   const Bindings &bindings) {
  Bounds range;
  collect(emitter, first, 0, isl_ast_expr_op_max, bindings, range.firsts);
  collect(emitter, last, 0, isl_ast_expr_op_min, bindings, range.lasts);
  return range;
}

Value Bounds::contains(Emitter &emitter, const Index &counter) const {
  Value within;
  for (const Index &first : firsts)
    within = emitter.both(within, emitter.isAtMost(first, counter));
  for (const Index &last : lasts)
    within = emitter.both(within, emitter.isAtMost(counter, last));
  return within;
}

Index Bounds::getFirst(Emitter &emitter) const {
  Index first = firsts.front();
  for (const Index &other : llvm::drop_begin(firsts))
    first = emitter.max(first, other);
  return first;
}

static Spread getSpread(Emitter &emitter, const Index &index) {
  if (index.isLinear()) {
    Index first = index.atLane(0), last = index.atLane(emitter.lanes - 1);
    return index.laneStep < 0 ? Spread{last, first} : Spread{first, last};
  }
  auto reduce = [&](vector::CombiningKind kind) -> Value {
    return vector::ReductionOp::create(emitter, kind,
                                       emitter.materialize(index));
  };
  return {reduce(vector::CombiningKind::MINSI),
          reduce(vector::CombiningKind::MAXSI)};
}

static Spread getSpread(Emitter &emitter, ArrayRef<Bounds> ranges,
                        SmallVector<Index, 1> Bounds::*side, Extreme extreme) {
  std::optional<Spread> all;
  for (const Bounds &range : ranges) {
    Spread own = getSpread(emitter, (range.*side).front());
    for (const Index &bound : llvm::drop_begin(range.*side)) {
      Spread other = getSpread(emitter, bound);
      own = {(emitter.*extreme)(own.least, other.least),
             (emitter.*extreme)(own.greatest, other.greatest)};
    }
    all = !all ? own
               : Spread{emitter.min(all->least, own.least),
                        emitter.max(all->greatest, own.greatest)};
  }
  return *all;
}

Spread scop::getFirsts(Emitter &emitter, ArrayRef<Bounds> ranges) {
  return getSpread(emitter, ranges, &Bounds::firsts, &Emitter::max);
}

Spread scop::getLasts(Emitter &emitter, ArrayRef<Bounds> ranges) {
  return getSpread(emitter, ranges, &Bounds::lasts, &Emitter::min);
}
