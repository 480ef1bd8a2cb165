// The loads and stores of a nest, and what is known about their aliasing.

#ifndef SCOP_RAISING_MEMORY_H
#define SCOP_RAISING_MEMORY_H

#include "Nest.h"

namespace mlir::scop::raising {

/// A load or a store.
class MemoryOp {
public:
  explicit MemoryOp(Operation *op) : op(op) {}
  static bool matches(Operation *op) {
    return isa<LLVM::LoadOp, LLVM::StoreOp>(op);
  }
  /// In program order.
  static SmallVector<MemoryOp, 8> collect(Nest &nest);

  Operation *get() const { return op; }
  Operation *operator->() const { return op; }
  bool isWrite() const { return isa<LLVM::StoreOp>(op); }
  Value getAddress() const { return op->getOperands().back(); }
  Type getType() const {
    return isWrite() ? op->getOperand(0).getType() : op->getResultTypes()[0];
  }
  /// Zero if it is that of the type.
  uint64_t getAlignment() const;
  /// Its type for type-based alias analysis, or null.
  LLVM::TBAATagAttr getTag() const;

private:
  Operation *op;
};

/// A load from a table of pointers, on the way to an element.
struct Hop {
  MemoryOp load;
  /// In bytes, from the start of the table.
  Polynomial offset;
};

/// The load that gives the pointer `base`, if that varies; or null.
LLVM::LoadOp getRowLoad(Nest &nest, std::optional<Symbol> base);
/// Whether no store of the nest can change what `load` reads.
bool isNeverWritten(Nest &nest, MemoryOp load);

std::optional<Symbol> findBase(Nest &nest, Value address);

/// What a function promises of an argument, such as a reference; or zero.
int64_t getDereferenceableBytes(Value pointer);

bool returnsFreshMemory(CallOpInterface call);
/// Whether the result of `op` points to memory of its own.
bool isAllocation(Operation *op);
/// Whether `op` is a call that frees its first operand.
bool releasesMemory(Operation *op);
/// Whether the first result of `op` points into what its first operand does.
bool derivesPointer(Operation *op);

/// Whether the memory behind `base` is an object of its own, or as good as one.
bool isIdentifiedObject(Nest &nest, Symbol base);

/// Inlining can put accesses with the tags of different calls side by side, so
/// a caller that can test at run time should not `trustTags` for equal types.
bool mayAlias(Nest &nest, MemoryOp first, MemoryOp second, bool trustTags);

} // namespace mlir::scop::raising

#endif
