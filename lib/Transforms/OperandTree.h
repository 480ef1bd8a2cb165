// Ways to have a value again in a later statement.

#ifndef SCOP_LIB_TRANSFORMS_OPERANDTREE_H
#define SCOP_LIB_TRANSFORMS_OPERANDTREE_H

#include "ScopDialect/Analysis/KnownValues.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::scop {

inline bool isMemory(StorageOp storage) { return !isa<ScalarOp>(storage); }

/// Chooses, among `holders`, one array and one function for all of `instances`.
std::optional<Holder> chooseHolder(ArrayRef<Holder> holders,
                                   const isl::set &instances);

/// The ops that compute a scalar's value, to be copied in front of a read.
class OperandTree {
public:
  OperandTree(Model &model, AccessOp use, Link definition)
      : model(model), use(use), write(definition.other),
        instances(definition.instances),
        isRepeated(!instances.is_injective().is_true()) {}

  /// Returns why the value cannot or should not be recomputed, if so.
  StringRef plan();
  /// Returns the copy of the value.
  Value build();

private:
  StringRef plan(Value value);
  StringRef planRead(AccessOp read);
  /// Sets `elements` to what a copy of `read` must access.
  StringRef findElements(AccessOp read, isl::map &elements);
  StringRef planOp(Operation *op);
  StringRef planBranch(scf::IfOp branch);
  void buildOp(OpBuilder &builder, Operation *op, IRMapping &copies);
  StringRef planCounter(BlockArgument counter);
  Value buildCounter(OpBuilder &builder, const isl::aff &function);

  /// How one value is made: from a function of the user's counters, by a read,
  /// or else by a copy of its op.
  struct Step {
    isl::aff counter;
    std::optional<Holder> read;
    bool dependsOnData = false;
    /// For a read that computes its address.
    Value address = nullptr;
  };

  Model &model;
  AccessOp use, write;
  /// { Use[i] -> Write[j] }
  isl::map instances;
  bool isRepeated;
  /// Operands come before their users.
  llvm::MapVector<Value, Step> steps;
  /// { Use[i] -> A[a] } for the reads within branches.
  DenseMap<Operation *, isl::map> guardedReads;
  unsigned visited = 0, dataOps = 0, scalarReads = 0;
};

} // namespace mlir::scop

#endif
