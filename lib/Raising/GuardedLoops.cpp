// Finds the loops behind tests on data that are worth bringing out.

#include "GuardedLoops.h"

#include "Memory.h"
#include "Opcode.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

namespace {
class Surveyor {
public:
  Surveyor(Nest &nest, bool sinksAll) : nest(nest) {
    found.sinksAll = sinksAll;
  }

  GuardedLoops run() {
    survey(nest.getBody(), 0);
    return std::move(found);
  }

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

  Nest &nest;
  GuardedLoops found;
};
} // namespace

static bool storesInLoop(Block &arm) {
  auto visit = [&](LLVM::StoreOp store) {
    return encloses(&arm, store->getParentOfType<scf::WhileOp>()->getBlock())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return arm.walk(visit).wasInterrupted();
}

bool Surveyor::isPredictableLoad(LLVM::LoadOp load) {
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

bool Surveyor::isPredictable(Value value, unsigned depth) {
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

void Surveyor::findAffineParts(Test test, SmallVectorImpl<Test> &parts) {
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

bool Surveyor::survey(scf::IfOp branch, unsigned depth) {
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
    found.arms[branch.elseBlock()].isAlways = true;
    return true;
  }
  bool isOnData = !isAffine(test);
  // A failed presumption must cost nothing that could be had without it: by
  // raising a deeper arm alone, or from deeper loops beside it.
  if (isOnData && !found.sinksAll &&
      (withLoops.size() != 1 || getLoopDepth(*withLoops.front()) != 1 ||
       depth + 1 < getLoopDepth(nest.getBody()) ||
       !isPredictable(branch.getCondition())))
    return false;
  llvm::erase_if(withLoops, [&](Block *arm) { return !survey(*arm, depth); });
  if (!isOnData)
    return !withLoops.empty();

  for (Block *arm : withLoops) {
    GuardedArm &guarded = found.arms[arm];
    findAffineParts({branch.getCondition(), arm == branch.thenBlock()},
                    guarded.affineParts);
    guarded.isAlways = !found.sinksAll && storesInLoop(*arm);
    if (!guarded.isAlways)
      found.sinking.insert(branch);
  }
  return !withLoops.empty();
}

bool Surveyor::survey(Block &block, unsigned depth) {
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
    found.skeleton.insert(&op);
    hasLoops = true;
  }
  return hasLoops;
}

GuardedLoops raising::findGuardedLoops(Nest &nest, bool sinksAll) {
  return Surveyor(nest, sinksAll).run();
}
