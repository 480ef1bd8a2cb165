#include "Memory.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

SmallVector<MemoryOp, 8> MemoryOp::collect(Nest &nest) {
  SmallVector<MemoryOp, 8> ops;
  nest.getBody().walk([&](Operation *op) {
    if (matches(op))
      ops.emplace_back(op);
  });
  return ops;
}

uint64_t MemoryOp::getAlignment() const {
  return (isWrite() ? cast<LLVM::StoreOp>(op).getAlignment()
                    : cast<LLVM::LoadOp>(op).getAlignment())
      .value_or(0);
}

LLVM::TBAATagAttr MemoryOp::getTag() const {
  ArrayAttr tags = cast<LLVM::AliasAnalysisOpInterface>(op).getTBAATagsOrNull();
  return tags && tags.size() == 1 ? cast<LLVM::TBAATagAttr>(tags[0]) : nullptr;
}

std::optional<Symbol> raising::findBase(Nest &nest, Value address) {
  return nest.symbols.getBase(nest.evaluator.get(address).value);
}

LLVM::LoadOp raising::getRowLoad(Nest &nest, std::optional<Symbol> base) {
  return base && nest.symbols[*base].kind == SymbolKind::Data
             ? nest.symbols[*base].getValue().getDefiningOp<LLVM::LoadOp>()
             : nullptr;
}

bool raising::isNeverWritten(Nest &nest, MemoryOp load) {
  return llvm::none_of(MemoryOp::collect(nest), [&](MemoryOp other) {
    return other.isWrite() && mayAlias(nest, other, load, /*trustTags=*/true);
  });
}

/// The pointer or memref from before the nest that `base` points into, or null.
static Value getObject(Nest &nest, Symbol base) {
  if (nest.symbols[base].kind != SymbolKind::Parameter)
    return nullptr;
  Value object = nest.symbols[base].getValue();
  // The set-up has only the casts that lead from a memref to its pointer.
  while (object.getParentBlock() == &nest.region.getBody() &&
         object.getDefiningOp()->getNumOperands() == 1)
    object = object.getDefiningOp()->getOperand(0);
  while (auto view = object.getDefiningOp<ViewLikeOpInterface>()) {
    if (view.getViewDest() != object)
      break;
    object = view.getViewSource();
  }
  return object;
}

static FunctionOpInterface getFunctionOfArgument(Value value) {
  auto argument = dyn_cast_if_present<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return nullptr;
  return dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

static Attribute getArgumentAttr(Value value, StringRef name) {
  FunctionOpInterface function = getFunctionOfArgument(value);
  return function ? function.getArgAttr(
                        cast<BlockArgument>(value).getArgNumber(), name)
                  : nullptr;
}

int64_t raising::getDereferenceableBytes(Value pointer) {
  auto bytes = dyn_cast_if_present<IntegerAttr>(
      getArgumentAttr(pointer, "llvm.dereferenceable"));
  return bytes ? bytes.getInt() : 0;
}

bool raising::returnsFreshMemory(CallOpInterface call) {
  auto isFresh = [](ArrayAttr results) {
    return results && !results.empty() &&
           cast<DictionaryAttr>(results[0]).contains("llvm.noalias");
  };
  auto callee = dyn_cast_if_present<LLVM::LLVMFuncOp>(call.resolveCallable());
  return isFresh(call.getResAttrsAttr()) ||
         (callee && isFresh(callee.getResAttrsAttr()));
}

bool raising::isAllocation(Operation *op) {
  if (auto call = dyn_cast<CallOpInterface>(op))
    return returnsFreshMemory(call);
  return isa<LLVM::AllocaOp, memref::AllocOp, memref::AllocaOp>(op);
}

bool raising::derivesPointer(Operation *op) {
  return isa<LLVM::GEPOp, LLVM::IntToPtrOp, arith::IndexCastOp,
             memref::ExtractAlignedPointerAsIndexOp,
             memref::ExtractStridedMetadataOp, memref::SubViewOp,
             memref::CastOp, memref::ExpandShapeOp, memref::CollapseShapeOp>(
      op);
}

/// Whether no other argument of the function can point into it.
static bool isLocalObject(Value object) {
  Operation *op = object.getDefiningOp();
  return op ? isAllocation(op) : bool(getArgumentAttr(object, "llvm.noalias"));
}

static Attribute getGlobalName(Value object) {
  if (auto global = object.getDefiningOp<memref::GetGlobalOp>())
    return global.getNameAttr();
  auto address = object.getDefiningOp<LLVM::AddressOfOp>();
  if (address && SymbolTable::lookupNearestSymbolFrom<LLVM::GlobalOp>(
                     address, address.getGlobalNameAttr()))
    return address.getGlobalNameAttr();
  return nullptr;
}

bool raising::isIdentifiedObject(Nest &nest, Symbol base) {
  Value object = getObject(nest, base);
  return nest.isTemporary(base) ||
         (object && (isLocalObject(object) || getGlobalName(object)));
}

/// Whether the pointer is used for more than to access memory.
static bool mayEscape(Value pointer) {
  auto keepsIt = [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<LLVM::StoreOp>(user))
      return use.getOperandNumber() == 0;
    return !isa<LLVM::LoadOp, LLVM::GEPOp, LLVM::ICmpOp, LLVM::MemsetOp,
                LLVM::MemcpyOp, LLVM::MemmoveOp, LLVM::LifetimeStartOp,
                LLVM::LifetimeEndOp>(user);
  };
  return reaches(pointer, keepsIt, llvm::IsaPred<LLVM::GEPOp>);
}

