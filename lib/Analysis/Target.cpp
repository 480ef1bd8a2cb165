#include "ScopDialect/Analysis/Target.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::scop;

static llvm::Triple getTriple(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto triple = op->getAttrOfType<StringAttr>(
            LLVM::LLVMDialect::getTargetTripleAttrName()))
      return llvm::Triple(triple.getValue());
  return llvm::Triple(llvm::sys::getProcessTriple());
}

Target scop::getTarget(Operation *op) {
  auto function = op->getParentOfType<LLVM::LLVMFuncOp>();
  StringRef cpu = function ? function.getTargetCpu().value_or("") : "";
  llvm::Triple triple = getTriple(op);
  bool isHostArch =
      triple.getArch() == llvm::Triple(llvm::sys::getProcessTriple()).getArch();

  llvm::StringSet<> features;
  if (function && function.getTargetFeaturesAttr()) {
    for (StringAttr feature : function.getTargetFeaturesAttr().getFeatures())
      if (feature.getValue().starts_with("+"))
        features.insert(feature.getValue().drop_front());
  } else if (cpu.empty() && isHostArch) {
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      if (feature.second)
        features.insert(feature.first());
  }

  Target target;
  target.hasFma = features.contains("fma") || triple.isAArch64();
  target.unfusesSums = triple.isAArch64();
  target.hasMasks = features.contains("avx");
  target.hasMaskRegisters = features.contains("avx512f");
  if (features.contains("avx512f"))
    target.vectorBits = 512;
  else if (features.contains("avx"))
    target.vectorBits = 256;
  if (features.contains("avx512f") || triple.isAArch64())
    target.vectorRegisters = 32;

  // LLVM knows no real cache sizes, so only the host's can be better than the
  // defaults, which most processors meet.
  if (isHostArch && (cpu.empty() || cpu == llvm::sys::getHostCPUName())) {
    if (long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0)
      target.l1Bytes = bytes;
    if (long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
      target.l2Bytes = bytes;
  }
  return target;
}

bool Target::canMask(StmtOp statement, unsigned lanes) const {
  // So many lanes fit in a vector only if they are narrow.
  return canMask(vectorBits / 8 / lanes) &&
         llvm::all_of(statement.getAccesses(), [&](AccessOp access) {
           return isa<ScalarOp>(access.getStorage()) ||
                  canMask(getByteSize(access, access.getValue().getType()));
         });
}

static bool fitsInLane(Type type) {
  if (isa<IndexType, LLVM::LLVMPointerType, StorageType>(type))
    return true;
  if (!type.isSignlessIntOrFloat())
    return false;
  unsigned bits = type.getIntOrFloatBitWidth();
  return bits == 1 || (bits >= 8 && bits <= 64 && llvm::isPowerOf2_32(bits));
}

bool scop::fitsInLanes(Block &block) {
  return llvm::all_of(block, [](Operation &op) {
    // A vector of i1 is packed in memory, and an array of them is not.
    auto access = dyn_cast<AccessOp>(op);
    if (access && !isa<ScalarOp>(access.getStorage()) &&
        access.getValue().getType().isInteger(1))
      return false;
    auto canRun = [](Region &arm) {
      return arm.empty() || fitsInLanes(arm.front()) ||
             !arm.walk([](AccessOp) { return WalkResult::interrupt(); })
                  .wasInterrupted();
    };
    auto fits = [](Region &part) { return fitsInLanes(part.front()); };
    return (op.getNumRegions() == 0 ||
            (isa<scf::WhileOp>(op) && llvm::all_of(op.getRegions(), fits)) ||
            (isa<scf::IfOp>(op) && llvm::all_of(op.getRegions(), canRun))) &&
           llvm::all_of(op.getOperandTypes(), fitsInLane) &&
           llvm::all_of(op.getResultTypes(), fitsInLane);
  });
}

bool scop::worksOnVectors(Operation *op) {
  using namespace LLVM;
  // LLVM's takes one exponent for all lanes.
  if (op->getName().getStringRef() == "math.fpowi")
    return false;
  return OpTrait::hasElementwiseMappableTraits(op) ||
         isa<DotOp, AddOp, SubOp, MulOp, SDivOp, UDivOp, SRemOp, URemOp, AndOp,
             OrOp, XOrOp, ShlOp, LShrOp, AShrOp, FAddOp, FSubOp, FMulOp, FDivOp,
             FNegOp, ICmpOp, FCmpOp, SelectOp, FreezeOp, SExtOp, ZExtOp,
             TruncOp, FPExtOp, FPTruncOp, SIToFPOp, UIToFPOp, FPToSIOp,
             FPToUIOp, BitcastOp, PtrToIntOp, IntToPtrOp, GEPOp, FMulAddOp,
             FMAOp, FAbsOp, SqrtOp, CopySignOp, MinNumOp, MaxNumOp, MinimumOp,
             MaximumOp, FFloorOp, FCeilOp, FTruncOp, RintOp, NearbyintOp,
             RoundOp, RoundEvenOp, AbsOp, SMinOp, SMaxOp, UMinOp, UMaxOp,
             SAddSat, UAddSat, SSubSat, USubSat, CtPopOp, FshlOp, FshrOp,
             ByteSwapOp>(op);
}

bool scop::mayTrap(Operation *op) {
  APInt divisor;
  return isa<LLVM::SDivOp, LLVM::UDivOp, LLVM::SRemOp, LLVM::URemOp,
             arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
             arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op) &&
         !(matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) &&
           divisor.isStrictlyPositive());
}

bool scop::isSquareRootCall(Operation *op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  return call && call->hasAttr(unorderedAttrName) &&
         (call.getCallee() == "sqrt" || call.getCallee() == "sqrtf") &&
         call->getNumOperands() == 1 &&
         llvm::equal(call->getOperandTypes(), call->getResultTypes()) &&
         isa<FloatType>(call.getOperand(0).getType());
}
