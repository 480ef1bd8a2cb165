#include "ScopDialect/Analysis/OpCost.h"

#include "ScopDialect/Analysis/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::scop;
using Kind = OpCost::Kind;

OpCost scop::getCost(Operation *op) {
  if (auto access = dyn_cast<AccessOp>(op)) {
    if (isa<ScalarOp>(access.getStorage()))
      return {};
    return {access.isWrite() ? Kind::Store : Kind::Load};
  }
  if (op->getNumResults() == 0 && isa<CallOpInterface>(op))
    return {Kind::Call, 40, 40};
  if (op->getNumResults() == 0 || op->hasTrait<OpTrait::ConstantLike>() ||
      isa<LLVM::FNegOp, arith::NegFOp, LLVM::FreezeOp, LLVM::BitcastOp>(op))
    return {};
  auto real = dyn_cast<FloatType>(op->getResult(0).getType());
  double bits = real ? real.getWidth() : 64;
  if (isa<LLVM::FDivOp, arith::DivFOp>(op))
    return {Kind::Division, bits / 7, 13};
  if (isa<LLVM::SqrtOp, math::SqrtOp>(op) || isSquareRootCall(op))
    return {Kind::Division, bits / 4, 19};
  if (isa<LLVM::SDivOp, LLVM::UDivOp, LLVM::SRemOp, LLVM::URemOp,
          arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return matchPattern(op->getOperand(1), m_Constant())
               ? OpCost{Kind::Arithmetic, 4, 7}
               : OpCost{Kind::Call, 12, 14};
  if (isa<scf::IfOp, scf::WhileOp>(op))
    return {Kind::Arithmetic, 1, 2};
  bool isLibrary = isa_and_present<math::MathDialect>(op->getDialect()) &&
                   !isa<math::FmaOp, math::AbsFOp, math::AbsIOp, math::FloorOp,
                        math::CeilOp, math::CopySignOp>(op);
  if (isLibrary || !worksOnVectors(op))
    return {Kind::Call, 40, 40};
  if (isa<LLVM::FAddOp, LLVM::FSubOp, arith::AddFOp, arith::SubFOp>(op))
    return {Kind::Arithmetic, 0.7, 3};
  if (isa<LLVM::MulOp, arith::MulIOp, DotOp>(op))
    return {Kind::Arithmetic, 1, 3};
  if (isa<LLVM::SMinOp, LLVM::SMaxOp, LLVM::UMinOp, LLVM::UMaxOp,
          arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp>(op))
    return {Kind::Arithmetic, 0.5, 1, 2};
  if (isa<LLVM::SelectOp, arith::SelectOp>(op) || !real)
    return {Kind::Arithmetic, 0.5, 1};
  return {Kind::Arithmetic, 1, 4};
}

bool scop::isCheap(Operation *op) {
  return getCost(op).kind <= Kind::Arithmetic && !mayTrap(op);
}
