// Specialization to sizes that are not tiny.
//
// Compilers guard each loop against being empty, and unswitch on those guards.
// Taking them to hold gives convex domains and plain accumulators.

#include "Nest.h"
#include "mlir/IR/PatternMatch.h"

#include <set>

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// A guard that asks for more than this is a choice between algorithms.
static constexpr int64_t maxGuardedSize = 3;
/// A count that cannot exceed this is no size.
static constexpr double maxRemainder = 16;

namespace {
class Specializer {
public:
  explicit Specializer(Nest &nest) : nest(nest), symbols(nest.symbols) {}

  void run();

private:
  /// Takes sizes to be above the small constants that `value` clamps them to.
  void presumeUnclamped(const Polynomial &value, Location loc);
  void addSizes(const Polynomial &tripCount);
  /// For a comparison of a size, its outcome and the fact `x >= 0` behind it.
  std::optional<std::pair<bool, Polynomial>> presume(Symbol comparison);
  /// Whether it chooses the version of a loop for a contiguous array.
  bool testsContiguity(Symbol comparison);
  /// The outcome of `condition`, with what that takes as new guards.
  std::optional<bool> decide(Value condition, Location loc);

  Nest &nest;
  Symbols &symbols;
  /// The invariants that trip counts grow with, without common factors.
  std::set<Polynomial> sizes;
  /// The parameters that they grow with, alone or in a sum.
  std::set<Symbol> plainSizes;
};
} // namespace

void Specializer::addSizes(const Polynomial &tripCount) {
  Polynomial size = symbols.getInvariantPart(tripCount).withoutConstant();
  // What is left over by unrolling or tiling may well be nothing.
  bool isRemainder = symbols.getRange(size).getMagnitude() <= maxRemainder ||
                     (size.getTerms().size() > 1 &&
                      llvm::any_of(size.getSymbols(), [&](Symbol symbol) {
                        return symbols[symbol].kind == SymbolKind::Floor &&
                               !symbols.hasPointer(symbol);
                      }));
  if (size.isValid() && !isRemainder)
    sizes.insert(size.divideFactors(size.getContent()));
  for (Symbol symbol : tripCount.getSymbols()) {
    int64_t factor = tripCount.getFactor({symbol});
    if (factor > 0 && !symbols[symbol].isFunction() &&
        symbols.isInvariant(symbol))
      plainSizes.insert(symbol);
    // In `n - bytes / 4`, unlike in a quotient that is rounded up, what is
    // subtracted is no size's negative.
    bool isSubtracted = factor < 0 && symbols[symbol].kind != SymbolKind::Max &&
                        size.getTerms().size() > 1;
    if (factor != 0 && !isSubtracted && !isIndicator(symbol) &&
        symbols[symbol].isFunction())
      for (const Polynomial &operand : symbols[symbol].operands)
        addSizes(factor > 0 ? operand : -operand);
  }
}

std::optional<std::pair<bool, Polynomial>>
Specializer::presume(Symbol comparison) {
  const Polynomial &tested = symbols[comparison].operands.front();
  bool isEquality = symbols[comparison].kind == SymbolKind::IsZero;
  for (bool rises : {true, false}) {
    Polynomial fact = rises ? tested - isEquality : -tested - 1;
    if (sizes.count(fact.withoutConstant()) &&
        -fact.getConstantTerm() <= maxGuardedSize)
      return {{rises && !isEquality, fact}};
  }
  return std::nullopt;
}

bool Specializer::testsContiguity(Symbol comparison) {
  const Polynomial &tested = symbols[comparison].operands.front();
  std::optional<Symbol> stride = tested.withoutConstant().asSymbol();
  return symbols[comparison].kind == SymbolKind::IsZero && stride &&
         findContiguousStride(nest, *stride) == -tested.getConstantTerm();
}

