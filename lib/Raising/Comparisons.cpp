// The formulas of comparisons, which are 0 or 1.

#include "Arithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// `low` <u `high`. A range check, unlike a loop's exit test, means to catch
/// negative numbers.
Polynomial ArithmeticRules::isBelow(const Formula &low, const Formula &high) {
  bool endsLoop = reaches(
      op->getResult(0),
      [](OpOperand &use) { return isa<scf::ConditionOp>(use.getOwner()); },
      [](Operation *user) {
        return user->getNumResults() == 1 &&
               user->getResult(0).getType().isInteger(1);
      });
  auto mayBeNegative = [&](const Formula &operand) {
    std::optional<int64_t> constant = operand.value.asConstant();
    return constant
               ? *constant < 0
               : !operand.isUnsigned && !symbols.isInvariant(operand.value);
  };
  // A loop that counts down while `i < n` ends by going below zero.
  bool countsDown = low.value.getConstantTerm() < 0 &&
                    llvm::any_of(op->getOperand(&low == &b).getUsers(),
                                 llvm::IsaPred<scf::ConditionOp>);
  if ((endsLoop && !countsDown) ||
      (!mayBeNegative(low) && !mayBeNegative(high)))
    return symbols.isNonNegative(read(high, true) - read(low, true) - 1);
  Polynomial x = read(low, !mayBeNegative(low));
  Polynomial y = read(high, !mayBeNegative(high));
  Polynomial xIsSmall = mayBeNegative(low) ? symbols.isNonNegative(x) : 1;
  Polynomial yIsSmall = mayBeNegative(high) ? symbols.isNonNegative(y) : 1;
  // An operand that was read as unsigned must also be a small one.
  if (mayBeNegative(low) != mayBeNegative(high))
    require(mayBeNegative(low) ? y : x, INT64_MIN, llvm::maxIntN(width));
  Polynomial isLess = symbols.isNonNegative(y - x - 1);
  return xIsSmall * (1 - yIsSmall) +
         isLess * (xIsSmall * yIsSmall + (1 - xIsSmall) * (1 - yIsSmall));
}

Polynomial ArithmeticRules::isEqual() {
  // A widened counter is compared in its low half, and may well be negative.
  auto masked = op->getOperand(0).getDefiningOp<LLVM::AndOp>();
  std::optional<int64_t> constant = b.value.asConstant();
  if (masked && evaluator.evaluate(masked.getRhs()).value == UINT32_MAX &&
      constant && llvm::isUInt<32>(*constant)) {
    const Formula &whole = evaluator.evaluate(masked.getLhs());
    result.obligations = whole.obligations;
    result.inherit(evaluator.evaluate(masked.getRhs()));
    result.inherit(b);
    Polynomial gap = reduceFactors(whole.value - b.value, 32);
    require(gap, -int64_t(UINT32_MAX), UINT32_MAX);
    return symbols.isZero(gap);
  }
  Polynomial gap = a.value - b.value;
  int64_t limit = llvm::maxUIntN(std::min(width, 63U));
  if (!(a.isSigned && b.isSigned) && !(a.isUnsigned && b.isUnsigned))
    require(gap, -limit, limit);
  return symbols.isZero(gap);
}

Polynomial ArithmeticRules::compare() {
  StringRef predicate =
      isa<LLVM::ICmpOp>(op)
          ? stringifyEnum(llvm::cast<LLVM::ICmpOp>(op).getPredicate())
          : stringifyEnum(llvm::cast<arith::CmpIOp>(op).getPredicate());
  if (predicate == "eq" || predicate == "ne")
    return predicate == "eq" ? isEqual() : 1 - isEqual();

  // a > b is b < a, and a >= b is not a < b.
  bool isStrict = predicate.ends_with("t");
  bool swaps = (predicate[1] == 'g') == isStrict;
  const Formula &low = swaps ? b : a, &high = swaps ? a : b;
  Polynomial isLess;
  if (isa<LLVM::LLVMPointerType>(op->getOperand(0).getType())) {
    // No object reaches around the end of the address space.
    require(high.value - low.value, llvm::minIntN(56), llvm::maxIntN(56));
    isLess = symbols.isNonNegative(high.value - low.value - 1);
  } else if (predicate.starts_with("u")) {
    isLess = isBelow(low, high);
  } else {
    isLess = symbols.isNonNegative(read(high, false) - read(low, false) - 1);
  }
  return isStrict ? isLess : 1 - isLess;
}
