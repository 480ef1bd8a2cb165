// A structured copy of a loop nest, and the steps that prepare it.

#ifndef SCOP_RAISING_NEST_H
#define SCOP_RAISING_NEST_H

#include "Evaluator.h"
#include "ScopDialect/IR/Scop.h"
#include "llvm/ADT/SetVector.h"

namespace mlir {
class DominanceInfo;
} // namespace mlir

namespace mlir::scop::raising {

/// Why a nest is left as it is.
struct Refusal {
  Location loc;
  std::string reason;
  std::string suggestion;
  /// Whether it may be due to taking loops not to be empty.
  bool invitesCaution = false;
};

/// That a test on data always or mostly passes. It stands in the nest as a
/// `cf.assert` with one of two messages.
struct Presumption {
  static constexpr llvm::StringLiteral always = "scop.always",
                                       mostly = "scop.mostly";
  Operation *op;
  bool isAlways;
  /// Whether the set-up has a test for it, and the data which that reads.
  bool isChecked = false;
  SmallVector<Operation *, 2> loads = {};
};

/// The copy lives in the `else` region of the region being built. It has only
/// `Loop`s and `scf.if`s for control, and LLVM's loads and stores for memory.
struct Nest {
  Nest(RegionOp region, bool isCautious)
      : region(region), isCautious(isCautious),
        evaluator(region.getFallback(), symbols, isCautious) {}

  /// It ends in a `scop.yield` of the results.
  Block &getBody() { return region.getFallback().front(); }
  bool contains(Value value) {
    return region.getFallback().isAncestor(value.getParentRegion());
  }

  bool isTemporary(std::optional<Symbol> base) const {
    return base && symbols[*base].kind == SymbolKind::Parameter &&
           temporaries.contains(symbols[*base].getValue());
  }

  /// The first refusal counts.
  LogicalResult refuse(Location loc, const Twine &reason,
                       const Twine &suggestion = "",
                       bool invitesCaution = false) {
    if (!refusal)
      refusal = {loc, reason.str(), suggestion.str(), invitesCaution};
    return failure();
  }

  /// Takes `op` out but keeps it allocated, since symbols are known by the
  /// addresses of values.
  void discard(Operation *op) {
    op->dropAllReferences();
    op->moveBefore(&discarded, discarded.end());
  }

  RegionOp region;
  bool isCautious;
  bool wrapsRows = false;
  bool hasGuardedLoops = false;
  /// The block that a loop of blocks is entered from, if there is just one.
  Block *predecessor = nullptr;
  Symbols symbols;
  Evaluator evaluator;
  std::optional<Refusal> refusal;

  /// The conditions under which the removed guards let their loops run.
  SmallVector<Obligation, 0> guards;
  /// Those of them that stood around an op.
  DenseMap<Operation *, SmallVector<unsigned>> guardsAround;
  /// In program order.
  SmallVector<Presumption, 0> presumptions;
  /// What keeps each other `cf.assert` from failing.
  SmallVector<std::pair<Operation *, Obligation>, 0> assertions;
  /// The placeholders for the memory that the nest allocates.
  SetVector<Value> temporaries;
  /// Variables whose lifetime markers were dropped from the copy.
  SmallVector<Value> scopedVariables;

private:
  Block discarded;
};

/// Copies the source into a nest, and returns the values that leave it.
using Reader = function_ref<FailureOr<SmallVector<Value>>(Nest &, OpBuilder &)>;
/// Makes a region whose `else` region is yet to be filled, or null.
using Modeler =
    function_ref<RegionOp(OpBuilder &, Location, TypeRange, Reader)>;

/// Brings `affine`, `linalg`, `scf` and `memref` ops to the form of a `Nest`.
LogicalResult normalizeLoops(Nest &nest);
LogicalResult lowerMemRefs(Nest &nest);
/// Likewise `memset`, `memcpy` and `memmove`.
LogicalResult expandMemoryIntrinsics(Nest &nest);

/// Whether `op` allocates or releases memory that a buffer can stand for.
bool managesTemporary(Operation *op);
/// Whether `op`, which may be null, allocates a memref in each iteration.
bool allocatesInLoop(Operation *op);
/// The placeholder for such memory.
Value createTemporary(Nest &nest, Location loc);
/// The steps to such buffers: first, once guards are gone, and last.
void replaceAllocations(Nest &nest);
LogicalResult dropReleases(Nest &nest);
LogicalResult checkTemporaries(Nest &nest);

/// Accesses a pair of numbers, such as a complex one, part by part.
void splitPairs(Nest &nest);

/// Fuses the products that may be contracted, and forbids it for the rest.
void settleContraction(Nest &nest);

/// Why an op, not counting those inside it, cannot be in a nest.
std::optional<Refusal> findObstacle(Operation *op);
/// For a `func.call`, the callee's only block if that merely computes; or null.
Block *getPlainBody(Operation *call);
/// Whether `op` is unsafe to run where the source does not.
bool mayFault(Operation *op);
/// The value that Flang tests `stride` for, if it is an array's first.
std::optional<int64_t> findContiguousStride(Nest &nest, Symbol stride);
/// Whether `block` is in Flang's version of a loop for arrays with gaps.
bool isForStridedArrays(Block *block, const DominanceInfo &dominance);
/// Drops the ops that only inform the compiler.
void dropHints(Nest &nest);
/// Marks the calls whose order does not matter.
LogicalResult orderCalls(Nest &nest);

/// Undoes what LLVM has done to the loads of row pointers.
void gatherRowLoads(Nest &nest);

/// Removes the tests on data that the loop behind them makes again.
void dropRepeatedTests(Nest &nest);
/// Writes out the even and the odd steps of a loop that swaps two pointers.
void unswapBuffers(Nest &nest);

/// Removes the guards that only skip empty loops.
void specialize(Nest &nest);

/// Makes two loops of each that runs over several rows of a written array.
LogicalResult splitFlatLoops(Nest &nest);

/// Fills in `Nest::assertions` and `Nest::presumptions`.
LogicalResult collectAssertions(Nest &nest);

/// Fills in the region's body and schedule, and deducts what that took.
LogicalResult buildModel(Nest &nest, unsigned minDepth, uint64_t &budget);

} // namespace mlir::scop::raising

#endif
