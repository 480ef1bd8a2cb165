#include "SetUp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;
using arith::CmpIPredicate;

SetUp::SetUp(Nest &nest, Model &model)
    : nest(nest), model(model), loc(nest.region.getLoc()),
      context(model.getIsl().parseSet("{ : }")), emittedContext(context),
      typeBounds(context) {}

OpBuilder SetUp::getBuilder() {
  return {&nest.region.getBody(), nest.region.getSetUpEnd()};
}

static Value getConstant(OpBuilder &builder, Location loc, int64_t value,
                         unsigned width) {
  return arith::ConstantOp::create(
      builder, loc,
      IntegerAttr::get(builder.getIntegerType(width),
                       APInt(width, value, /*isSigned=*/true)));
}

Value raising::widen(OpBuilder &builder, Location loc, Value value,
                     bool isUnsigned) {
  Type i64 = builder.getI64Type();
  if (value.getType() == i64)
    return value;
  if (value.getType().isIndex())
    return arith::IndexCastOp::create(builder, loc, i64, value);
  if (isUnsigned)
    return arith::ExtUIOp::create(builder, loc, i64, value);
  return arith::ExtSIOp::create(builder, loc, i64, value);
}

Value raising::narrow(OpBuilder &builder, Location loc, Value value,
                      Type type) {
  if (type.isIndex())
    return arith::IndexCastOp::create(builder, loc, type, value);
  return type == value.getType()
             ? value
             : arith::TruncIOp::create(builder, loc, type, value);
}

Value SetUp::getLeaf(Symbol symbol) {
  const SymbolInfo &info = nest.symbols[symbol];
  if (Value value =
          info.kind == SymbolKind::Parameter ? info.getValue() : hoist(symbol))
    return value;
  // The nest has been refused, so anything of the right kind will do.
  OpBuilder builder = getBuilder();
  return LLVM::PoisonOp::create(builder, loc,
                                info.isPointer
                                    ? builder.getType<LLVM::LLVMPointerType>()
                                    : Type(builder.getI64Type()));
}

static Value emitFunction(OpBuilder &builder, Location loc, SymbolKind kind,
                          ArrayRef<Value> operands) {
  Value first = operands.front(), last = operands.back();
  if (kind == SymbolKind::Max)
    return arith::MaxSIOp::create(builder, loc, first, last);
  if (kind == SymbolKind::Quotient)
    last = arith::MaxSIOp::create(builder, loc, last,
                                  getConstant(builder, loc, 1, 64));
  if (kind == SymbolKind::Floor || kind == SymbolKind::Quotient)
    return arith::FloorDivSIOp::create(builder, loc, first, last);
  Value holds = arith::CmpIOp::create(
      builder, loc,
      kind == SymbolKind::IsZero ? CmpIPredicate::eq : CmpIPredicate::sge,
      first, getConstant(builder, loc, 0, 64));
  return widen(builder, loc, holds, /*isUnsigned=*/true);
}

Value SetUp::getSymbol(Symbol symbol) {
  if (auto known = symbolValues.find(symbol); known != symbolValues.end())
    return known->second;
  const SymbolInfo &info = nest.symbols[symbol];
  SmallVector<Value, 2> operands;
  if (!info.isFunction())
    operands.push_back(getLeaf(symbol));
  else
    for (const Polynomial &operand : info.operands)
      operands.push_back(getExactInteger(operand));

  OpBuilder builder = getBuilder();
  Value value = operands.front();
  if (info.isFunction())
    value = emitFunction(builder, loc, info.kind, operands);
  else if (info.isPointer)
    value = LLVM::PtrToIntOp::create(builder, loc, builder.getI64Type(), value);
  else
    value = widen(builder, loc, value);
  return symbolValues[symbol] = value;
}

