#include "Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

Polynomial ArithmeticRules::reduceFactors(const Polynomial &value,
                                          unsigned bits) {
  Polynomial reduced = value.isValid() ? 0 : value;
  for (const auto &[monomial, factor] : value.getTerms())
    reduced += Polynomial(
        monomial, bits < 31 ? factor : llvm::SignExtend64(factor, bits));
  return reduced;
}

Polynomial ArithmeticRules::fit(const Polynomial &value, unsigned bits,
                                bool asUnsigned) {
  if (std::optional<int64_t> constant = value.asConstant()) {
    if (!asUnsigned)
      return llvm::SignExtend64(*constant, bits);
    auto number = int64_t(*constant & llvm::maxUIntN(bits));
    return number < 0 ? Polynomial::invalid() : number;
  }
  Polynomial reduced = reduceFactors(value, bits);
  if (asUnsigned)
    require(reduced, 0, llvm::maxUIntN(std::min(bits, 63U)));
  else
    require(reduced, llvm::minIntN(bits), llvm::maxIntN(bits));
  return reduced;
}

Polynomial ArithmeticRules::read(const Formula &operand, bool asUnsigned) {
  if (asUnsigned ? operand.isUnsigned : operand.isSigned)
    return operand.value;
  if (!operand.isSigned || operand.value.asConstant())
    return fit(operand.value, width, asUnsigned);
  require(operand.value, 0);
  return operand.value;
}

Polynomial ArithmeticRules::unlessWrapping(const Polynomial &value) {
  bool keepsSigned = meaning.opcode == Opcode::Or, keepsUnsigned = keepsSigned;
  if (auto flags = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(op)) {
    keepsSigned = flags.hasNoSignedWrap();
    keepsUnsigned = flags.hasNoUnsignedWrap();
  } else if (auto flags =
                 dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op)) {
    keepsSigned = flags.hasNoSignedWrap();
    keepsUnsigned = flags.hasNoUnsignedWrap();
  }
  result.isSigned = keepsSigned && a.isSigned && b.isSigned;
  result.isUnsigned = keepsUnsigned && a.isUnsigned && b.isUnsigned;
  return value;
}

Polynomial ArithmeticRules::cast() {
  if (resultWidth == 1)
    return isBetterOpaque() ? Polynomial::invalid() : symbols.mod(a.value, 2);
  if (resultWidth == width) {
    result = a;
    return a.value;
  }
  if (resultWidth < width)
    return unlessWrapping(a.value);

  auto flag = dyn_cast<LLVM::NonNegFlagInterface>(op);
  bool isNonNegative =
      (flag && flag.getNonNeg()) || (a.isSigned && a.isUnsigned);
  result.isSigned = true;
  result.isUnsigned = meaning.isUnsigned || isNonNegative;
  if (isNonNegative)
    return read(a, a.isUnsigned);
  // Narrow unsigned numbers do use their highest bit.
  if (meaning.isUnsigned && width < 32 && !a.isUnsigned &&
      !a.value.asConstant() && symbols.isInvariant(a.value))
    return Polynomial::invalid();
  return read(a);
}

/// A run-time stride is taken to be a multiple of the divisor, as when bytes
/// are turned into elements.
Polynomial ArithmeticRules::floor(Polynomial dividend, int64_t divisor) {
  Polynomial whole;
  const Polynomial original = dividend;
  if (!symbols.isAffine(original))
    for (const auto &[monomial, factor] : original.getTerms())
      for (Symbol stride : monomial) {
        if (factor % divisor == 0 || !symbols.isInvariant(stride) ||
            isIndicator(stride))
          continue;
        require(symbols.mod(stride, divisor), 0, 0);
        Polynomial term(monomial, factor);
        whole += Polynomial(*raising::divide(monomial, {stride}), factor) *
                 symbols.floor(stride, divisor);
        dividend -= term;
        break;
      }
  return whole + symbols.floor(dividend, divisor);
}

Polynomial ArithmeticRules::scale(int64_t factor) {
  Polynomial kept =
      reduceFactors(a.value, width - llvm::countr_zero(uint64_t(factor)));
  return kept == a.value ? unlessWrapping(kept * factor) : kept * factor;
}

