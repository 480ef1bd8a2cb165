#include "ScopDialect/Analysis/Reductions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::scop;

StringRef scop::getName(ReductionKind kind) {
  static constexpr llvm::StringLiteral names[] = {"add", "mul", "or", "xor",
                                                  "and", "min", "max"};
  return names[llvm::to_underlying(kind)];
}

/// Whether `compare` holds when its first operand is the lesser; nothing if it
/// is no ordering.
static std::optional<bool> prefersLess(Operation *compare) {
  StringRef name;
  if (auto op = dyn_cast<LLVM::FCmpOp>(compare))
    name = stringifyEnum(op.getPredicate());
  else if (auto op = dyn_cast<LLVM::ICmpOp>(compare))
    name = stringifyEnum(op.getPredicate());
  else if (auto op = dyn_cast<arith::CmpFOp>(compare))
    name = stringifyEnum(op.getPredicate());
  else if (auto op = dyn_cast<arith::CmpIOp>(compare))
    name = stringifyEnum(op.getPredicate());
  // Orderings are spelled like "slt" and "oge" in all four.
  if (name.size() != 3 || (name[1] != 'l' && name[1] != 'g'))
    return std::nullopt;
  return name[1] == 'l';
}

/// `a < b ? a : b` and its variants.
static std::optional<ReductionKind> matchSelect(Operation *select, Value old) {
  Operation *compare = select->getOperand(0).getDefiningOp();
  std::optional<bool> isLess = compare ? prefersLess(compare) : std::nullopt;
  if (!isLess || !compare->hasOneUse() || !old.hasNUses(2))
    return std::nullopt;
  Value a = compare->getOperand(0), b = compare->getOperand(1);
  Value chosen = select->getOperand(1), other = select->getOperand(2);
  if ((a != old && b != old) ||
      !((chosen == a && other == b) || (chosen == b && other == a)))
    return std::nullopt;
  return *isLess == (chosen == a) ? ReductionKind::Min : ReductionKind::Max;
}

/// How `op` folds another value into `old`, which nothing else may use.
static std::optional<ReductionKind> matchUpdate(Operation *op, Value old) {
  if (isa<LLVM::SelectOp, arith::SelectOp>(op))
    return matchSelect(op, old);
  if (!old.hasOneUse() || *old.user_begin() != op)
    return std::nullopt;
  if (isa<LLVM::AddOp, LLVM::FAddOp, arith::AddIOp, arith::AddFOp>(op) ||
      (isa<LLVM::SubOp, LLVM::FSubOp, arith::SubIOp, arith::SubFOp>(op) &&
       op->getOperand(0) == old) ||
      (isa<LLVM::FMulAddOp, LLVM::FMAOp, math::FmaOp>(op) &&
       op->getOperand(2) == old))
    return ReductionKind::Add;
  if (isa<LLVM::MulOp, LLVM::FMulOp, arith::MulIOp, arith::MulFOp>(op))
    return ReductionKind::Mul;
  if (isa<LLVM::OrOp, arith::OrIOp>(op))
    return ReductionKind::Or;
  if (isa<LLVM::XOrOp, arith::XOrIOp>(op))
    return ReductionKind::Xor;
  if (isa<LLVM::AndOp, arith::AndIOp>(op))
    return ReductionKind::And;
  if (isa<LLVM::SMinOp, LLVM::UMinOp, LLVM::MinNumOp, LLVM::MinimumOp,
          arith::MinSIOp, arith::MinUIOp, arith::MinNumFOp, arith::MinimumFOp>(
          op))
    return ReductionKind::Min;
  if (isa<LLVM::SMaxOp, LLVM::UMaxOp, LLVM::MaxNumOp, LLVM::MaximumOp,
          arith::MaxSIOp, arith::MaxUIOp, arith::MaxNumFOp, arith::MaximumFOp>(
          op))
    return ReductionKind::Max;
  return std::nullopt;
}

static bool isReorderable(Operation *op) {
  if (auto flagged = dyn_cast<LLVM::FastmathFlagsInterface>(op);
      flagged && bitEnumContainsAll(flagged.getFastmathAttr().getValue(),
                                    LLVM::FastmathFlags::reassoc))
    return true;
  if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
      flagged && flagged.getFastMathFlagsAttr() &&
      bitEnumContainsAll(flagged.getFastMathFlagsAttr().getValue(),
                         arith::FastMathFlags::reassoc))
    return true;
  return getElementTypeOrSelf(op->getResult(0).getType()).isIntOrIndex();
}

static std::optional<Reduction> matchReduction(Model &model, AccessOp write) {
  Operation *update = write.getValue().getDefiningOp();
  if (!write.isWrite() || !update || !update->hasOneUse())
    return std::nullopt;
  for (Value operand : update->getOperands()) {
    auto read = dyn_cast_if_present<AccessOp>(operand.getDefiningOp());
    if (!read || read.getStorage() != write.getStorage() ||
        read.getAddress() != write.getAddress() ||
        read->getBlock() != write->getBlock())
      continue;
    std::optional<ReductionKind> kind = matchUpdate(update, operand);
    isl::map elements = model.getElements(write);
    if (!kind || !elements.is_equal(model.getElements(read)).is_true() ||
        !elements.is_injective().is_false())
      continue;
    auto interferes = [&](AccessOp other) {
      return other != read && other != write &&
             other.getStorage() == write.getStorage() &&
             !model.getElements(other).is_disjoint(elements).is_true();
    };
    if (llvm::none_of(write.getStatement().getAccesses(), interferes))
      return Reduction{read, write, *kind, isReorderable(update)};
  }
  return std::nullopt;
}

SmallVector<Reduction> scop::findReductions(Model &model) {
  SmallVector<Reduction> reductions;
  for (StmtOp statement : model.getRegion().getStatements())
    for (AccessOp access : statement.getAccesses())
      if (std::optional<Reduction> reduction = matchReduction(model, access))
        reductions.push_back(*reduction);
  return reductions;
}
