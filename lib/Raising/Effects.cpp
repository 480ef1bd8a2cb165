// Which ops a nest may have, and which of their effects must stay in order.

#include "Memory.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

static bool isHint(Operation *op) {
  return isa<LLVM::AssumeOp, LLVM::LifetimeStartOp, LLVM::LifetimeEndOp,
             LLVM::NoAliasScopeDeclOp, LLVM::DbgValueOp, LLVM::DbgDeclareOp,
             LLVM::DbgLabelOp, LLVM::Prefetch, memref::PrefetchOp,
             affine::AffinePrefetchOp>(op);
}

bool raising::mayFault(Operation *op) {
  StringRef name = op->getName().stripDialect();
  return !isPure(op) || name.contains("div") || name.contains("rem");
}

void raising::dropHints(Nest &nest) {
  nest.getBody().walk([&](Operation *op) {
    if (isa<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp>(op))
      if (!nest.contains(op->getOperand(0)))
        nest.scopedVariables.push_back(op->getOperand(0));
    if (isHint(op))
      op->erase();
  });
}

namespace {
/// The values that a call may set `errno` to, as bits.
enum Errno : unsigned { None = 0, OutOfDomain = 1, OutOfRange = 2, Any = 3 };
} // namespace

static Errno getErrnoOfMathFunction(StringRef name) {
  auto classify = [](StringRef stem) {
    return llvm::StringSwitch<Errno>(stem)
        .Cases({"tanh", "atan", "asinh", "cbrt", "erf"}, None)
        .Cases({"sqrt", "sin", "cos", "tan", "asin", "acos", "acosh", "fmod"},
               OutOfDomain)
        .Cases({"exp", "exp2", "exp10", "expm1", "sinh", "cosh", "hypot",
                "erfc", "atan2"},
               OutOfRange)
        .Default(Any);
  };
  Errno whole = classify(name);
  return whole == Any && (name.ends_with("f") || name.ends_with("l"))
             ? classify(name.drop_back())
             : whole;
}

/// Nothing if the call may do more than compute and set `errno`.
static std::optional<Errno> getErrno(LLVM::CallOp call) {
  auto callee = call.getCalleeAttr()
                    ? SymbolTable::lookupNearestSymbolFrom<LLVM::LLVMFuncOp>(
                          call, call.getCalleeAttr())
                    : nullptr;
  if (!callee || call.getConvergent() || callee.getConvergent())
    return std::nullopt;
  // The compiler's own routines for complex numbers carry no attributes.
  if (callee.isExternal() &&
      llvm::is_contained({"__mulsc3", "__muldc3", "__divsc3", "__divdc3"},
                         callee.getName()))
    return None;
  if (!(call.getNoUnwind() || callee.getNoUnwind()) ||
      !(call.getWillReturn() || callee.getWillReturn()))
    return std::nullopt;
  constexpr auto untouched = LLVM::ModRefInfo::NoModRef;
  for (LLVM::MemoryEffectsAttr effects :
       {call.getMemoryEffectsAttr(), callee.getMemoryEffectsAttr()}) {
    if (!effects || effects.getOther() != untouched ||
        effects.getArgMem() != untouched ||
        effects.getInaccessibleMem() != untouched)
      continue;
    if (effects.getErrnoMem() == untouched)
      return None;
    if (effects.getErrnoMem() == LLVM::ModRefInfo::Mod)
      return callee.isExternal() ? getErrnoOfMathFunction(callee.getName())
                                 : Any;
  }
  return std::nullopt;
}

static std::optional<Refusal> checkAccess(Operation *op, Type type,
                                          Type pointer) {
  auto ordering = op->getAttrOfType<LLVM::AtomicOrderingAttr>("ordering");
  auto isVolatile = op->getAttrOfType<BoolAttr>("isVolatile");
  if (op->hasAttr("volatile_") || (isVolatile && isVolatile.getValue()) ||
      (ordering && ordering.getValue() != LLVM::AtomicOrdering::not_atomic))
    return Refusal{op->getLoc(), "an access is volatile or atomic",
                   "work on a plain copy within the nest"};
  if (!getByteSize(op, type) || !getWidth(pointer))
    return Refusal{op->getLoc(),
                   "an access is to an aggregate or another address space",
                   "access the members one by one"};
  return std::nullopt;
}

