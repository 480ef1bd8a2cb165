// The formulas of integer ops.

#ifndef SCOP_RAISING_ARITHMETIC_H
#define SCOP_RAISING_ARITHMETIC_H

#include "Evaluator.h"
#include "Opcode.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::scop::raising {

/// Builds the formula of one op.
class ArithmeticRules {
public:
  ArithmeticRules(Evaluator &evaluator, Operation *op, Meaning meaning)
      : evaluator(evaluator), symbols(evaluator.symbols), op(op),
        meaning(meaning), a(evaluator.evaluate(op->getOperands().front())),
        b(evaluator.evaluate(op->getOperands().back())),
        width(getWidth(op->getOperand(0).getType())),
        resultWidth(getWidth(op->getResult(0).getType())) {
    result.inherit(a);
    result.inherit(b);
  }

  std::optional<Formula> apply();

private:
  /// These give an invalid polynomial if there is no rule.
  Polynomial applyToBits();
  Polynomial applyToIntegers();
  Polynomial cast();
  Polynomial compare();
  Polynomial isEqual();
  Polynomial isBelow(const Formula &low, const Formula &high);
  Polynomial divide(int64_t divisor);
  Polynomial scale(int64_t factor);
  bool isPeriodicIndex();
  Polynomial wrapAround();
  Polynomial shiftRight(unsigned bits);
  Polynomial floor(Polynomial dividend, int64_t divisor);
  Polynomial mask(uint64_t bits);
  Polynomial max(const Polynomial &first, const Polynomial &second);

  /// The smallest factors that give the same low `bits`. Where the others are
  /// dropped, -1 is often written as 2^32 - 1.
  static Polynomial reduceFactors(const Polynomial &value, unsigned bits);
  /// The exact value of an operand.
  Polynomial read(const Formula &operand, bool asUnsigned);
  Polynomial read(const Formula &operand) {
    return read(operand, meaning.isUnsigned);
  }
  /// The number that the low bits of `value` make, if it does not wrap.
  Polynomial fit(const Polynomial &value, unsigned bits, bool asUnsigned);
  void require(const Polynomial &value, int64_t min, int64_t max = INT64_MAX) {
    evaluator.require(result, value, min, max, op);
  }
  /// Marks the result as exact in the op's own signedness.
  Polynomial exact(const Polynomial &value) {
    (meaning.isUnsigned ? result.isUnsigned : result.isSigned) = true;
    return value;
  }
  /// Marks the result as exact wherever the operands are and nothing wraps.
  Polynomial unlessWrapping(const Polynomial &value);
  /// A rounded value from before the nest is best taken as it is. The length of
  /// a vector is not rounded, though LLVM may have lost the flag that says so.
  bool isBetterOpaque() {
    auto flag = dyn_cast<LLVM::ExactFlagInterface>(op);
    bool isLength =
        meaning.opcode == Opcode::Div && symbols.hasPointer(a.value);
    return !evaluator.isInside(op->getResult(0)) && !isLength &&
           !(flag && flag.getIsExact());
  }

  Evaluator &evaluator;
  Symbols &symbols;
  Operation *op;
  Meaning meaning;
  const Formula &a, &b;
  unsigned width, resultWidth;
  Formula result;
};

} // namespace mlir::scop::raising

#endif
