// Gets a test on data out of the way of the loop that it guards, in
// `if (c) { A; for (...) B; }`, so that the loop can be modelled.
//
// The test is there to save work, which a model would do nonetheless. So the
// set-up must be able to see that little is saved (see `Census.cpp`):
//
//   If the loop stores, `c` must always hold, and the test goes away.
//   If not, `c` must mostly hold, and sinks: `if (c) A; for (...) if (c) B;`
//
// A value that is computed under a sunk test is undefined without it, which the
// evaluator sees through. So the new form is only right if the schedule runs
// its loops, and `checkGuardedLoops` sees to that.

#include "Domains.h"
#include "Memory.h"
#include "Opcode.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Marks the loops and branches that must be modelled.
static constexpr llvm::StringLiteral enteredAttrName = "scop.entered";

namespace {
/// An `i1` and the outcome that is wanted of it.
using Test = std::pair<Value, bool>;

/// An arm with counted loops, of a branch on data.
struct GuardedArm {
  /// The affine tests that hold whenever it runs.
  SmallVector<Test> affineParts;
  /// Whether it is presumed to run always if those hold, or else mostly.
  bool isAlways = false;
};

class Opener {
public:
  Opener(Nest &nest, bool sinksAll)
      : nest(nest), sinksAll(sinksAll), builder(nest.region.getContext()) {}

  void run();

private:
  bool isKnown(const Formula &formula) {
    return !formula.isUnknown(nest.symbols);
  }
  bool isAffine(const Formula &formula) {
    return isKnown(formula) && nest.symbols.isAffine(formula.value);
  }
  /// Whether the set-up could compute all the values that `value` will have.
  bool isPredictable(Value value, unsigned depth = 0);
  bool isPredictableLoad(LLVM::LoadOp load);
  /// Records the ops around counted loops. Returns whether `block` has any.
  bool survey(Block &block, unsigned depth);
  bool survey(scf::IfOp branch, unsigned depth);
  /// Adds the affine tests that `test` implies. LLVM merges those that skip an
  /// empty loop with the ones on data.
  void findAffineParts(Test test, SmallVectorImpl<Test> &parts);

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
  bool sinksAll;
  OpBuilder builder;
  /// Counted loops, and the branches around them.
  DenseSet<Operation *> skeleton;
  /// Those of the branches whose test sinks.
  DenseSet<Operation *> sinking;
  llvm::MapVector<Block *, GuardedArm> arms;
};
} // namespace

static unsigned getLoopDepth(Block &block) {
  unsigned depth = 0;
  for (Operation &op : block)
    for (Region &region : op.getRegions())
      if (!region.empty())
        depth = std::max(depth,
                         getLoopDepth(region.front()) + isa<scf::WhileOp>(op));
  return depth;
}