Block *raising::getPlainBody(Operation *call) {
  auto callee = isa<func::CallOp>(call)
                    ? SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
                          call, cast<func::CallOp>(call).getCalleeAttr())
                    : nullptr;
  if (!callee || !callee.getBody().hasOneBlock())
    return nullptr;
  WalkResult found = callee.getBody().walk([](Operation *op) {
    return !isMemoryEffectFree(op) || findObstacle(op) ? WalkResult::interrupt()
                                                       : WalkResult::advance();
  });
  Block &body = callee.front();
  return found.wasInterrupted() || !isa<func::ReturnOp>(body.back()) ? nullptr
                                                                     : &body;
}

std::optional<Refusal> raising::findObstacle(Operation *op) {
  Location loc = op->getLoc();
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return Refusal{loc, "the nest works on tensors",
                   "bufferize first, as with --one-shot-bufferize"};
  if (isa<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp>(op) &&
      !op->getOperand(0).getDefiningOp<LLVM::AllocaOp>())
    return Refusal{loc, "a lifetime marker is not on a local variable", ""};
  if (managesTemporary(op))
    return std::nullopt;
  Type index = IndexType::get(op->getContext());
  if (MemoryOp::matches(op))
    return checkAccess(op, MemoryOp(op).getType(),
                       MemoryOp(op).getAddress().getType());
  if (isa<LLVM::MemsetOp, LLVM::MemcpyOp, LLVM::MemmoveOp>(op))
    return checkAccess(op, index, op->getOperand(0).getType());
  if (isa<memref::LoadOp, affine::AffineLoadOp>(op))
    return checkAccess(op, op->getResultTypes()[0], index);
  if (isa<memref::StoreOp, affine::AffineStoreOp>(op))
    return checkAccess(op, op->getOperandTypes()[0], index);
  if (isa<linalg::LinalgOp>(op) ||
      (isa<memref::CopyOp>(op) &&
       llvm::all_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))) {
    for (Type type : op->getOperandTypes())
      if (auto obstacle = checkAccess(op, getElementTypeOrSelf(type), index))
        return obstacle;
    return std::nullopt;
  }

  if (auto call = dyn_cast<CallOpInterface>(op)) {
    if (getPlainBody(op) ||
        (isa<LLVM::CallOp>(op) && getErrno(cast<LLVM::CallOp>(op))))
      return std::nullopt;
    auto callee = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
    std::string name =
        callee ? "to '" + callee.getLeafReference().str() + "'" : "by pointer";
    return Refusal{loc, "the call " + name + " may have side effects",
                   "inline the function, or move the call out of the nest"};
  }
  if (isa<LLVM::FPExceptionBehaviorOpInterface>(op))
    return Refusal{loc, "floating point is strict", ""};
  if (isHint(op) || isa<BranchOpInterface, cf::AssertOp>(op) ||
      isMemoryEffectFree(op) ||
      (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
       !isa<RegionOp>(op)))
    return std::nullopt;
  return Refusal{
      loc, ("'" + op->getName().getStringRef() + "' has side effects").str(),
      "move it out of the nest"};
}

/// `errno` is one `int`, and no member of an array or a structure.
static bool mayTouchErrno(Nest &nest, MemoryOp access) {
  Polynomial address = nest.evaluator.get(access.getAddress()).value;
  std::optional<Symbol> base = nest.symbols.getBase(address);
  if (base && nest.symbols[*base].kind == SymbolKind::Parameter)
    if (auto call =
            nest.symbols[*base].getValue().getDefiningOp<LLVM::CallOp>())
      if (call.getCallee().value_or("").contains("errno"))
        return true;
  LLVM::TBAATagAttr tag = access.getTag();
  return access.getType().isInteger(32) && address.asSymbol() &&
         !(base && isIdentifiedObject(nest, *base)) &&
         !(tag && tag.getBaseType() != tag.getAccessType());
}

LogicalResult raising::orderCalls(Nest &nest) {
  SmallVector<std::pair<LLVM::CallOp, Errno>> calls;
  unsigned all = None;
  nest.getBody().walk([&](LLVM::CallOp call) {
    calls.emplace_back(call, getErrno(call).value_or(Any));
    all |= calls.back().second;
  });
  for (auto [call, values] : calls)
    if (values == None || all != Any)
      call->setAttr(unorderedAttrName, UnitAttr::get(call.getContext()));
  if (all != None)
    for (MemoryOp access : MemoryOp::collect(nest))
      if (mayTouchErrno(nest, access))
        return nest.refuse(access->getLoc(),
                           "an access may be to errno, which a call sets",
                           "compile with -fno-math-errno");
  return success();
}
