// Memory that a nest allocates and releases again: a variable-length array, a
// block from `malloc`, a `std::vector`.
//
// Each allocation gives way to a placeholder in the set-up, which serves as the
// base of a `scop.buffer`. The nest is refused if the model needs its value.

#include "Memory.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

static bool callsOneOf(Operation *op, ArrayRef<StringRef> names) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  if (!call || !llvm::is_contained(names, call.getCallee().value_or("")))
    return false;
  auto callee = SymbolTable::lookupNearestSymbolFrom<LLVM::LLVMFuncOp>(
      call, call.getCalleeAttr());
  return callee && callee.isExternal() && call.getNumOperands() != 0;
}

static bool allocates(Operation *op) {
  return (isa<LLVM::AllocaOp>(op) ||
          (callsOneOf(op, {"malloc", "calloc", "_Znwm", "_Znam"}) &&
           returnsFreshMemory(cast<LLVM::CallOp>(op)) &&
           llvm::all_of(op->getOperandTypes(),
                        [](Type type) { return type.isInteger(64); }))) &&
         getWidth(op->getResult(0).getType());
}

bool raising::releasesMemory(Operation *op) {
  return callsOneOf(op, {"free", "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm"}) &&
         op->use_empty() && getWidth(op->getOperand(0).getType());
}

bool raising::allocatesInLoop(Operation *op) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(op) &&
         op->getParentOfType<LoopLikeOpInterface>();
}

bool raising::managesTemporary(Operation *op) {
  if (isa<memref::DeallocOp>(op))
    return allocatesInLoop(op->getOperand(0).getDefiningOp());
  return allocates(op) || releasesMemory(op) || allocatesInLoop(op) ||
         isa<LLVM::StackSaveOp, LLVM::StackRestoreOp>(op);
}

/// If the buffer cannot be had, the original code runs.
static void assumeSuccess(Value pointer) {
  for (auto test : llvm::make_filter_range(pointer.getUsers(),
                                           llvm::IsaPred<LLVM::ICmpOp>)) {
    LLVM::ICmpPredicate predicate = cast<LLVM::ICmpOp>(test).getPredicate();
    bool isUnequal = predicate == LLVM::ICmpPredicate::ne;
    if ((!isUnequal && predicate != LLVM::ICmpPredicate::eq) ||
        !test->getOperand(1).getDefiningOp<LLVM::ZeroOp>())
      continue;
    OpBuilder builder(test);
    test->replaceAllUsesWith(LLVM::ConstantOp::create(
        builder, test->getLoc(), builder.getI1Type(), isUnequal));
  }
}

Value raising::createTemporary(Nest &nest, Location loc) {
  OpBuilder builder(nest.region.getBody().getTerminator());
  Value placeholder = LLVM::ZeroOp::create(
      builder, loc, builder.getType<LLVM::LLVMPointerType>());
  nest.temporaries.insert(placeholder);
  return placeholder;
}

void raising::replaceAllocations(Nest &nest) {
  nest.getBody().walk([&](Operation *op) {
    if (!allocates(op))
      return;
    Location loc = op->getLoc();
    Value placeholder = createTemporary(nest, loc);
    assumeSuccess(op->getResult(0));
    op->getResult(0).replaceAllUsesWith(placeholder);
    if (callsOneOf(op, {"calloc"})) {
      OpBuilder builder(op);
      LLVM::MemsetOp::create(
          builder, loc, placeholder,
          LLVM::ConstantOp::create(builder, loc, builder.getI8Type(), 0),
          LLVM::MulOp::create(builder, loc, op->getOperands().front(),
                              op->getOperands().back()),
          /*isVolatile=*/false);
    }
    nest.discard(op);
  });
}

LogicalResult raising::dropReleases(Nest &nest) {
  nest.getBody().walk([&](Operation *op) {
    bool isOwn = false;
    if (isa<LLVM::StackRestoreOp>(op)) {
      isOwn = nest.contains(op->getOperand(0));
    } else if (releasesMemory(op)) {
      Formula pointer = nest.evaluator.get(op->getOperand(0));
      isOwn = pointer.value.asSymbol() &&
              nest.isTemporary(pointer.value.asSymbol());
    } else if (!isa<memref::DeallocOp>(op)) {
      return;
    }
    if (isOwn)
      return nest.discard(op);
    (void)nest.refuse(op->getLoc(),
                      "memory is released that the iteration has not allocated",
                      "release it after the nest");
  });
  nest.getBody().walk([&](LLVM::StackSaveOp op) {
    if (!op->use_empty())
      (void)nest.refuse(op.getLoc(),
                        "a variable-length array outlives the nest");
  });
  return failure(nest.refusal.has_value());
}

LogicalResult raising::checkTemporaries(Nest &nest) {
  Region &model = nest.region.getModel();
  for (Value placeholder : nest.temporaries)
    for (Operation *user : placeholder.getUsers())
      if (model.isAncestor(user->getParentRegion()))
        return nest.refuse(placeholder.getLoc(),
                           "memory that the nest allocates needs an address",
                           "allocate it before the outermost loop");
  return success();
}