Value SetUp::emitVarying(OpBuilder &builder, Location where,
                         const Polynomial &value, Type type,
                         const Counters &counters) {
  Polynomial invariant = nest.symbols.getInvariantPart(value);
  if (value == invariant)
    return getValue(value, type);
  auto emitSymbol = [&](Symbol symbol) {
    const SymbolInfo &info = nest.symbols[symbol];
    if (!info.isFunction())
      return counters.at(symbol);
    auto operands =
        llvm::map_to_vector(info.operands, [&](const Polynomial &p) {
          return emitVarying(builder, where, p, builder.getI64Type(), counters);
        });
    return emitFunction(builder, where, info.kind, operands);
  };
  Value sum;
  auto add = [&](Value term) {
    sum = sum ? arith::AddIOp::create(builder, where, sum, term) : term;
  };
  Polynomial varying = value - invariant;
  for (const auto &[monomial, factor] : varying.getTerms()) {
    Polynomial scale = factor;
    Value term;
    auto multiply = [&](Value next) {
      term = term ? arith::MulIOp::create(builder, where, term, next) : next;
    };
    for (Symbol symbol : monomial)
      if (nest.symbols.isInvariant(symbol))
        scale = scale * symbol;
      else
        multiply(emitSymbol(symbol));
    if (scale != 1)
      multiply(getInteger(scale));
    add(term);
  }
  if (isa<LLVM::LLVMPointerType>(type))
    return LLVM::GEPOp::create(builder, where, type, builder.getI8Type(),
                               getValue(invariant, type), sum);
  if (invariant != 0)
    add(getInteger(invariant));
  return narrow(builder, where, sum, type);
}

Value SetUp::getSum(const Polynomial &value, unsigned width) {
  if (auto known = sums.find({value, width}); known != sums.end())
    return known->second;
  OpBuilder builder = getBuilder();
  Value sum;
  for (const auto &[monomial, factor] : llvm::reverse(value.getTerms())) {
    Value product;
    if (factor != 1 || monomial.empty())
      product = getConstant(builder, loc, factor, width);
    for (Symbol symbol : monomial) {
      Value next = getSymbol(symbol);
      if (width != 64)
        next = arith::ExtSIOp::create(builder, loc,
                                      builder.getIntegerType(width), next);
      product =
          product ? arith::MulIOp::create(builder, loc, next, product) : next;
    }
    sum = sum ? arith::AddIOp::create(builder, loc, sum, product) : product;
  }
  return sums[{value, width}] = sum ? sum : getConstant(builder, loc, 0, width);
}

Value SetUp::getInteger(const Polynomial &value) { return getSum(value, 64); }

Value SetUp::getWideInteger(const Polynomial &value) {
  // The operands of a function are checked, so that it fits in 64 bits itself.
  double magnitude =
      nest.symbols
          .getRange(value,
                    [&](Symbol symbol) {
                      Interval range = nest.symbols.getRange(symbol);
                      double bound = std::min(range.getMagnitude(), 0x1p63);
                      return Interval{-bound, bound};
                    })
          .getMagnitude();
  if (value.asSymbol() || value.asConstant() || magnitude < 0x1p63)
    return getSum(value, 64);
  constexpr unsigned widest = 768;
  return getSum(value, magnitude < 0x1p127 ? 128 : widest);
}

void SetUp::check(Value wide, int64_t min, int64_t max, Location where) {
  OpBuilder builder = getBuilder();
  unsigned width = wide.getType().getIntOrFloatBitWidth();
  auto compare = [&](CmpIPredicate predicate, int64_t bound) -> Value {
    return arith::CmpIOp::create(builder, where, predicate, wide,
                                 getConstant(builder, where, bound, width));
  };
  Value holds = compare(CmpIPredicate::sge, min);
  if (max != INT64_MAX || width != 64)
    holds = arith::AndIOp::create(builder, where, holds,
                                  compare(CmpIPredicate::sle, max));
  RequireOp::create(builder, where, holds);
}

Value SetUp::getExactInteger(const Polynomial &value) {
  if (auto known = exactValues.find(value); known != exactValues.end())
    return known->second;
  Value wide = getWideInteger(value);
  OpBuilder builder = getBuilder();
  if (!wide.getType().isInteger(64))
    check(wide, INT64_MIN, INT64_MAX, loc);
  return exactValues[value] = narrow(builder, loc, wide, builder.getI64Type());
}