/// Whether `other`, which is null for a loaded pointer, stays out of `object`.
static bool excludes(Value object, Value other) {
  if (!object || object == other)
    return false;
  bool isLoaded = !other || other.getDefiningOp<LLVM::LoadOp>();
  if (isLoaded)
    return isLocalObject(object) && !mayEscape(object);
  Attribute otherName = getGlobalName(other);
  if (isLocalObject(object))
    return isLocalObject(other) || otherName || getFunctionOfArgument(other);
  Attribute name = getGlobalName(object);
  return name && otherName && name != otherName;
}

/// The type and those that it is a kind of, up to the root.
static SmallVector<Attribute> getAncestors(LLVM::TBAATagAttr tag) {
  SmallVector<Attribute> chain{tag.getAccessType()};
  while (auto type = dyn_cast<LLVM::TBAATypeDescriptorAttr>(chain.back())) {
    if (type.getMembers().size() != 1)
      return {};
    chain.push_back(type.getMembers().front().getTypeDesc());
  }
  return chain;
}

static bool haveDistinctTags(MemoryOp first, MemoryOp second) {
  if (!first.getTag() || !second.getTag())
    return false;
  SmallVector<Attribute> a = getAncestors(first.getTag());
  SmallVector<Attribute> b = getAncestors(second.getTag());
  return !a.empty() && !b.empty() && a.back() == b.back() &&
         !llvm::is_contained(a, b.front()) && !llvm::is_contained(b, a.front());
}

bool raising::mayAlias(Nest &nest, MemoryOp first, MemoryOp second,
                       bool trustTags) {
  if ((trustTags || first.getType() != second.getType()) &&
      haveDistinctTags(first, second))
    return false;
  std::optional<Symbol> a = findBase(nest, first.getAddress());
  std::optional<Symbol> b = findBase(nest, second.getAddress());
  if (a && b && (nest.isTemporary(a) || nest.isTemporary(b)))
    return a == b;
  auto isTraceable = [&](std::optional<Symbol> base) {
    if (!base)
      return false;
    const SymbolInfo &info = nest.symbols[*base];
    return info.isLoad || info.kind == SymbolKind::Parameter ||
           info.getValue().getDefiningOp<LLVM::LoadOp>();
  };
  if (!isTraceable(a) || !isTraceable(b))
    return true;
  Value x = getObject(nest, *a), y = getObject(nest, *b);
  return !excludes(x, y) && !excludes(y, x);
}
