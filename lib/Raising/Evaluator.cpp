// Leaves, addresses and choices.

#include "Evaluator.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

static constexpr unsigned maxRecursion = 200;
static constexpr size_t maxObligations = 64;

void Formula::addObligation(const Obligation &obligation) {
  std::optional<int64_t> constant = obligation.value.asConstant();
  if (constant && obligation.min <= *constant && *constant <= obligation.max)
    return;
  for (Obligation &other : obligations)
    if (other.value == obligation.value && other.block == obligation.block) {
      other.min = std::max(other.min, obligation.min);
      other.max = std::min(other.max, obligation.max);
      other.isNeededThroughout |= obligation.isNeededThroughout;
      return;
    }
  obligations.push_back(obligation);
}

void Formula::inherit(const Formula &other) {
  for (const Obligation &obligation : other.obligations)
    addObligation(obligation);
}

bool Formula::isUnknown(const Symbols &symbols) const {
  return symbols.isUnknown(value) ||
         llvm::any_of(obligations, [&](const Obligation &obligation) {
           return symbols.isUnknown(obligation.value);
         });
}

void Evaluator::require(Formula &formula, const Polynomial &value, int64_t min,
                        int64_t max, Operation *origin) {
  if (!symbols.getRange(value).isWithin(min, max))
    formula.addObligation(
        {value, min, max, origin->getBlock(), origin->getLoc()});
}

void Evaluator::forget() {
  formulas.clear();
  solutions.clear();
  tripCounts.clear();
  counts.clear();
}

const Formula &Evaluator::evaluate(Value value) {
  auto known = formulas.find(value.getAsOpaquePointer());
  if (known != formulas.end())
    return known->second;

  llvm::SaveAndRestore deeper(depth, depth + 1);
  std::optional<Formula> formula;
  if (auto result = dyn_cast<OpResult>(value)) {
    if (depth < maxRecursion)
      formula = evaluateOp(result);
  } else if (isInside(value)) {
    formula = evaluateArgument(cast<BlockArgument>(value));
  }
  // Nothing can be promised about data, but the start of a row may cancel out.
  auto isHopeless = [&](const Obligation &obligation) {
    return !obligation.value.isValid() ||
           symbols.hasLeaf(obligation.value, [](const SymbolInfo &leaf) {
             return leaf.kind == SymbolKind::Data && !leaf.isPointer;
           });
  };
  if (!formula || !formula->value.isValid() ||
      formula->obligations.size() > maxObligations ||
      llvm::any_of(formula->obligations, isHopeless))
    formula = evaluateLeaf(value);
  return formulas.try_emplace(value.getAsOpaquePointer(), std::move(*formula))
      .first->second;
}

/// Which of two arrays or two strides a flag selects is of no interest.
bool Evaluator::isBetterWhole(Value choice, const Polynomial &value) {
  if (!symbols.isInvariant(value))
    return false;
  if (isa<LLVM::LLVMPointerType>(choice.getType()))
    return !symbols.getBase(value);
  auto isConstant = [&](Value side) {
    return evaluate(side).value.asConstant().has_value();
  };
  return getWidth(choice.getType()) > 1 &&
         llvm::any_of(value.getSymbols(), isIndicator) &&
         llvm::none_of(choice.getDefiningOp()->getOperands(), isConstant);
}

std::optional<Formula> Evaluator::evaluateOp(OpResult result) {
  Operation *op = result.getOwner();
  APInt constant;
  if (matchPattern(result, m_ConstantInt(&constant))) {
    unsigned width = getWidth(result.getType());
    int64_t value = width == 1 ? !constant.isZero()
                               : constant.sextOrTrunc(width).getSExtValue();
    return Formula{value, width > 1, value >= 0, {}};
  }
  if (isa<scf::WhileOp>(op) && isInside(result))
    return evaluateLoopResult(result);
  if (auto branch = dyn_cast<scf::IfOp>(op); branch && isInside(result))
    return evaluateChoice(
        branch.getCondition(),
        branch.thenYield().getOperand(result.getResultNumber()),
        branch.elseYield().getOperand(result.getResultNumber()));
  if (!llvm::all_of(op->getOperandTypes(), getWidth))
    return std::nullopt;
  if (isa<LLVM::SelectOp, arith::SelectOp>(op)) {
    std::optional<Formula> choice =
        evaluateChoice(op->getOperand(0), op->getOperand(1), op->getOperand(2));
    return isBetterWhole(result, choice->value) ? std::nullopt : choice;
  }
  return isa<LLVM::GEPOp>(op) ? evaluateAddress(op) : evaluateArithmetic(op);
}

/// What the op that defines `value` says about it, whatever its operands are.
static Interval getEvidentRange(Value value) {
  Interval range = Interval::ofSignedBits(getWidth(value.getType()));
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumOperands() == 0)
    return range;
  unsigned width = getWidth(op->getOperand(0).getType());
  if (width && width < getWidth(value.getType())) {
    if (isa<LLVM::ZExtOp, arith::ExtUIOp, arith::IndexCastUIOp>(op))
      return {0, std::min(std::ldexp(1, width) - 1,
                          getEvidentRange(op->getOperand(0)).min >= 0
                              ? getEvidentRange(op->getOperand(0)).max
                              : range.max)};
    if (isa<LLVM::SExtOp, arith::ExtSIOp, arith::IndexCastOp>(op))
      return getEvidentRange(op->getOperand(0));
  }
  APInt constant;
  if (!width || op->getNumOperands() != 2 ||
      !matchPattern(op->getOperand(1), m_ConstantInt(&constant)) ||
      !constant.isStrictlyPositive() || constant.getActiveBits() > 32)
    return range;
  auto bound = double(constant.getZExtValue());
  if (isa<LLVM::AndOp, arith::AndIOp, LLVM::UMinOp, arith::MinUIOp>(op))
    return {0, bound};
  if (isa<LLVM::URemOp, arith::RemUIOp>(op))
    return {0, bound - 1};
  if (isa<LLVM::SRemOp, arith::RemSIOp>(op))
    return {1 - bound, bound - 1};
  if (isa<LLVM::LShrOp, arith::ShRUIOp>(op) && bound < width)
    return {0, std::ldexp(1, width - bound) - 1};
  return range;
}

