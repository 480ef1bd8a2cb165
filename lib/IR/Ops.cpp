// The ops' methods, and the verifiers that need no isl.

#include "ScopDialect/IR/Scop.h"
#include "Syntax.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::scop;

#include "ScopDialect/IR/ScopInterfaces.cpp.inc"
#define GET_OP_CLASSES
#include "ScopDialect/IR/ScopOps.cpp.inc"

int64_t scop::getByteSize(Operation *scope, Type type) {
  if (auto vector = dyn_cast<VectorType>(type)) {
    int64_t element = getByteSize(scope, vector.getElementType());
    bool isPacked = vector.getRank() == 1 && !vector.isScalable() &&
                    !vector.getElementType().isInteger(1);
    return isPacked ? vector.getNumElements() * element : 0;
  }
  if (type.isSignlessIntOrFloat())
    return llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
  if (isa<IndexType, LLVM::LLVMPointerType>(type))
    return DataLayout::closest(scope).getTypeSize(type).getFixedValue();
  return 0;
}

SmallVector<StmtOp, 8> RegionOp::getStatements() {
  return llvm::to_vector(getBody().getOps<StmtOp>());
}

SmallVector<StorageOp> RegionOp::getStorage() {
  return llvm::to_vector(getBody().getOps<StorageOp>());
}

Block::iterator RegionOp::getSetUpEnd() {
  return llvm::find_if(getBody(),
                       [](Operation &op) { return isa<StmtOp, YieldOp>(op); });
}

void RegionOp::restoreOriginal() {
  IRRewriter rewriter(getContext());
  Region &fallback = getFallback();
  SmallVector<YieldOp> yields = llvm::to_vector(fallback.getOps<YieldOp>());
  if (fallback.hasOneBlock()) {
    rewriter.inlineBlockBefore(&fallback.front(), *this);
    rewriter.replaceOp(*this, yields.front().getValues());
    rewriter.eraseOp(yields.front());
    return;
  }

  Block *before = (*this)->getBlock();
  Block *after = before->splitBlock(*this);
  Block *entry = &fallback.front();
  rewriter.inlineRegionBefore(fallback, after);
  rewriter.mergeBlocks(entry, before);
  YieldOp yield = yields.front();
  rewriter.replaceOp(*this, yield.getValues());
  rewriter.mergeBlocks(after, yield->getBlock());
  rewriter.eraseOp(yield);
}

LogicalResult ParamOp::verify() {
  auto integer = dyn_cast<IntegerType>(getValue().getType());
  if (integer && integer.getWidth() > 64)
    return emitOpError("must fit in 64 bits");
  return success();
}

SmallVector<OpFoldResult> ArrayOp::getStrides() {
  return getMixedValues(getStaticStrides(), getDynamicStrides(), getContext());
}

LogicalResult ArrayOp::verify() {
  if (getRows() > getRank())
    return emitOpError("of rows needs a subscript to choose the row");
  return verifyListOfOperandsOrIntegers(
      *this, "stride", getRank(), getStaticStrides(), getDynamicStrides());
}

bool ScalarOp::escapes() {
  return llvm::any_of(getHandle().getUsers(), llvm::IsaPred<YieldOp>);
}

static LogicalResult verifyArraysHaveExtents(Operation *check) {
  for (Value handle : check->getOperands()) {
    auto array = handle.getDefiningOp<ArrayOp>();
    if (!array || !array.getExtentAttr())
      return check->emitOpError("expects an array with an extent");
  }
  return success();
}

LogicalResult RequireInjectiveOp::verify() {
  return verifyArraysHaveExtents(*this);
}
LogicalResult RequireDisjointOp::verify() {
  return verifyArraysHaveExtents(*this);
}

SmallVector<AccessOp> StmtOp::getAccesses() {
  SmallVector<AccessOp> accesses;
  getBody()->walk([&](AccessOp access) { accesses.push_back(access); });
  return accesses;
}

/// Whether an op in `statement` that `counts` has an effect of its own.
static bool anyEffect(StmtOp statement,
                      function_ref<bool(Operation *)> counts) {
  return statement.getBody()
      ->walk([&](Operation *op) {
        bool isHarmless = isa<AccessOp>(op) ||
                          op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
                          isMemoryEffectFree(op) || !counts(op);
        return isHarmless ? WalkResult::advance() : WalkResult::interrupt();
      })
      .wasInterrupted();
}

bool StmtOp::hasEffects() {
  return anyEffect(*this, [](Operation *) { return true; });
}

bool StmtOp::hasOrderedEffects() {
  return anyEffect(
      *this, [](Operation *op) { return !op->hasAttr(unorderedAttrName); });
}

StorageOp AccessOp::getStorage() {
  return getHandle().getDefiningOp<StorageOp>();
}
StmtOp AccessOp::getStatement() { return (*this)->getParentOfType<StmtOp>(); }
bool AccessOp::isWrite() { return isa<WriteOp>(*this); }
bool AccessOp::isCertain() {
  return !getAddress() && isa<StmtOp>((*this)->getParentOp());
}

static LogicalResult verifyAccess(AccessOp access) {
  StorageOp storage = access.getStorage();
  StmtOp statement = access.getStatement();
  if (!statement)
    return access.emitOpError("must be inside a 'scop.stmt'");
  if (!storage || storage->getBlock() != statement->getBlock())
    return access.emitOpError("expects storage declared in its own region");
  if (!isa<ScalarOp>(storage) && !access.getRelationAttr())
    return access.emitOpError("needs a relation to say which element it means");
  if (access.getAddress() && !isa<ArrayOp>(storage))
    return access.emitOpError("may have an address only for a 'scop.array'");
  if (isa<ScalarOp>(storage) && access->getParentOp() != statement)
    return access.emitOpError("of a scalar cannot be in inner control flow");

  Type type = access.getValue().getType(), element = storage.getElementType();
  if (type == element)
    return success();
  int64_t size = getByteSize(access, type);
  int64_t elementSize = getByteSize(access, element);
  auto array = dyn_cast<ArrayOp>(*storage);
  if (array && size && elementSize && size % elementSize == 0 &&
      (size == elementSize || (array.getRank() > array.getRows() &&
                               array.getStaticStrides().back() == elementSize)))
    return success();
  return access.emitOpError()
         << "has type " << type << ", which does not cover "
         << "whole adjacent elements of type " << element;
}

LogicalResult ReadOp::verify() { return verifyAccess(*this); }
LogicalResult WriteOp::verify() { return verifyAccess(*this); }