std::optional<bool> Specializer::decide(Value condition, Location loc) {
  Formula test = nest.evaluator.get(condition);
  Polynomial outcome = test.value;
  SmallVector<Polynomial, 2> facts;
  for (Symbol comparison : test.value.getSymbols()) {
    if (!isIndicator(comparison))
      continue;
    if (testsContiguity(comparison)) {
      outcome = outcome.replace(comparison, 1);
      test.addObligation(
          {symbols[comparison].operands.front(), 0, 0, &nest.getBody(), loc});
    } else if (auto presumed = presume(comparison)) {
      outcome = outcome.replace(comparison, presumed->first);
      facts.push_back(presumed->second);
    }
  }
  if (!outcome.asConstant() ||
      !llvm::all_of(test.obligations, [&](const Obligation &obligation) {
        return symbols.isInvariant(obligation.value);
      }))
    return std::nullopt;
  for (const Polynomial &fact : facts)
    nest.guards.push_back({fact, 0, INT64_MAX, nullptr, loc});
  nest.guards.append(test.obligations);
  return outcome == 1;
}

void Specializer::presumeUnclamped(const Polynomial &value, Location loc) {
  for (Symbol symbol : value.getSymbols()) {
    if (symbols[symbol].kind != SymbolKind::Max)
      continue;
    auto sides = symbols[symbol].operands;
    for (const Polynomial &side : sides)
      presumeUnclamped(side, loc);
    for (const Polynomial &fact : {sides[0] - sides[1], sides[1] - sides[0]})
      if (std::optional<Symbol> size = fact.withoutConstant().asSymbol();
          size && plainSizes.count(*size) &&
          -fact.getConstantTerm() <= maxGuardedSize + 1 &&
          symbols.isNonNegative(fact) != 1) {
        nest.guards.push_back({fact, 0, INT64_MAX, nullptr, loc});
        symbols.presumeNonNegative(fact);
      }
  }
}

void Specializer::run() {
  // Once one clamp is gone, the next may show.
  for (size_t known = -1; !nest.isCautious && known != nest.guards.size();) {
    known = nest.guards.size();
    sizes.clear();
    nest.getBody().walk([&](scf::WhileOp op) {
      if (std::optional<Formula> last = nest.evaluator.getTripCount(op).last) {
        addSizes(last->value);
        presumeUnclamped(last->value, op.getLoc());
      }
    });
    if (known != nest.guards.size())
      nest.evaluator.forget();
  }

  SmallVector<std::pair<scf::IfOp, Region *>> decided;
  auto visit = [&](this auto &visit, Region &region) -> void {
    for (Operation &op : region.getOps()) {
      auto branch = dyn_cast<scf::IfOp>(op);
      unsigned first = nest.guards.size();
      std::optional<bool> holds =
          branch ? decide(branch.getCondition(), op.getLoc()) : std::nullopt;
      if (!holds) {
        for (Region &inner : op.getRegions())
          visit(inner);
        continue;
      }
      Region &taken = op.getRegion(!*holds);
      taken.walk([&](Operation *inner) {
        llvm::append_range(nest.guardsAround[inner],
                           llvm::seq<unsigned>(first, nest.guards.size()));
      });
      decided.emplace_back(branch, &taken);
      visit(taken);
    }
  };
  visit(nest.region.getFallback());

  IRRewriter rewriter(nest.region.getContext());
  for (auto [branch, taken] : decided) {
    if (!taken->empty()) {
      Operation *yield = taken->front().getTerminator();
      // Inlining frees the block.
      for (Obligation &guard : nest.guards)
        if (guard.block == &taken->front())
          guard.block = branch->getBlock();
      rewriter.inlineBlockBefore(&taken->front(), branch);
      branch.replaceAllUsesWith(yield->getOperands());
      yield->erase();
    }
    nest.discard(branch);
  }
  for (const Obligation &guard : nest.guards)
    if (!guard.block)
      symbols.presumeNonNegative(guard.value);
  nest.evaluator.forget();
}

void raising::specialize(Nest &nest) { Specializer(nest).run(); }
