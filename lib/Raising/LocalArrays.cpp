// Arrays that a function allocates only to pass values within one region.

#include "Memory.h"
#include "ScopDialect/Analysis/ValueFlow.h"
#include "Sequences.h"
#include "mlir/Analysis/SliceWalk.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Whether control can come back to `block` without passing `barrier`.
static bool repeats(Block *block, Block *barrier) {
  SmallPtrSet<Block *, 16> avoided;
  if (barrier)
    avoided.insert(barrier);
  return block != barrier && block->isReachable(block, std::move(avoided));
}

/// The allocations that `base` may point into. There are none if it may point
/// elsewhere, or into memory that has already served `region`: its original
/// code may need, at other sizes, what an earlier run should have left there.
static SmallVector<Value> findAllocations(Value base, RegionOp region) {
  SmallVector<Value> allocations;
  SetVector<Value> seen;
  seen.insert(base);
  for (size_t i = 0; i < seen.size(); ++i) {
    Value value = seen[i];
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      auto incoming = getControlFlowPredecessors(argument);
      if (!incoming || argument.getOwner()->isEntryBlock() ||
          repeats(region->getBlock(), nullptr))
        return {};
      seen.insert_range(*incoming);
    } else if (Operation *op = value.getDefiningOp(); derivesPointer(op)) {
      seen.insert(op->getOperand(0));
    } else if (isAllocation(op) &&
               op->getParentRegion() == region->getParentRegion() &&
               !repeats(region->getBlock(), op->getBlock())) {
      allocations.push_back(value);
    } else if (!isa<LLVM::ZeroOp>(op)) {
      return {};
    }
  }
  return allocations;
}

namespace {
enum class Use { Unknown, Writes, Reads };
} // namespace

static Use classify(OpOperand &use) {
  Operation *user = use.getOwner();
  if (releasesMemory(user) || isa<LLVM::ICmpOp, LLVM::LifetimeStartOp,
                                  LLVM::LifetimeEndOp, memref::DimOp>(user))
    return Use::Writes;
  SmallVector<MemoryEffects::EffectInstance> effects;
  if (auto known = dyn_cast<MemoryEffectOpInterface>(user);
      known && !isa<CallOpInterface>(user))
    known.getEffects(effects);
  Use kind = Use::Unknown;
  for (const MemoryEffects::EffectInstance &effect : effects)
    if (effect.getEffectValue<OpOperand *>() == &use)
      kind = std::max(kind, isa<MemoryEffects::Read>(effect.getEffect())
                                ? Use::Reads
                                : Use::Writes);
  return kind;
}

/// Whether the region's original code is the only reader of the memory of
/// `array`, and the model has no other name for it.
static bool isLocal(ArrayOp array) {
  Region &original = array.getParentOp().getFallback();
  SetVector<Value> pointers(
      llvm::from_range, findAllocations(array.getBase(), array.getParentOp()));
  for (size_t i = 0; i < pointers.size(); ++i)
    for (OpOperand &use : Value(pointers[i]).getUses()) {
      Operation *user = use.getOwner();
      bool isOriginal = original.isAncestor(user->getParentRegion());
      std::optional<BlockArgument> argument;
      if (auto branch = dyn_cast<BranchOpInterface>(user))
        argument = branch.getSuccessorBlockArgument(use.getOperandNumber());
      if (argument)
        pointers.insert(*argument);
      // A vector is released with the distance between its ends.
      else if ((derivesPointer(user) && use.getOperandNumber() == 0) ||
               isa<LLVM::PtrToIntOp, LLVM::SubOp>(user))
        pointers.insert(user->getResult(0));
      else if (Use kind = isa<ArrayOp>(user) ? Use::Reads : classify(use);
               kind == Use::Unknown ||
               (kind == Use::Reads && !isOriginal && user != array))
        return false;
    }
  return !pointers.empty();
}

void raising::markLocalArrays(RegionOp region) {
  for (ArrayOp array : region.getBody().getOps<ArrayOp>())
    if (!array.getRows() && isLocal(array))
      array->setAttr(localAttrName, UnitAttr::get(region.getContext()));
}
