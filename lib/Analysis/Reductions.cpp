#include "ScopDialect/Analysis/Reductions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::scop;

StringRef scop::getName(ReductionKind kind) {
  static constexpr llvm::StringLiteral names[] = {"add", "mul", "or", "xor",
                                                  "and", "min", "max"};
  return names[llvm::to_underlying(kind)];
}

/// Empty if `compare` is no comparison.
static StringRef getPredicate(Operation *compare) {
  return llvm::TypeSwitch<Operation *, StringRef>(compare)
      .Case<LLVM::FCmpOp, LLVM::ICmpOp, arith::CmpFOp, arith::CmpIOp>(
          [](auto op) { return stringifyEnum(op.getPredicate()); })
      .Default(StringRef());
}

static bool isSelect(Operation *op) {
  return isa<LLVM::SelectOp, arith::SelectOp>(op);
}

/// Whether `compare` holds when its first operand is the lesser; nothing if it
/// is no ordering.
static std::optional<bool> prefersLess(Operation *compare) {
  StringRef name = getPredicate(compare);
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
  if (isSelect(op))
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

/// The two dialects spell their flags alike.
static bool hasFlag(Operation *op, StringRef flag) {
  std::string flags;
  if (auto flagged = dyn_cast<LLVM::FastmathFlagsInterface>(op))
    flags = stringifyEnum(flagged.getFastmathAttr().getValue());
  else if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
           flagged && flagged.getFastMathFlagsAttr())
    flags = stringifyEnum(flagged.getFastMathFlagsAttr().getValue());
  return flags == "fast" || StringRef(flags).contains(flag);
}

/// Whether `value` is a NaN or has no sign bit.
static bool isUnsigned(Value value, unsigned depth = 6) {
  Operation *op = value.getDefiningOp();
  if (APFloat constant(0.0); matchPattern(value, m_ConstantFloat(&constant)))
    return !constant.isNegative();
  if (!op || depth == 0 || hasFlag(op, "nsz"))
    return false;
  if (isa<LLVM::FAbsOp, math::AbsFOp, LLVM::UIToFPOp, arith::UIToFPOp>(op))
    return true;
  ValueRange operands = op->getOperands();
  if (isa<LLVM::FMulOp, arith::MulFOp, LLVM::FMulAddOp, LLVM::FMAOp,
          math::FmaOp>(op)) {
    if (operands[0] == operands[1])
      operands = operands.drop_front(2);
  } else if (!isa<LLVM::FAddOp, arith::AddFOp, LLVM::FDivOp, arith::DivFOp,
                  LLVM::SqrtOp, math::SqrtOp, LLVM::FPExtOp, LLVM::FPTruncOp>(
                 op)) {
    return false;
  }
  return llvm::all_of(
      operands, [&](Value operand) { return isUnsigned(operand, depth - 1); });
}

static bool isExtreme(ReductionKind kind) {
  return kind == ReductionKind::Min || kind == ReductionKind::Max;
}

/// What a selection or a binary op chooses between besides `old`.
static Value getTerm(Operation *update, Value old) {
  Value last = update->getOperands().back();
  return last != old ? last : update->getOperands().drop_back().back();
}

static bool isReorderable(Operation *update, Value old, ReductionKind kind) {
  if (getElementTypeOrSelf(old).isIntOrIndex())
    return true;
  if (!isExtreme(kind))
    return hasFlag(update, "reassoc");
  // Only zeros are equal and yet differ.
  if (!hasFlag(update, "nsz") && !isUnsigned(getTerm(update, old)))
    return false;
  if (!isSelect(update))
    return true;
  // The old value must stay on a tie, and if either is a NaN.
  StringRef name = getPredicate(update->getOperand(0).getDefiningOp());
  return update->getOperand(2) == old ? name[0] == 'o' && name[2] == 't'
                                      : name[0] == 'u' && name[2] == 'e';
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
      return Reduction{read, write, *kind,
                       isReorderable(update, operand, *kind)};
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

TypedAttr scop::getIdentity(Reduction reduction) {
  Operation *update = reduction.write.getValue().getDefiningOp();
  Type type = update->getResult(0).getType();
  ReductionKind kind = reduction.kind;
  bool isMax = kind == ReductionKind::Max;
  if (auto real = dyn_cast<FloatType>(type)) {
    const llvm::fltSemantics &format = real.getFloatSemantics();
    if (!isExtreme(kind))
      return FloatAttr::get(type, kind == ReductionKind::Mul ? 1.0 : -0.0);
    if (isa<LLVM::MinNumOp, LLVM::MaxNumOp, arith::MinNumFOp, arith::MaxNumFOp>(
            update) &&
        !hasFlag(update, "nnan"))
      return FloatAttr::get(type, APFloat::getQNaN(format));
    bool isFinite = hasFlag(update, "ninf") ||
                    (isSelect(update) &&
                     hasFlag(update->getOperand(0).getDefiningOp(), "ninf"));
    return FloatAttr::get(type, isFinite ? APFloat::getLargest(format, isMax)
                                         : APFloat::getInf(format, isMax));
  }
  unsigned bits = type.getIntOrFloatBitWidth();
  if (!isExtreme(kind))
    return IntegerAttr::get(type,
                            kind == ReductionKind::And
                                ? APInt::getAllOnes(bits)
                                : APInt(bits, kind == ReductionKind::Mul));
  APInt least = APInt::getSignedMinValue(bits);
  if (isSelect(update)
          ? getPredicate(update->getOperand(0).getDefiningOp())[0] == 'u'
          : isa<LLVM::UMinOp, LLVM::UMaxOp, arith::MinUIOp, arith::MaxUIOp>(
                update))
    least = 0;
  return IntegerAttr::get(type, isMax ? least : ~least);
}

/// Makes an integer op wrap where it would have given poison.
static Operation *dropPromises(Operation *op) {
  if (auto flagged = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(op))
    flagged.setOverflowFlags(LLVM::IntegerOverflowFlags::none);
  llvm::TypeSwitch<Operation *>(op)
      .Case<arith::AddIOp, arith::SubIOp, arith::MulIOp>([](auto op) {
        op.setOverflowFlags(arith::IntegerOverflowFlags::none);
      })
      .Case([](LLVM::OrOp op) { op.setIsDisjoint(false); });
  return op;
}

Value scop::createUpdate(OpBuilder &builder, Reduction reduction, Value old,
                         Value term) {
  Operation *update = reduction.write.getValue().getDefiningOp();
  Location loc = update->getLoc();
  // A partial result already has the signs of subtracted terms.
  if (reduction.kind == ReductionKind::Add)
    return isa<FloatType>(old.getType())
               ? Value(arith::AddFOp::create(builder, loc, old, term,
                                             arith::FastMathFlags::reassoc))
               : Value(arith::AddIOp::create(builder, loc, old, term));
  IRMapping mapping;
  mapping.map(getTerm(update, reduction.read.getValue()), term);
  mapping.map(reduction.read.getValue(), old);
  if (isSelect(update))
    builder.clone(*update->getOperand(0).getDefiningOp(), mapping);
  return dropPromises(builder.clone(*update, mapping))->getResult(0);
}

void scop::allowAnyOrder(Reduction reduction) {
  dropPromises(reduction.write.getValue().getDefiningOp());
}
