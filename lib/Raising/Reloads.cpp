// Loads that are invariant in effect, though not on the face of it.

#include "Evaluator.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// LLVM carries a size or a base pointer that a store might change from one
/// load of it to the next.
std::optional<Formula> Evaluator::findReloaded(BlockArgument argument) {
  if (!beingTraced.insert(argument).second)
    return std::nullopt;
  llvm::scope_exit done([&] { beingTraced.erase(argument); });
  SetVector<Value> web;
  web.insert(argument);
  SmallVector<Value> before, inside;
  bool isNonZero = false;
  for (size_t i = 0; i < web.size(); ++i) {
    Value value = web[i];
    if (value.getDefiningOp<LLVM::LoadOp>() ||
        (!isInside(value) && isa<BlockArgument>(value)))
      (isInside(value) ? inside : before).push_back(value);
    else if (isInside(value) && !getAlternatives(value).empty())
      web.insert_range(getAlternatives(value));
    else if (standsForNonZero(value, argument))
      isNonZero = true;
    else if (!isUndefined(value))
      return std::nullopt;
  }
  auto loads = llvm::map_to_vector(
      inside, [&](Value value) { return getHoisted(value.getDefiningOp()); });
  if (loads.empty() || !loads.front() || !llvm::all_equal(loads))
    return std::nullopt;

  // Only a value from before the nest is sure to be at hand for its guards.
  Formula first = evaluate(before.empty() ? inside.front() : before.front());
  if (!before.empty())
    firstLoads.try_emplace(*loads.front(), *first.value.asSymbol());
  for (Value value : llvm::concat<Value>(inside, before)) {
    first.inherit(evaluate(value));
    require(first, evaluate(value).value - first.value, 0, 0,
            argument.getOwner()->getParentOp());
  }
  if (isNonZero)
    require(first, first.value, 1, INT64_MAX,
            argument.getOwner()->getParentOp());
  return first;
}

/// One array should have one base and one stride, also if LLVM has hoisted only
/// some of their loads.
void Evaluator::findEarlierLoads() {
  nest.walk([&](Operation *op) {
    for (Value operand : op->getOperands()) {
      if (isInside(operand) || !getWidth(operand.getType()))
        continue;
      for (Symbol leaf : symbols.getLeaves(evaluate(operand).value)) {
        auto load = symbols[leaf].kind == SymbolKind::Parameter
                        ? symbols[leaf].getValue().getDefiningOp<LLVM::LoadOp>()
                        : nullptr;
        if (load && getWidth(load.getAddr().getType()))
          firstLoads.try_emplace(
              symbols.getLoad(evaluate(load.getAddr()).value, load.getType()),
              leaf);
      }
    }
  });
}

void Evaluator::findReloads() {
  // Once for sizes and pointers, and once for what those pointers lead to.
  for (unsigned round = 0; round < 2; ++round) {
    nest.walk([&](scf::WhileOp op) {
      for (BlockArgument argument : op.getBeforeArguments())
        if (getWidth(argument.getType()))
          evaluate(argument);
    });
    forget();
  }
  findEarlierLoads();
  forget();
}

std::optional<Symbol> Evaluator::getFirstLoad(Symbol load) const {
  auto first = firstLoads.find(load);
  return first == firstLoads.end() ? std::nullopt
                                   : std::optional(first->second);
}

Value Evaluator::findRowStart(Value end) {
  auto load = end.getDefiningOp<LLVM::LoadOp>();
  auto member = load ? load.getAddr().getDefiningOp<LLVM::GEPOp>() : nullptr;
  auto isUsedBy = [&](auto matches) {
    return reaches(
        end, [&](OpOperand &use) { return matches(use.getOwner()); },
        llvm::IsaPred<LLVM::GEPOp>);
  };
  if (isCautious || !member || !isa<LLVM::LLVMPointerType>(end.getType()) ||
      evaluate(member).value - evaluate(member.getBase()).value != 8 ||
      !isUsedBy(llvm::IsaPred<LLVM::ICmpOp, LLVM::PtrToIntOp>) ||
      isUsedBy(llvm::IsaPred<LLVM::LoadOp, LLVM::StoreOp>))
    return nullptr;
  for (Block *block = load->getBlock(); nest.isAncestor(block->getParent());
       block = block->getParentOp()->getBlock())
    for (LLVM::LoadOp start : block->getOps<LLVM::LoadOp>())
      if (start.getAddr() == member.getBase() &&
          start.getType() == end.getType())
        return start;
  return nullptr;
}