static bool storesInLoop(Block &arm) {
  auto visit = [&](LLVM::StoreOp store) {
    return encloses(&arm, store->getParentOfType<scf::WhileOp>()->getBlock())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return arm.walk(visit).wasInterrupted();
}

bool Opener::isPredictableLoad(LLVM::LoadOp load) {
  Symbols &symbols = nest.symbols;
  Formula address = nest.evaluator.get(load.getAddr());
  std::optional<Symbol> base = symbols.getBase(address.value);
  if (!base)
    return false;
  // A row pointer is followed before the tests for aliasing.
  bool isRow = isa<LLVM::LLVMPointerType>(load.getType());
  for (MemoryOp store : MemoryOp::collect(nest))
    if (store.isWrite() &&
        (isRow ? mayAlias(nest, store, MemoryOp(load), /*trustTags=*/true)
               : findBase(nest, store.getAddress()) == base))
      return false;
  address.value -= *base;
  return isKnown(address) &&
         (symbols.isInvariant(*base) ||
          (!isRow && symbols[*base].kind == SymbolKind::Data &&
           isPredictable(load.getAddr())));
}

bool Opener::isPredictable(Value value, unsigned depth) {
  constexpr unsigned maxDepth = 6;
  if (!nest.contains(value) ||
      (getWidth(value.getType()) && isKnown(nest.evaluator.get(value))))
    return true;
  Operation *op = value.getDefiningOp();
  if (auto load = dyn_cast_if_present<LLVM::LoadOp>(op))
    return isPredictableLoad(load);
  return op && op->getNumRegions() == 0 && op->getNumResults() == 1 &&
         !mayFault(op) && !isa<LLVM::FreezeOp>(op) && depth < maxDepth &&
         llvm::all_of(
             op->getOperands(),
             [&](Value operand) { return isPredictable(operand, depth + 1); });
}

void Opener::findAffineParts(Test test, SmallVectorImpl<Test> &parts) {
  auto [value, wanted] = test;
  if (isAffine(nest.evaluator.get(value)))
    return parts.push_back(test);
  Operation *op = value.getDefiningOp();
  if (!op)
    return;
  Opcode opcode = getMeaning(op).opcode;
  if (opcode == (wanted ? Opcode::And : Opcode::Or)) {
    for (Value operand : op->getOperands())
      findAffineParts({operand, wanted}, parts);
  } else if (opcode == Opcode::Xor &&
             matchPattern(op->getOperand(1), m_One())) {
    findAffineParts({op->getOperand(0), !wanted}, parts);
  } else if (isa<LLVM::SelectOp, arith::SelectOp>(op)) {
    for (bool side : {true, false})
      if (nest.evaluator.get(op->getOperand(1 + side)).value == !wanted) {
        findAffineParts({op->getOperand(0), side}, parts);
        findAffineParts({op->getOperand(2 - side), wanted}, parts);
      }
  }
}

bool Opener::survey(scf::IfOp branch, unsigned depth) {
  if (!containsLoop(branch))
    return false;
  SmallVector<Block *, 2> withLoops;
  for (Block *arm : {branch.thenBlock(), branch.elseBlock()})
    if (arm && getLoopDepth(*arm) > 0)
      withLoops.push_back(arm);
  Formula test = nest.evaluator.get(branch.getCondition());
  // LLVM versions a loop on whether its arrays overlap, which they seldom do.
  if (withLoops.size() == 2 && isKnown(test) &&
      nest.symbols.hasPointer(test.value) &&
      !nest.symbols.isInvariant(test.value) &&
      survey(*branch.elseBlock(), depth)) {
    arms[branch.elseBlock()].isAlways = true;
    return true;
  }
  bool isOnData = !isAffine(test);
  // A failed presumption must cost nothing that could be had without it: by
  // raising a deeper arm alone, or from deeper loops beside it.
  if (isOnData && !sinksAll &&
      (withLoops.size() != 1 || getLoopDepth(*withLoops.front()) != 1 ||
       depth + 1 < getLoopDepth(nest.getBody()) ||
       !isPredictable(branch.getCondition())))
    return false;
  llvm::erase_if(withLoops, [&](Block *arm) { return !survey(*arm, depth); });
  if (!isOnData)
    return !withLoops.empty();

  for (Block *arm : withLoops) {
    GuardedArm &guarded = arms[arm];
    findAffineParts({branch.getCondition(), arm == branch.thenBlock()},
                    guarded.affineParts);
    guarded.isAlways = !sinksAll && storesInLoop(*arm);
    if (!guarded.isAlways)
      sinking.insert(branch);
  }
  return !withLoops.empty();
}

bool Opener::survey(Block &block, unsigned depth) {
  bool hasLoops = false;
  for (Operation &op : block) {
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      TripCount trips = nest.evaluator.getTripCount(loop);
      if (!trips.isExact || !isAffine(*trips.last))
        continue;
      survey(*loop.getBeforeBody(), depth + 1);
    } else if (!isa<scf::IfOp>(op) || !survey(cast<scf::IfOp>(op), depth)) {
      continue;
    }
    skeleton.insert(&op);
    hasLoops = true;
  }
  return hasLoops;
}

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
  for (Test part : arms[&arm].affineParts)
    isTaken = arith::AndIOp::create(builder, branch.getLoc(), isTaken,
                                    getOutcome(part));
  branch.getConditionMutable().set(
      getOutcome({isTaken, &arm == branch.thenBlock()}));
  branch->setAttr(enteredAttrName, builder.getUnitAttr());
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
    if (sinking.contains(&op)) {
      endRun();
      dissolve(cast<scf::IfOp>(op), predicate);
    } else if (skeleton.contains(&op)) {
      endRun();
      if (predicate)
        op.setAttr(enteredAttrName, builder.getUnitAttr());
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
  if (!sinksAll && arms.contains(&arm))
    presume(arm, /*isAlways=*/false);
  for (Test part : arms.lookup(&arm).affineParts)
    wrap(llvm::to_vector(llvm::make_pointer_range(arm.without_terminator())),
         part)
        ->setAttr(enteredAttrName, builder.getUnitAttr());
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
  survey(nest.getBody(), 0);
  nest.hasGuardedLoops = !arms.empty();
  if (arms.empty())
    return;
  for (auto &[arm, guarded] : arms)
    if (guarded.isAlways)
      dropTest(*arm);
  sink(nest.getBody(), nullptr);
  nest.evaluator.forget();
}

void raising::openGuardedLoops(Nest &nest, bool sinksAll) {
  Opener(nest, sinksAll).run();
}

LogicalResult raising::checkGuardedLoops(Nest &nest, Domains &domains) {
  nest.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!nest.refusal && op->hasAttr(enteredAttrName) &&
        !domains.isModelled(op))
      (void)nest.refuse(op->getLoc(), "whether a loop runs depends on data");
  });
  return failure(nest.refusal.has_value());
}
