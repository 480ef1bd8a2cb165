// Mark and sweep over a whole region, so that values that only feed themselves
// through a scalar go too.

#include "Support.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::scop;

/// Whether `op` must run even if nothing in the region uses what it gives.
static bool isObservable(Operation *op) {
  if (auto access = dyn_cast<AccessOp>(op))
    return access.isWrite() && isLiveOut(access.getStorage());
  return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
         !op->hasTrait<OpTrait::IsTerminator>() && !wouldOpBeTriviallyDead(op);
}

/// The ops in statements, and the storage, that results depend on.
static DenseSet<Operation *> markLive(RegionOp region) {
  DenseSet<Operation *> live;
  SmallVector<Operation *> pending;
  auto mark = [&](Operation *op) {
    if (op && live.insert(op).second)
      pending.push_back(op);
  };
  for (StmtOp statement : region.getStatements())
    statement.getBody()->walk([&](Operation *op) {
      if (isObservable(op))
        mark(op);
    });

  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    if (isa<StorageOp>(op))
      for (Operation *user : op->getUsers())
        if (isa<WriteOp>(user))
          mark(user);
    if (!op->getParentOfType<StmtOp>())
      continue;
    mark(op->getParentOp());
    for (Value operand : op->getOperands())
      mark(operand.getDefiningOp());
    for (Region &inner : op->getRegions())
      for (Block &block : inner)
        if (block.mightHaveTerminator())
          mark(&block.back());
  }
  return live;
}

/// Returns how many results of branches nothing used.
static unsigned dropUnusedResults(RegionOp region) {
  IRRewriter rewriter(region.getContext());
  unsigned count = 0;
  region.getModel().walk([&](scf::IfOp branch) {
    llvm::BitVector unused;
    for (Value result : branch.getResults())
      unused.push_back(result.use_empty());
    if (unused.none())
      return;
    branch.thenYield()->eraseOperands(unused);
    branch.elseYield()->eraseOperands(unused);
    rewriter.eraseOpResults(branch, unused);
    count += unused.count();
  });
  return count;
}

unsigned scop::sweep(Model &model) {
  RegionOp region = model.getRegion();
  unsigned count = dropUnusedResults(region);
  DenseSet<Operation *> live = markLive(region);
  for (StmtOp statement : region.getStatements()) {
    statement.getBody()->walk([&](Operation *op) {
      if (live.contains(op))
        return;
      op->dropAllUses();
      op->erase();
      ++count;
    });
    if (statement.getBody()->empty()) {
      model.eraseStatement(statement);
      ++count;
    }
  }
  // An array that a check names stays: removing its accesses relied on that.
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(region.getBody())))
    if (isa<StorageOp>(op) ? op.use_empty() : isOpTriviallyDead(&op)) {
      op.erase();
      ++count;
    }
  return count;
}
