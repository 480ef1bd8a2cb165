#include "Emitter.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::scop;
using arith::CmpIPredicate;

/// Indices wrap, as the code that computes them does.
static int64_t wrappingAdd(uint64_t a, uint64_t b) { return a + b; }
static int64_t wrappingMultiply(uint64_t a, uint64_t b) { return a * b; }

Index::Index(Value value) {
  if (APInt known; matchPattern(value, m_ConstantInt(&known)))
    constant = known.getSExtValue();
  else
    terms.emplace_back(value, 1);
}

bool Index::isLinear() const {
  return llvm::none_of(llvm::make_first_range(terms), isVector);
}

Index Index::atLane(int64_t lane) const {
  Index index = *this + wrappingMultiply(laneStep, lane);
  index.laneStep = 0;
  return index;
}

namespace mlir::scop {
Index operator+(Index a, const Index &b) {
  a.constant = wrappingAdd(a.constant, b.constant);
  a.laneStep = wrappingAdd(a.laneStep, b.laneStep);
  for (auto [value, factor] : b.terms) {
    auto *term =
        llvm::find_if(a.terms, [&](auto t) { return t.first == value; });
    if (term == a.terms.end())
      a.terms.emplace_back(value, factor);
    else if ((term->second = wrappingAdd(term->second, factor)) == 0)
      a.terms.erase(term);
  }
  return a;
}

Index operator*(Index a, int64_t factor) {
  if (factor == 0)
    return 0;
  a.constant = wrappingMultiply(a.constant, factor);
  a.laneStep = wrappingMultiply(a.laneStep, factor);
  for (auto &term : a.terms)
    term.second = wrappingMultiply(term.second, factor);
  return a;
}
} // namespace mlir::scop

Emitter::Scope::Scope(Emitter &emitter, Block *block)
    : emitter(emitter), guard(emitter) {
  emitter.scopes.emplace_back();
  emitter.setInsertionPointToStart(block);
}

Value Emitter::reuse(const Key &key, function_ref<Value()> build) {
  for (auto &scope : llvm::reverse(scopes))
    if (auto found = scope.find(key); found != scope.end())
      return found->second;
  Value value = build();
  scopes.back().emplace(key, value);
  return value;
}

void Emitter::unify(ArrayRef<Value *> values) {
  if (llvm::any_of(values, [](Value *value) { return isVector(*value); }))
    for (Value *value : values)
      *value = broadcast(*value);
}

Value Emitter::compare(CmpIPredicate predicate, Value a, Value b) {
  unify({&a, &b});
  return pure<arith::CmpIOp>(predicate, a, b);
}

Value Emitter::select(Value condition, Value ifTrue, Value ifFalse) {
  if (lanes > 1)
    unify({&condition, &ifTrue, &ifFalse});
  // The arith dialect has no vectors of pointers.
  if (isa<LLVM::LLVMPointerType>(getElementTypeOrSelf(ifTrue)))
    return pure<LLVM::SelectOp>(condition, ifTrue, ifFalse);
  return pure<arith::SelectOp>(condition, ifTrue, ifFalse);
}

Value Emitter::both(Value outer, Value inner) {
  if (!outer || !inner)
    return outer ? outer : inner;
  return select(outer, inner, constant(0, getI1Type()));
}

Value Emitter::negate(Value condition) {
  return binary<arith::XOrIOp>(condition, constant(1, getI1Type()));
}

Value Emitter::constant(int64_t value, Type type) {
  type = type ? type : getI64Type();
  return reuse(makeKey<arith::ConstantOp>(value, type), [&] {
    return arith::ConstantOp::create(*this, getIntegerAttr(type, value));
  });
}

Value Emitter::getUndefined(Type type) {
  if (!getElementTypeOrSelf(type).isSignlessIntOrIndexOrFloat() ||
      !getZeroAttr(type))
    return pure<ub::PoisonOp>(type);
  return reuse(makeKey<arith::ConstantOp>(type), [&] {
    return arith::ConstantOp::create(*this, getZeroAttr(type));
  });
}

