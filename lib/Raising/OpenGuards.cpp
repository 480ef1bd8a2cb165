// Drops or sinks the tests around guarded loops.

#include "GuardedLoops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Marks the loops and branches that must be modelled.
static constexpr llvm::StringLiteral enteredAttrName = "scop.entered";

void raising::requireModelled(Operation *op) {
  op->setAttr(enteredAttrName, UnitAttr::get(op->getContext()));
}

namespace {
class Opener {
public:
  Opener(Nest &nest, const GuardedLoops &found)
      : nest(nest), found(found), builder(nest.region.getContext()) {}

  void run();

private:
  Value getBit(Location loc, bool bit) {
    return arith::ConstantIntOp::create(builder, loc, bit, 1);
  }
  Value getOutcome(Test test);
  /// Starts `arm` with the presumption that it is taken.
  void presume(Block &arm, bool isAlways);
  /// Leaves the branch of `arm` with only its affine tests.
  void dropTest(Block &arm);

  /// Makes the effects of `block` depend on `predicate`, if there is one.
  void sink(Block &block, Value predicate);
  void dissolve(scf::IfOp branch, Value predicate);
  /// Moves an arm in front of its branch, and returns what it yields.
  SmallVector<Value> liftArm(scf::IfOp branch, bool side, Value predicate);
  /// Puts consecutive ops under a test.
  scf::IfOp wrap(ArrayRef<Operation *> ops, Test test);

  Nest &nest;
  const GuardedLoops &found;
  OpBuilder builder;
};
} // namespace

Value Opener::getOutcome(Test test) {
  auto [value, wanted] = test;
  return wanted ? value
                : arith::XOrIOp::create(builder, value.getLoc(), value,
                                        getBit(value.getLoc(), true));
}

void Opener::presume(Block &arm, bool isAlways) {
  auto branch = cast<scf::IfOp>(arm.getParentOp());
  builder.setInsertionPointToStart(&arm);
  Value isTaken =
      getOutcome({branch.getCondition(), &arm == branch.thenBlock()});
  cf::AssertOp::create(builder, branch.getLoc(), isTaken,
                       isAlways ? Presumption::always : Presumption::mostly);
}

void Opener::dropTest(Block &arm) {
  presume(arm, /*isAlways=*/true);
  auto branch = cast<scf::IfOp>(arm.getParentOp());
  builder.setInsertionPoint(branch);
  Value isTaken = getBit(branch.getLoc(), true);
  for (Test part : found.arms.lookup(&arm).affineParts)
    isTaken = arith::AndIOp::create(builder, branch.getLoc(), isTaken,
                                    getOutcome(part));
  branch.getConditionMutable().set(
      getOutcome({isTaken, &arm == branch.thenBlock()}));
  requireModelled(branch);
}

scf::IfOp Opener::wrap(ArrayRef<Operation *> ops, Test test) {
  Block *block = ops.front()->getBlock();
  Location loc = ops.back()->getLoc();
  SmallPtrSet<Operation *, 16> members(llvm::from_range, ops);
  auto isOutside = [&](OpOperand &use) {
    return !members.contains(block->findAncestorOpInBlock(*use.getOwner()));
  };
  SmallVector<Value> results;
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUses(), isOutside))
        results.push_back(result);

  builder.setInsertionPoint(ops.front());
  auto branch =
      scf::IfOp::create(builder, loc, ValueRange(results).getTypes(),
                        test.first, true, !results.empty() || !test.second);
  for (auto [inside, outside] : llvm::zip(results, branch.getResults()))
    inside.replaceUsesWithIf(outside, isOutside);
  Block &taken = branch->getRegion(!test.second).front();
  for (Operation *op : ops)
    op->moveBefore(&taken, taken.end());
  builder.setInsertionPointToEnd(&taken);
  scf::YieldOp::create(builder, loc, results);
  if (Region &other = branch->getRegion(test.second); !other.empty()) {
    builder.setInsertionPointToEnd(&other.front());
    for (Value &result : results)
      result = ub::PoisonOp::create(builder, loc, result.getType());
    scf::YieldOp::create(builder, loc, results);
  }
  return branch;
}

void Opener::sink(Block &block, Value predicate) {
  SmallVector<Operation *> run;
  auto endRun = [&] {
    if (!run.empty())
      wrap(std::exchange(run, {}), {predicate, true});
  };
  auto isInRun = [&](Value value) {
    return llvm::is_contained(run, value.getDefiningOp());
  };
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
    if (found.sinking.contains(&op)) {
      endRun();
      dissolve(cast<scf::IfOp>(op), predicate);
    } else if (found.skeleton.contains(&op)) {
      endRun();
      if (predicate)
        requireModelled(&op);
      for (Region &region : op.getRegions())
        if (!region.empty())
          sink(region.front(), predicate);
    } else if (!predicate) {
      continue;
    } else if (op.getNumRegions() != 0 || mayFault(&op) ||
               llvm::any_of(op.getOperands(), isInRun)) {
      run.push_back(&op);
    } else if (!run.empty()) {
      op.moveBefore(run.front());
    }
  }
  endRun();
}

SmallVector<Value> Opener::liftArm(scf::IfOp branch, bool side,
                                   Value predicate) {
  Region &region = branch->getRegion(!side);
  if (region.empty())
    return {};
  Block &arm = region.front();
  Location loc = branch.getLoc();
  builder.setInsertionPoint(branch);
  Value runs = getOutcome({branch.getCondition(), side});
  // Unlike a conjunction, this hides an undefined condition.
  if (predicate)
    runs = arith::SelectOp::create(builder, loc, predicate, runs,
                                   getBit(loc, false));

  sink(arm, runs);
  if (!found.sinksAll && found.arms.contains(&arm))
    presume(arm, /*isAlways=*/false);
  for (Test part : found.arms.lookup(&arm).affineParts)
    requireModelled(wrap(
        llvm::to_vector(llvm::make_pointer_range(arm.without_terminator())),
        part));
  branch->getBlock()->getOperations().splice(branch->getIterator(),
                                             arm.getOperations(), arm.begin(),
                                             std::prev(arm.end()));
  return arm.getTerminator()->getOperands();
}

void Opener::dissolve(scf::IfOp branch, Value predicate) {
  SmallVector<Value> ifTrue = liftArm(branch, true, predicate);
  SmallVector<Value> ifFalse = liftArm(branch, false, predicate);
  builder.setInsertionPoint(branch);
  for (auto [result, a, b] : llvm::zip(branch.getResults(), ifTrue, ifFalse))
    result.replaceAllUsesWith(arith::SelectOp::create(
        builder, branch.getLoc(), branch.getCondition(), a, b));
  nest.discard(branch);
}

void Opener::run() {
  if (found.arms.empty())
    return;
  nest.hasGuardedLoops = true;
  for (const auto &[arm, guarded] : found.arms)
    if (guarded.isAlways)
      dropTest(*arm);
  sink(nest.getBody(), nullptr);
  nest.evaluator.forget();
}

void raising::openGuardedLoops(Nest &nest, const GuardedLoops &found) {
  Opener(nest, found).run();
}

LogicalResult raising::checkGuardedLoops(Nest &nest, Domains &domains) {
  nest.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!nest.refusal && op->hasAttr(enteredAttrName) &&
        !domains.isModelled(op))
      (void)nest.refuse(op->getLoc(), "whether a loop runs depends on data");
  });
  return failure(nest.refusal.has_value());
}