Polynomial ArithmeticRules::shiftRight(unsigned bits) {
  int64_t divisor = int64_t(1) << bits;
  bool isExact = meaning.isUnsigned ? a.isUnsigned : a.isSigned;
  // Shifting left and back extends the low bits.
  if (!isExact && a.value.getContent() % divisor == 0)
    return exact(
        fit(a.value.divideFactors(divisor), width - bits, meaning.isUnsigned));
  if (isBetterOpaque())
    return Polynomial::invalid();
  return exact(floor(read(a), divisor));
}

/// Rounds towards zero.
Polynomial ArithmeticRules::divide(int64_t divisor) {
  Polynomial dividend = read(a);
  auto flag = dyn_cast<LLVM::ExactFlagInterface>(op);
  if (meaning.isUnsigned || a.isUnsigned || (flag && flag.getIsExact()))
    return floor(dividend, divisor);
  return symbols.select(symbols.isNonNegative(dividend),
                        symbols.floor(dividend, divisor),
                        -symbols.floor(-dividend, divisor));
}

/// Whether a remainder is a subscript such as (i + 1) % n, in a loop up to n.
bool ArithmeticRules::isPeriodicIndex() {
  auto sweepsPeriod = [&](Symbol symbol) {
    if (symbols[symbol].kind != SymbolKind::Carried ||
        std::abs(a.value.getFactor({symbol})) != 1)
      return false;
    Block *body = symbols[symbol].getValue().getParentBlock();
    return llvm::any_of(body->getOps<LLVM::ICmpOp>(), [&](LLVM::ICmpOp test) {
      return !encloses(body, test.getRhs().getParentBlock()) &&
             (evaluator.evaluate(test.getRhs()).value - b.value).asConstant();
    });
  };
  return !b.value.asConstant() && symbols.isInvariant(b.value) &&
         symbols.isAffine(a.value) &&
         llvm::any_of(a.value.getSymbols(), sweepsPeriod) &&
         reaches(
             op->getResult(0),
             [](OpOperand &use) { return isa<LLVM::GEPOp>(use.getOwner()); },
             [](Operation *user) {
               return getMeaning(user).opcode != Opcode::Other;
             });
}

/// A periodic index is taken to be at most one period away from its range.
Polynomial ArithmeticRules::wrapAround() {
  Polynomial index = read(a), period = read(b), isBefore;
  require(index, 0);
  // A period is added to keep the dividend from being negative.
  if ((index - period).getSymbols().size() < index.getSymbols().size()) {
    index -= period;
    isBefore = 1 - symbols.isNonNegative(index);
  }
  // In a shorter one, the borders meet and make more cases.
  require(period - 3, 0);
  require(period * 2 - 1 - index, 0);
  return index + period * (isBefore - symbols.isNonNegative(index - period));
}

/// A run of bits is the difference of two remainders.
Polynomial ArithmeticRules::mask(uint64_t bits) {
  unsigned low = 0, length = 0;
  if (!llvm::isShiftedMask_64(bits, low, length) || low > 30)
    return Polynomial::invalid();
  unsigned high = low + length;
  bool isWide = high >= 31 || high == width;
  if ((isBetterOpaque() && !(isWide && low == 0)) ||
      symbols.hasLeaf(a.value, [](const SymbolInfo &leaf) {
        return leaf.kind == SymbolKind::Data;
      }))
    return Polynomial::invalid();
  Polynomial dropped = symbols.mod(a.value, int64_t(1) << low);
  if (high == width) {
    result.isSigned = a.isSigned;
    result.isUnsigned = a.isUnsigned;
    return a.value - dropped;
  }
  result.isSigned = result.isUnsigned = true;
  return (isWide ? fit(a.value, high, true)
                 : symbols.mod(a.value, int64_t(1) << high)) -
         dropped;
}

/// Compilers clamp sizes, as in max(n, 1), for the sake of empty loops.
Polynomial ArithmeticRules::max(const Polynomial &first,
                                const Polynomial &second) {
  int64_t least = second.asConstant().value_or(-1);
  bool isSize = least > 0 || (first.withoutConstant().asSymbol() &&
                              first.getConstantTerm() >= -2);
  if (evaluator.isCautious || least < 0 || least > 3 || !isSize ||
      first.asConstant() || !symbols.isInvariant(first))
    return symbols.max(first, second);
  require(first - least, 0);
  return first;
}

Polynomial ArithmeticRules::applyToBits() {
  Polynomial both = a.value * b.value;
  switch (meaning.opcode) {
  case Opcode::And:
    return both;
  case Opcode::Or:
    return a.value + b.value - both;
  case Opcode::Xor:
    return a.value + b.value - both * 2;
  case Opcode::Freeze:
    return a.value;
  case Opcode::Cast:
    result.isSigned = true;
    result.isUnsigned = meaning.isUnsigned;
    return meaning.isUnsigned ? a.value : -a.value;
  default:
    return Polynomial::invalid();
  }
}