Value Emitter::broadcast(Value value) {
  if (lanes == 1 || isVector(value))
    return value;
  return pure<vector::BroadcastOp>(Type(getVectorType(value.getType())), value);
}

Value Emitter::getLane(Value value, unsigned lane) {
  return isVector(value) ? pure<vector::ExtractOp>(value, int64_t(lane))
                         : value;
}

SmallVector<Value> Emitter::when(Value condition, ArrayRef<Value> others,
                                 function_ref<SmallVector<Value>()> build) {
  if (!condition || matchPattern(condition, m_One()))
    return build();
  auto branch =
      scf::IfOp::create(*this, ValueRange(others).getTypes(), condition,
                        /*addThenBlock=*/true, /*addElseBlock=*/true);
  {
    Scope scope(*this, branch.thenBlock());
    scf::YieldOp::create(*this, build());
  }
  Scope scope(*this, branch.elseBlock());
  scf::YieldOp::create(*this, others);
  return branch.getResults();
}

Value Emitter::materialize(const Index &index) {
  Value sum;
  auto add = [&](Value term) {
    sum = sum ? binary<arith::AddIOp>(sum, term) : term;
  };
  for (auto [value, factor] : index.terms)
    add(factor == 1 ? value : binary<arith::MulIOp>(value, constant(factor)));
  if (index.constant != 0 || !sum)
    add(constant(index.constant));
  if (index.laneStep != 0)
    add(getSteps(0, index.laneStep, getI64Type()));
  return sum;
}

Value Emitter::getSteps(int64_t first, int64_t step, Type type) {
  return reuse(makeKey<vector::StepOp>(first, step, int64_t(lanes), type), [&] {
    SmallVector<APInt> steps;
    for (unsigned lane = 0; lane < lanes; ++lane)
      steps.push_back(
          APInt(64, wrappingAdd(first, wrappingMultiply(step, lane)))
              .trunc(type.getIntOrFloatBitWidth()));
    return arith::ConstantOp::create(
        *this,
        cast<TypedAttr>(DenseElementsAttr::get(getVectorType(type), steps)));
  });
}

Value Emitter::isAtMost(const Index &a, const Index &b) {
  constexpr int64_t far = 1 << 20;
  Index gap = b - a;
  if (gap.isUniform() || !gap.isLinear() || gap.laneStep < -far ||
      gap.laneStep > far) {
    Value low = materialize(a);
    return compare(CmpIPredicate::sle, low, materialize(b));
  }
  int64_t reach = std::abs(gap.laneStep) * (lanes - 1);
  unsigned bits = std::clamp(target.vectorBits / lanes, 8u, 64u);
  while (reach >= llvm::maxIntN(bits))
    bits *= 2;
  // Copies differ in the constant, so with that on the left they share the
  // rest.
  int64_t limit = llvm::maxIntN(bits), room = limit - reach;
  int64_t offset =
      -room < gap.constant && gap.constant < room ? gap.constant : 0;
  Index rest = gap.atLane(0) - offset;
  Type type = getIntegerType(bits);
  Value bound = bits == 64
                    ? materialize(rest)
                    : pure<arith::TruncIOp>(
                          type, materialize(min(max(rest, -limit), limit)));
  return compare(CmpIPredicate::sle, getSteps(-offset, -gap.laneStep, type),
                 bound);
}

Index Emitter::min(const Index &a, const Index &b) {
  if (Index gap = a - b; gap.isConstant())
    return gap.constant < 0 ? a : b;
  return binary<arith::MinSIOp>(materialize(a), materialize(b));
}

Index Emitter::max(const Index &a, const Index &b) {
  if (Index gap = a - b; gap.isConstant())
    return gap.constant > 0 ? a : b;
  return binary<arith::MaxSIOp>(materialize(a), materialize(b));
}

