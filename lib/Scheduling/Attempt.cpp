#include "Attempt.h"

#include "Forms.h"
#include "ScopDialect/Support/Metering.h"

using namespace mlir;
using namespace mlir::scop;

/// The forms have a budget of their own, and each may spend this part of it.
static constexpr uint64_t budgetShares = 4;

namespace {
struct Form {
  StringRef technique;
  LogicalResult (*rewrite)(Draft &);
  /// How much faster than the best so far it must seem.
  double minGain = minSpeedUp;
  /// Whether the cost model understands it better than what it comes from. It
  /// then takes the place of that, whatever it gains.
  bool restates = false;
  /// Whether it is tried even if the best plan so far uses all the loops.
  bool isAlwaysTried = false;
  /// Whether later forms start from it even if it gained nothing itself.
  bool prepares = false;
  /// Whether it is all that a sequence of nests is modelled for.
  bool joinsNests = false;
  /// What its plan must do for the form to be of use.
  StringRef needs = "";
  /// Other trip counts to plan for, if nothing is gained at the usual ones.
  double guess = 0;
  /// Whether it applies only to loops that LLVM would leave scalar.
  bool findsScalarCode = false;
  /// See `Setting`. No other form follows such a one.
  bool isSettled = false;
};
} // namespace

static constexpr Form forms[] = {
    {.technique = "fused",
     .rewrite = fuseNests,
     .minGain = 1.1,
     .isAlwaysTried = true,
     .prepares = true,
     .joinsNests = true},
    // The estimates leave out the page faults that it spares.
    {.technique = "contracted",
     .rewrite = contractTemporaries,
     .minGain = 0.9,
     .isAlwaysTried = true},
    {.technique = "unblocked",
     .rewrite = removeStrips,
     .restates = true,
     .isAlwaysTried = true},
    {.technique = "realigned",
     .rewrite = alignSections,
     .restates = true,
     .isAlwaysTried = true},
    {.technique = "realigned",
     .rewrite = alignOutputs,
     .minGain = 1.2,
     .isAlwaysTried = true,
     .prepares = true},
    {.technique = "realigned",
     .rewrite = alignWindows,
     .restates = true,
     .isAlwaysTried = true},
    {.technique = "separated",
     .rewrite = separateInterior,
     .restates = true,
     .isAlwaysTried = true,
     .findsScalarCode = true},
    {.technique = "paired",
     .rewrite = pairProducts,
     .minGain = 1.15,
     .isAlwaysTried = true},
    {.technique = "flattened",
     .rewrite = flattenBranches,
     .isAlwaysTried = true,
     .prepares = true},
    {.technique = "detached", .rewrite = detachTrackers, .prepares = true},
    {.technique = "reassociated", .rewrite = splitReductions, .prepares = true},
    {.technique = "tabulated",
     .rewrite = tabulateRows,
     .minGain = 0.8,
     .needs = "transposed"},
    {.technique = "deferred",
     .rewrite = deferUpdates,
     .isAlwaysTried = true,
     .isSettled = true},
    {.technique = "panelled", .rewrite = makePanels},
    {.technique = "interleaved", .rewrite = interleaveRows},
    // Expansion costs memory, and its estimates count too few misses.
    {.technique = "expanded", .rewrite = expandInStrips, .minGain = 1.5},
    {.technique = "expanded",
     .rewrite = transposeExpanded,
     .minGain = 1.01,
     .isAlwaysTried = true},
    {.technique = "",
     .rewrite = sweepsLine,
     .restates = true,
     .isAlwaysTried = true,
     .needs = "time-tiled",
     .guess = 1 << 21}};

void Attempt::plan() {
  best = planBest(*problem);
  pace = {getPace(best.cycles),
          getPace(estimateCycles(best.plans, 0, setting.target).inCache)};
}

bool Attempt::isWorthwhile() const {
  double speedUp = getSpeedUp(), inCache = getSpeedUpInCache();
  // Estimates are roughest where the loops mostly wait for memory: between two
  // vector loops, or where a plan only saves misses.
  if (rivalsVectors || inCache < minSpeedUp)
    return speedUp >= 1.7;
  // Far less arithmetic pays for arrays in the cache, and does no harm beyond.
  return speedUp >= (inCache >= 2.5 ? 1.15 : 1.5);
}

bool Attempt::leavesRoom() const {
  const Item &heaviest = problem->getHeaviest();
  Dims marked = 0;
  forEachLeaf(best.plans, [&](const Plan &leaf, ArrayRef<LoopMarks> marks) {
    for (auto [step, mark] : llvm::zip(leaf.item->steps, marks))
      if (leaf.item->work->statement == heaviest.work->statement &&
          mark.lanes * mark.copies > 1)
        marked |= dimBit(step.loop.dim);
  });
  return llvm::popcount(marked) < std::min<int>(heaviest.loops.size() - 1, 2) ||
         !best.does("vectorized") ||
         (best.does("skewed") && !best.does("transposed"));
}

Attempt &scop::tryForms(Attempt &plain, std::list<Twin> &twins, Code original,
                        bool canDecline, uint64_t budget) {
  Attempt *best = &plain, *base = &plain;
  bool isSequence = holdsSequence(plain.setting.model.getRegion());
  uint64_t left = budget;
  for (const Form &form : forms) {
    const Item &heaviest = base->problem->getHeaviest();
    if (heaviest.loops.size() < 2 || base->setting.isSettled ||
        (!form.isAlwaysTried && !best->leavesRoom()) ||
        (form.guess != 0 && best->isWorthwhile()))
      continue;
    uint64_t share = std::min(left, llvm::divideCeil(budget, budgetShares));
    Twin &twin = twins.emplace_back(base->setting.model.getRegion(), share);
    Draft draft{twin.model, plain.setting.target,
                cast<StmtOp>(twin.mapping.lookup(
                    StmtOp(heaviest.work->statement).getOperation())),
                canDecline, base->rivalsVectors};
    bool applies = succeeded(form.rewrite(draft)) &&
                   twin.attempt
                       .emplace(Setting{twin.model, plain.setting.target,
                                        plain.setting.useThreads, form.guess,
                                        form.isSettled, base->setting.windows})
                       .isValid();
    if (applies)
      twin.attempt->plan();
    left = deduct(left, twin.model.getIsl(), share);
    if (!applies) {
      twins.pop_back();
      if (form.joinsNests && isSequence)
        break;
      continue;
    }
    Attempt &attempt = *twin.attempt;
    attempt.history = base->history;
    attempt.rivalsVectors = base->rivalsVectors;
    if (!form.technique.empty())
      attempt.history.push_back(form.technique);
    if (!attempt.isValid() ||
        (!form.needs.empty() && !attempt.best.does(form.needs)))
      continue;
    attempt.originalPace = base->originalPace * draft.termsPerInstance;
    // Only what restates the winner stands for the source.
    bool isSource =
        form.restates && (base == best || isSequence || form.guess != 0);
    if (isSource)
      attempt.originalPace = attempt.getOriginalPace(
          form.findsScalarCode ? Code::ScalarOriginal : original);
    if (isSource ||
        attempt.getSpeedUp() >
            std::max(best->getSpeedUp(), 1.0) * form.minGain ||
        (form.joinsNests && isSequence && !canDecline))
      best = base = &attempt;
    else if (form.prepares || form.restates)
      base = &attempt;
  }
  return *best;
}