Polynomial ArithmeticRules::applyToIntegers() {
  // Zero for an operand that is not a positive constant.
  int64_t constant = std::max<int64_t>(
      llvm::SignExtend64(b.value.asConstant().value_or(0), width), 0);
  bool isShift = constant > 0 && constant < std::min(width - 1, 62U);
  bool isDivision = constant > 0 && !isBetterOpaque();
  switch (meaning.opcode) {
  case Opcode::Add:
    return unlessWrapping(a.value + b.value);
  case Opcode::Sub:
    return unlessWrapping(a.value - b.value);
  case Opcode::Mul:
    return constant > 0 && b.value == constant
               ? scale(constant)
               : unlessWrapping(a.value * b.value);
  case Opcode::ShiftLeft:
    if (isShift)
      return scale(int64_t(1) << constant);
    break;
  case Opcode::ShiftRight:
    if (isShift)
      return shiftRight(constant);
    break;
  case Opcode::Div:
    if (isDivision)
      return exact(divide(constant));
    break;
  case Opcode::Rem:
    if (isDivision)
      return exact(read(a) - divide(constant) * constant);
    if (isPeriodicIndex())
      return exact(wrapAround());
    break;
  case Opcode::FloorDiv:
    if (isDivision)
      return exact(symbols.floor(read(a), constant));
    break;
  case Opcode::CeilDiv:
    if (isDivision)
      return exact(-symbols.floor(-read(a), constant));
    break;
  case Opcode::And:
    if (std::optional<int64_t> bits = b.value.asConstant())
      return mask(*bits & llvm::maxUIntN(width));
    break;
  case Opcode::Or:
    if (auto flag = dyn_cast<LLVM::DisjointFlagInterface>(op);
        flag && flag.getIsDisjoint())
      return unlessWrapping(a.value + b.value);
    break;
  case Opcode::Xor:
    result.isSigned = a.isSigned;
    if (b.value == -1)
      return -a.value - 1;
    // The other one of two buffers is (t & 1) ^ 1.
    if (constant == 1 && !isBetterOpaque() &&
        !symbols.hasLeaf(a.value, [](const SymbolInfo &leaf) {
          return leaf.kind == SymbolKind::Data;
        })) {
      result.isUnsigned = a.isUnsigned;
      return a.value + 1 - symbols.mod(a.value, 2) * 2;
    }
    break;
  case Opcode::Cast:
    return cast();
  case Opcode::Freeze:
    // Flags on the operand promise nothing once its poison is gone.
    result.isSigned =
        a.isSigned && a.value.asSymbol() && symbols.isInvariant(a.value) &&
        symbols.getRange(a.value).max <= Interval::ofSignedBits(width).max;
    return a.value;
  case Opcode::Max:
    return exact(max(read(a), read(b)));
  case Opcode::Min:
    return exact(symbols.min(read(a), read(b)));
  case Opcode::Abs:
    result.isUnsigned = true;
    return symbols.max(read(a), -read(a));
  case Opcode::SaturatingSub:
    return exact(symbols.max(read(a) - read(b), 0));
  case Opcode::Compare:
    return compare();
  case Opcode::Other:
    break;
  }
  return Polynomial::invalid();
}

std::optional<Formula> ArithmeticRules::apply() {
  Polynomial value = width == 1 ? applyToBits() : applyToIntegers();
  result.value = value;
  if (resultWidth == 1) {
    result.isSigned = false;
    result.isUnsigned = true;
    return result;
  }
  if (std::optional<int64_t> constant = value.asConstant()) {
    result.value = llvm::SignExtend64(*constant, resultWidth);
    result.isSigned = true;
    result.isUnsigned = false;
  }
  Interval range = symbols.getRange(result.value);
  result.isSigned |=
      range.isWithin(llvm::minIntN(resultWidth), llvm::maxIntN(resultWidth));
  result.isUnsigned |= result.isSigned && range.min >= 0;
  return result;
}

std::optional<Formula> Evaluator::evaluateArithmetic(Operation *op) {
  Meaning meaning = getMeaning(op);
  if (meaning.opcode == Opcode::Other)
    return std::nullopt;
  return ArithmeticRules(*this, op, meaning).apply();
}