Index Emitter::floorDivide(const Index &dividend, int64_t divisor) {
  Value value = materialize(dividend);
  if (llvm::isPowerOf2_64(divisor))
    return binary<arith::ShRSIOp>(value, constant(llvm::Log2_64(divisor)));
  // floor(x / d) is ~(~x / d) for negative x.
  Value sign = binary<arith::ShRSIOp>(value, constant(63));
  Value magnitude = binary<arith::XOrIOp>(value, sign);
  return binary<arith::XOrIOp>(
      binary<arith::DivUIOp>(magnitude, constant(divisor)), sign);
}

Index Emitter::evaluate(const Expr &expr, const Bindings &bindings) {
  switch (expr.kind) {
  case Expr::Kind::Constant:
    return expr.value;
  case Expr::Kind::Param:
    return params[expr.value];
  case Expr::Kind::Counter:
    return bindings.counters[expr.value];
  case Expr::Kind::Coordinate:
    return bindings.coordinates[expr.value];
  case Expr::Kind::Op:
    return evaluateOp(expr, bindings);
  }
  std::unreachable();
}

Index Emitter::evaluateOp(const Expr &expr, const Bindings &bindings) {
  auto arg = [&](unsigned i) { return evaluate(expr.args[i], bindings); };
  auto choose = [&](Value condition, const Index &a, const Index &b) {
    Value ifTrue = materialize(a), ifFalse = materialize(b);
    return select(condition, ifTrue, ifFalse);
  };
  if (expr.op == isl_ast_expr_op_minus)
    return arg(0) * -1;
  if (expr.op == isl_ast_expr_op_cond || expr.op == isl_ast_expr_op_select) {
    Value condition = evaluateCondition(expr.args[0], bindings);
    Index ifTrue = arg(1), ifFalse = arg(2);
    return choose(condition, ifTrue, ifFalse);
  }

  Index first = arg(0), second = arg(1);
  switch (expr.op) {
  case isl_ast_expr_op_add:
    return first + second;
  case isl_ast_expr_op_sub:
    return first - second;
  case isl_ast_expr_op_mul:
    return first.isConstant() ? second * first.constant
                              : first * second.constant;
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_fdiv_q:
  case isl_ast_expr_op_pdiv_q:
    return floorDivide(first, second.constant);
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return first - floorDivide(first, second.constant) * second.constant;
  case isl_ast_expr_op_min:
  case isl_ast_expr_op_max:
    for (unsigned i = 1; i < expr.args.size(); ++i)
      first = expr.op == isl_ast_expr_op_min ? min(first, arg(i))
                                             : max(first, arg(i));
    return first;
  default:
    return choose(evaluateCondition(expr, bindings), 1, 0);
  }
}

Value Emitter::evaluateCondition(const Expr &expr, const Bindings &bindings) {
  auto isOrdered = [&](unsigned low, int64_t gap) {
    Index a = evaluate(expr.args[low], bindings);
    return isAtMost(a + gap, evaluate(expr.args[1 - low], bindings));
  };
  auto operands = [&] {
    return std::pair{evaluateCondition(expr.args[0], bindings),
                     evaluateCondition(expr.args[1], bindings)};
  };
  switch (expr.kind == Expr::Kind::Op ? expr.op : isl_ast_expr_op_error) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then: {
    auto [a, b] = operands();
    return binary<arith::AndIOp>(a, b);
  }
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else: {
    auto [a, b] = operands();
    return binary<arith::OrIOp>(a, b);
  }
  case isl_ast_expr_op_eq: {
    Value atMost = isOrdered(0, 0);
    return binary<arith::AndIOp>(atMost, isOrdered(1, 0));
  }
  case isl_ast_expr_op_le:
    return isOrdered(0, 0);
  case isl_ast_expr_op_lt:
    return isOrdered(0, 1);
  case isl_ast_expr_op_ge:
    return isOrdered(1, 0);
  case isl_ast_expr_op_gt:
    return isOrdered(1, 1);
  default:
    Value number = materialize(evaluate(expr, bindings));
    return compare(CmpIPredicate::ne, number, constant(0));
  }
}
