// Turns the checks that would end the program or throw, such as those of
// `assert` and `at()`, into obligations. If one might fail, the original runs.

#include "Nest.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// How `value` changes along the innermost loop around `op` that changes it.
static int64_t getTrend(Nest &nest, const Polynomial &value, Operation *op) {
  while (auto loop = op->getParentOfType<scf::WhileOp>()) {
    if (!nest.region->isAncestor(loop))
      break;
    Symbol counter =
        nest.symbols.getLoopSymbol(SymbolKind::Counter, loop.getBeforeBody());
    if (int64_t factor = value.getFactor({counter}))
      return (factor > 0 ? 1 : -1) *
             nest.evaluator.getCount(loop).getFactor({counter});
    op = loop;
  }
  return 0;
}

/// Enough for `condition` to be 1: a bound for each comparison that it needs,
/// which need not be affine, and then whatever is left.
static SmallVector<Obligation, 0> getBounds(Nest &nest, Polynomial condition,
                                            Operation *op) {
  SmallVector<Obligation, 0> bounds;
  auto require = [&](const Polynomial &value, int64_t max = INT64_MAX) {
    bounds.push_back({value, 0, max, op->getBlock(), op->getLoc(),
                      /*isNeededThroughout=*/true});
  };
  for (Symbol comparison : condition.getSymbols()) {
    std::optional<bool> needed = condition.getNeededValue(comparison);
    if (!needed)
      continue;
    bool mustHold = *needed;
    const Polynomial &tested = nest.symbols[comparison].operands.front();
    if (nest.symbols[comparison].kind == SymbolKind::IsNonNegative)
      require(mustHold ? tested : -tested - 1);
    else if (mustHold)
      require(tested, 0);
    // LLVM writes `i < size` as `i != size` where `i` counts up to it.
    else if (int64_t trend = getTrend(nest, tested, op))
      require(tested * -trend - 1);
    else
      continue;
    condition = condition.replace(comparison, mustHold);
  }
  if (condition != 1)
    require(condition - 1, 0);
  return bounds;
}

LogicalResult raising::collectAssertions(Nest &nest) {
  nest.getBody().walk([&](cf::AssertOp op) {
    if (bool isAlways = op.getMsg() == Presumption::always;
        isAlways || op.getMsg() == Presumption::mostly)
      return nest.presumptions.push_back({op, isAlways});
    Formula condition = nest.evaluator.get(op.getArg());
    if (nest.symbols.isUnknown(condition.value))
      return (void)nest.refuse(op.getLoc(),
                               "a check on data may throw or end the program",
                               "check the data before or after the nest");
    for (const Obligation &bound : getBounds(nest, condition.value, op))
      condition.addObligation(bound);
    for (Obligation &obligation : condition.obligations) {
      if (encloses(obligation.block, op->getBlock()) &&
          !obligation.isNeededThroughout)
        obligation.block = op->getBlock();
      obligation.isNeededThroughout = true;
      nest.assertions.emplace_back(op, obligation);
    }
  });
  return failure(nest.refusal.has_value());
}
