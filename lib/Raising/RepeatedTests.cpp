// For `for (j ...) if (d[i][k] != INF) d[i][j] = ...`, LLVM repeats the test in
// front of the loop, to skip it. That would hide the loop, and so goes again.

#include "GuardedLoops.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/OperationSupport.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

namespace {
/// Follows an arm of `guard` as if the guard had not chosen it.
class DryRun {
public:
  DryRun(Nest &nest, scf::IfOp guard, unsigned skipped)
      : nest(nest), guard(guard), skipped(skipped) {
    for (Operation *op = guard->getPrevNode(); op; op = op->getPrevNode())
      if (auto load = dyn_cast<LLVM::LoadOp>(op))
        loads.push_back(load);
      else if (!isMemoryEffectFree(op))
        break;
  }

  /// Whether it would end, and do nothing but repeat the guard's loads.
  bool isIdle(Region &region);

private:
  bool reloads(Value value, LLVM::LoadOp load);
  /// Whether `inner` would be what `outer` is at the guard.
  bool repeats(Value inner, Value outer, unsigned depth = 0);

  Nest &nest;
  scf::IfOp guard;
  /// The number of the guard's empty region.
  unsigned skipped;
  /// Those that no store follows before the guard.
  SmallVector<LLVM::LoadOp> loads;
};
} // namespace

bool DryRun::reloads(Value value, LLVM::LoadOp load) {
  auto other = value.getDefiningOp<LLVM::LoadOp>();
  return other && guard->isAncestor(other) &&
         other.getAddr() == load.getAddr() && other.getType() == load.getType();
}

bool DryRun::repeats(Value inner, Value outer, unsigned depth) {
  constexpr unsigned maxDepth = 4;
  Operation *first = outer.getDefiningOp(), *second = inner.getDefiningOp();
  if (inner == outer)
    return true;
  if (auto load = dyn_cast_if_present<LLVM::LoadOp>(first)) {
    SetVector<Value> web;
    web.insert(inner);
    for (size_t i = 0; i < web.size(); ++i) {
      Value value = web[i];
      if (value == outer || isUndefined(value) || reloads(value, load))
        continue;
      if (!guard->isAncestor(value.getParentBlock()->getParentOp()) ||
          getAlternatives(value).empty())
        return false;
      web.insert_range(getAlternatives(value));
    }
    return llvm::is_contained(loads, load);
  }
  return first && second && depth < maxDepth && !mayFault(first) &&
         !isa<LLVM::FreezeOp>(first) && first->getNumRegions() == 0 &&
         first->getNumResults() == 1 &&
         OperationEquivalence::isEquivalentTo(
             first, second,
             [&](Value a, Value b) {
               return success(repeats(b, a, depth + 1));
             },
             nullptr, OperationEquivalence::IgnoreLocations);
}

bool DryRun::isIdle(Region &region) {
  return llvm::all_of(region.getOps(), [&](Operation &op) {
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      if (repeats(branch.getCondition(), guard.getCondition()))
        return isIdle(op.getRegion(skipped));
      return !nest.evaluator.get(branch.getCondition())
                  .isUnknown(nest.symbols) &&
             isIdle(branch.getThenRegion()) && isIdle(branch.getElseRegion());
    }
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      TripCount trips = nest.evaluator.getTripCount(loop);
      return trips.isExact && !trips.last->isUnknown(nest.symbols) &&
             isIdle(loop.getBefore());
    }
    if (isa<LLVM::LoadOp>(op))
      return llvm::any_of(loads, [&](LLVM::LoadOp load) {
        return reloads(op.getResult(0), load);
      });
    return op.hasTrait<OpTrait::IsTerminator>() || !mayFault(&op);
  });
}

/// Behind `x != 0`, a loop that would start with `x` may have been given 1.
static void restoreStarts(scf::IfOp guard) {
  auto test = guard.getCondition().getDefiningOp<LLVM::ICmpOp>();
  if (!test || !matchPattern(test.getRhs(), m_Zero()))
    return;
  bool isEqual = test.getPredicate() == LLVM::ICmpPredicate::eq;
  if (!isEqual && test.getPredicate() != LLVM::ICmpPredicate::ne)
    return;
  for (scf::WhileOp loop : guard->getRegion(isEqual).getOps<scf::WhileOp>())
    for (auto [start, argument] :
         llvm::zip(loop.getInitsMutable(), loop.getBeforeArguments()))
      if (argument.getType() == test.getLhs().getType() &&
          standsForNonZero(start.get(), argument))
        start.set(test.getLhs());
}

void raising::dropRepeatedTests(Nest &nest) {
  nest.getBody().walk([&](scf::IfOp guard) {
    if (!guard->use_empty() || !containsLoop(guard) ||
        !nest.symbols.isUnknown(nest.evaluator.get(guard.getCondition()).value))
      return;
    restoreStarts(guard);
    nest.evaluator.forget();
    for (unsigned skipped : {0, 1}) {
      Region &arm = guard->getRegion(1 - skipped);
      if (llvm::range_size(guard->getRegion(skipped).getOps()) > 1 ||
          !DryRun(nest, guard, skipped).isIdle(arm))
        continue;
      // Only a loop that is modelled has its trip count checked.
      nest.hasGuardedLoops = true;
      arm.walk([](scf::WhileOp loop) { requireModelled(loop); });
      guard->getBlock()->getOperations().splice(
          guard->getIterator(), arm.front().getOperations(),
          arm.front().begin(), std::prev(arm.front().end()));
      nest.discard(guard);
      return nest.evaluator.forget();
    }
  });
}