Value SetUp::getValue(const Polynomial &value, Type type) {
  OpBuilder builder = getBuilder();
  if (!isa<LLVM::LLVMPointerType>(type))
    return narrow(builder, loc, getInteger(value), type);
  std::optional<Symbol> base = nest.symbols.getBase(value);
  if (!base) {
    (void)nest.refuse(loc, "an address has no single base");
    return LLVM::PoisonOp::create(builder, loc, type);
  }
  Value pointer = getLeaf(*base);
  if (value == *base)
    return pointer;
  return LLVM::GEPOp::create(builder, loc, type, builder.getI8Type(), pointer,
                             getInteger(value - *base));
}

std::string SetUp::getFreshName(Value value, StringRef prefix, size_t number) {
  while (value && isa_and_present<LLVM::SExtOp, LLVM::ZExtOp, LLVM::GEPOp>(
                      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  auto named = isa_and_present<BlockArgument>(value)
                   ? dyn_cast<NameLoc>(value.getLoc())
                   : nullptr;
  StringRef name = named ? named.getName().getValue() : "";
  // isl calls dimensions and loop counters i0, o0, c0 and so on.
  bool isReserved =
      llvm::is_contained({"i", "o", "c", "e"}, name.rtrim("0123456789")) &&
      name.size() > 1;
  return model.getFreshName(isIslName(name) && !isReserved
                                ? name.str()
                                : (prefix + Twine(number)).str());
}

isl::id SetUp::getParameter(const Polynomial &value) {
  isl::ctx ctx = model.getIsl().get();
  if (auto known = parameters.find(value); known != parameters.end())
    return isl::id(ctx, known->second);
  std::optional<Symbol> symbol = value.asSymbol();
  bool isPlain = symbol && !nest.symbols[*symbol].isFunction() &&
                 !nest.symbols[*symbol].isPointer;
  Value number = isPlain ? getLeaf(*symbol) : getExactInteger(value);
  std::string name =
      getFreshName(isPlain ? number : Value(), "n", parameters.size());
  if (!parameters.try_emplace(value, name).second)
    return getParameter(value);
  OpBuilder builder = getBuilder();
  ParamOp::create(builder, loc, name, number);

  Interval range = nest.symbols.getRange(value);
  typeBounds = typeBounds.intersect(model.getIsl().parseSet(
      llvm::formatv("[{0}] -> {{ : {1} <= {0} <= {2} }", name,
                    int64_t(std::max(range.min, -maxParameter)),
                    int64_t(std::min(range.max, maxParameter)))
          .str()));
  return isl::id(ctx, name);
}

void SetUp::assume(const isl::set &condition) {
  context = context.intersect(condition).coalesce();
}

void SetUp::require(const Polynomial &value, int64_t min, int64_t max,
                    Location where) {
  check(getWideInteger(value), min, max, where);
}

void SetUp::requireRange(const isl::set &points, ArrayRef<Polynomial> weights,
                         int64_t min, int64_t max, Location where) {
  auto values = llvm::map_to_vector(weights, [&](const Polynomial &weight) {
    return getExactInteger(weight);
  });
  SetAttr attr = model.getAttr(points);
  for (Operation *op : rangeChecks) {
    auto other = cast<RequireRangeOp>(op);
    if (other.getPoints() == attr && llvm::equal(other.getWeights(), values)) {
      other.setMin(std::max(int64_t(other.getMin()), min));
      other.setMax(std::min(int64_t(other.getMax()), max));
      return;
    }
  }
  OpBuilder builder = getBuilder();
  rangeChecks.push_back(
      RequireRangeOp::create(builder, where, attr, values, min, max));
}

void SetUp::emitAssumptions() {
  if (emittedContext.is_subset(context).is_true())
    return;
  OpBuilder builder = getBuilder();
  AssumeOp::create(builder, loc, model.getAttr(context.gist(emittedContext)));
  emittedContext = context;
}

void SetUp::emitRangeChecks() {
  emitAssumptions();
  for (Operation *op : std::exchange(rangeChecks, {}))
    op->moveBefore(&*nest.region.getSetUpEnd());
}

void SetUp::eraseUnusedOps() {
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(nest.region.getBody())))
    if (op.use_empty() && (isa<ScalarOp>(op) || isPure(&op)) &&
        !(isa<LLVM::ZeroOp>(op) && nest.temporaries.contains(op.getResult(0))))
      op.erase();
}