std::optional<Symbol> Evaluator::getHoisted(Operation *op) {
  if (op->getNumResults() != 1 || !getWidth(op->getResultTypes()[0]) ||
      op->getNumRegions() != 0 || depth >= maxRecursion ||
      !(isa<LLVM::LoadOp>(op) || isMemoryEffectFree(op)))
    return std::nullopt;
  Value result = op->getResult(0);
  auto getOperand = [&](Value operand) {
    return getWidth(operand.getType()) ? evaluate(operand).value
                                       : Polynomial::invalid();
  };
  for (Value operand : op->getOperands())
    if (isInside(operand) && !symbols.isInvariant(getOperand(operand)))
      return std::nullopt;
  if (auto load = dyn_cast<LLVM::LoadOp>(op))
    return symbols.getLoad(getOperand(load.getAddr()), result.getType());
  return symbols.getLeaf(SymbolKind::Hoisted, result, getEvidentRange(result));
}

Formula Evaluator::evaluateLeaf(Value value) {
  Formula formula;
  Operation *op = value.getDefiningOp();
  std::optional<Symbol> symbol;
  if (!isInside(value)) {
    symbol =
        symbols.getLeaf(SymbolKind::Parameter, value, getEvidentRange(value));
  } else if (op && (symbol = getHoisted(op))) {
    for (Value operand : op->getOperands())
      if (getWidth(operand.getType()))
        formula.inherit(evaluate(operand));
    if (std::optional<Symbol> first = getFirstLoad(*symbol)) {
      require(formula, Polynomial(*symbol) - *first, 0, 0, op);
      symbol = first;
    }
  } else if (Value start = findRowStart(value)) {
    formula = evaluate(start);
    formula.value += symbols.getRowLength(value);
    return formula;
  } else {
    symbol = symbols.getLeaf(SymbolKind::Data, value, getEvidentRange(value));
  }
  bool isBit = getWidth(value.getType()) == 1;
  // A set bit is -1. Unlike `!= 0`, `< 0` is one polyhedron.
  formula.value = isBit ? 1 - symbols.isNonNegative(*symbol) : *symbol;
  formula.isSigned = !isBit;
  formula.isUnsigned = isBit || symbols[*symbol].range.min >= 0;
  return formula;
}

std::optional<Formula> Evaluator::evaluateChoice(Value condition, Value ifTrue,
                                                 Value ifFalse) {
  if (isUndefined(ifTrue) || isUndefined(ifFalse))
    return evaluate(isUndefined(ifTrue) ? ifFalse : ifTrue);
  Formula choice = evaluate(condition);
  if (std::optional<int64_t> holds = choice.value.asConstant()) {
    Formula chosen = evaluate(*holds ? ifTrue : ifFalse);
    chosen.inherit(choice);
    return chosen;
  }
  const Formula &a = evaluate(ifTrue), &b = evaluate(ifFalse);
  choice.value = symbols.select(choice.value, a.value, b.value);
  choice.isSigned = a.isSigned && b.isSigned;
  choice.isUnsigned = a.isUnsigned && b.isUnsigned;
  choice.inherit(a);
  choice.inherit(b);
  return choice;
}

std::optional<Formula> Evaluator::evaluateAddress(Operation *op) {
  auto gep = cast<LLVM::GEPOp>(op);
  auto getStride = [&](Type type) -> Polynomial {
    llvm::TypeSize size = layout.getTypeSize(type);
    if (size.isScalable())
      return Polynomial::invalid();
    return llvm::alignTo(size.getFixedValue(),
                         layout.getTypeABIAlignment(type));
  };
  Formula address = evaluate(gep.getBase());
  address.isSigned = address.isUnsigned = false;
  Type type;
  for (auto index : gep.getIndices()) {
    Polynomial position;
    if (auto constant = dyn_cast<IntegerAttr>(index)) {
      position = constant.getInt();
    } else {
      const Formula &formula = evaluate(cast<Value>(index));
      unsigned width = getWidth(cast<Value>(index).getType());
      address.inherit(formula);
      position = formula.value;
      if (width < 64 && !formula.isSigned)
        require(address, position, llvm::minIntN(width), llvm::maxIntN(width),
                op);
    }

    if (auto record = dyn_cast_if_present<LLVM::LLVMStructType>(type)) {
      ArrayRef<Type> fields = record.getBody();
      uint64_t offset = 0;
      for (Type field : fields.take_front(position.getConstantTerm() + 1)) {
        if (!record.isPacked())
          offset = llvm::alignTo(offset, layout.getTypeABIAlignment(field));
        offset += getStride(field).getConstantTerm();
        type = field;
      }
      address.value += offset - getStride(type);
      continue;
    }
    auto array = dyn_cast_if_present<LLVM::LLVMArrayType>(type);
    if (type && !array)
      return std::nullopt;
    type = array ? array.getElementType() : gep.getElemType();
    address.value += position * getStride(type);
  }
  return address;
}
