// The pass: plans a region, and keeps it only where the plan should pay.

#include "Forms.h"
#include "Pieces.h"
#include "Problem.h"
#include "ScopDialect/Scheduling/Passes.h"

#include "Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include <list>

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPSCHEDULE
#include "ScopDialect/Scheduling/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

/// Estimates are rough, so a smaller gain could well be a loss.
static constexpr double minSpeedUp = 1.3;
/// They are roughest between two vector loops, which mostly wait for memory.
static constexpr double minSpeedUpOverVectors = 1.7;

namespace {
struct Form {
  StringRef technique;
  LogicalResult (*rewrite)(Draft &);
  /// How much faster than the best so far it must seem. Zero for a form that
  /// the cost model understands better than the source, which it then stands
  /// for.
  double minGain = minSpeedUp;
  /// Whether it is tried even if the best plan so far uses all the loops.
  bool isAlwaysTried = false;
  /// Whether later forms start from it even if it gained nothing itself.
  bool prepares = false;
  /// What its plan must do for the form to be of use.
  StringRef needs = "";
  /// How many instances of the source one of its own stands for.
  unsigned termsPerInstance = 1;
};
} // namespace

static constexpr Form forms[] = {
    {.technique = "unblocked",
     .rewrite = removeStrips,
     .minGain = 0,
     .isAlwaysTried = true},
    {.technique = "realigned",
     .rewrite = alignOutputs,
     .minGain = 1.2,
     .isAlwaysTried = true},
    {.technique = "realigned",
     .rewrite = alignWindows,
     .minGain = 0,
     .isAlwaysTried = true},
    {.technique = "paired",
     .rewrite = pairProducts,
     .minGain = 1.15,
     .isAlwaysTried = true,
     .termsPerInstance = 2},
    {.technique = "flattened", .rewrite = flattenBranches, .prepares = true},
    {.technique = "reassociated", .rewrite = splitReductions, .prepares = true},
    {.technique = "tabulated",
     .rewrite = tabulateRows,
     .minGain = 0.8,
     .needs = "transposed"},
    // Expansion costs memory, and its estimates count too few misses.
    {.technique = "expanded", .rewrite = expandInStrips, .minGain = 1.5},
    {.technique = "expanded",
     .rewrite = transposeExpanded,
     .minGain = 1.01,
     .isAlwaysTried = true}};

/// The instances of the heaviest statement, with those of equally deep ones
/// that take its place for other values of the parameters.
static isl::set getWork(Model &model, const Problem &problem) {
  auto getDomain = [&](const Item &item) {
    return withName(model.parse(StmtOp(item.work->statement).getDomain()), "");
  };
  isl::set work = getDomain(problem.getHeaviest());
  for (const Item &item : problem.items)
    if (isl::set other = getDomain(item);
        getRank(other) == getRank(work) &&
        other.params().is_disjoint(work.params()).is_true())
      work = work.unite(other).coalesce();
  // Dimensions that count strips come last, and add no instances.
  unsigned rank = getRank(work);
  while (rank > 1 &&
         sliceRange(getIdentity(work), 0, rank - 1).is_injective().is_true())
    --rank;
  return work.project_out(isl::dim::set, rank, getRank(work) - rank)
      .remove_divs();
}

/// Whether the deepest loops include one that walks memory within a statement,
/// which no plan can reorder or price.
static bool hidesItsWork(const Problem &problem) {
  return llvm::any_of(problem.items, [&](const Item &item) {
    return item.loops.size() + 1 >= problem.getHeaviest().loops.size() &&
           llvm::any_of(item.work->walks, [&](const Walk &walk) {
             auto loop = walk.access->getParentOfType<LoopLikeOpInterface>();
             return loop && item.work->statement->isAncestor(loop);
           });
  });
}

/// Whether the original loops read their bounds or bases from memory that they
/// might also write, which keeps LLVM from vectorizing them.
static bool reloadsInvariants(RegionOp region) {
  return llvm::any_of(region.getBody().getOps<ArrayOp>(), [](ArrayOp array) {
    auto users = array.getHandle().getUsers();
    return !users.empty() &&
           llvm::all_of(users, llvm::IsaPred<RequireDisjointOp>);
  });
}

namespace {
/// The best plan for one form of a region.
struct Attempt {
  Attempt(Model &model, const Target &target, bool useThreads)
      : setting{model, target, useThreads}, problem(Problem::get(setting)) {}

  bool isValid() const {
    return succeeded(problem) && !setting.model.hasFailed();
  }
  /// Prices the loops as they now are, as the original code.
  double getOriginalPace(Code code) const {
    return getPace(
        estimateCycles(nestAsWritten(problem->items), 0, setting.target, code));
  }
  double getSpeedUp() const { return originalPace / getPace(best.cycles); }
  /// Cycles for each instance of the heaviest statement, which forms share.
  double getPace(double cycles) const {
    return cycles / problem->getHeaviest().getCount();
  }

  /// Whether the heaviest statement has loops that the plan makes no use of.
  bool leavesRoom() const;

  Setting setting;
  FailureOr<Problem> problem;
  Sequence best;
  double originalPace = 0;
  /// The forms that led to it.
  Sequence history;
};

/// A copy of a region, which lies beside it for as long as it is needed.
struct Twin {
  Twin(RegionOp original, uint64_t budget)
      : region(cast<RegionOp>(OpBuilder(original).clone(*original, mapping))),
        model(*region, budget) {}

  IRMapping mapping;
  OwningOpRef<RegionOp> region;
  Model model;
  std::optional<Attempt> attempt;
};

struct Schedule : scop::impl::ScopScheduleBase<Schedule> {
  using Base::Base;

  Target chooseTarget(RegionOp region) const;
  Attempt &tryForms(Attempt &plain, std::list<Twin> &twins, Code original,
                    bool mayAskForSizes) const;
  bool schedule(Model &model) const;
  void runOnOperation() override;
};
} // namespace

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

Target Schedule::chooseTarget(RegionOp region) const {
  Target target = getTarget(region);
  auto override = [](auto &field, unsigned option) {
    if (option != 0)
      field = option;
  };
  override(target.vectorBits, vectorBits);
  override(target.vectorRegisters, vectorRegisters);
  override(target.l1Bytes, l1Bytes);
  override(target.l2Bytes, l2Bytes);
  return target;
}

/// Returns the fastest of `plain` and its forms, which `twins` then own.
Attempt &Schedule::tryForms(Attempt &plain, std::list<Twin> &twins,
                            Code original, bool mayAskForSizes) const {
  Attempt *best = &plain, *base = &plain;
  for (const Form &form : forms) {
    const Item &heaviest = base->problem->getHeaviest();
    if (heaviest.loops.size() < 2 ||
        (!form.isAlwaysTried && !best->leavesRoom()))
      continue;
    Twin &twin = twins.emplace_back(base->setting.model.getRegion(), budget);
    Draft draft{twin.model, plain.setting.target,
                cast<StmtOp>(twin.mapping.lookup(
                    StmtOp(heaviest.work->statement).getOperation())),
                mayAskForSizes};
    if (failed(form.rewrite(draft)) ||
        !twin.attempt.emplace(twin.model, plain.setting.target, parallel)
             .isValid()) {
      twins.pop_back();
      continue;
    }
    Attempt &attempt = *twin.attempt;
    attempt.best = planBest(*attempt.problem);
    attempt.history.inherit(base->history);
    attempt.history.note(form.technique);
    if (!attempt.isValid() ||
        (!form.needs.empty() && !attempt.best.does(form.needs)))
      continue;
    attempt.originalPace = base->originalPace * form.termsPerInstance;
    if (form.minGain == 0)
      attempt.originalPace = attempt.getOriginalPace(original);
    if (attempt.getSpeedUp() > std::max(best->getSpeedUp(), 1.0) * form.minGain)
      best = base = &attempt;
    else if (form.prepares)
      base = &attempt;
  }
  return *best;
}

/// Returns whether the region is worth keeping.
bool Schedule::schedule(Model &model) const {
  RegionOp region = model.getRegion();
  auto decline = [&](const char *why) {
    if (!model.hasFailed())
      remark::missed(
          region.getLoc(),
          remark::RemarkOpts::name("NotProfitable").category("scop-schedule"))
          << remark::reason("{0}", why);
    return bool(force);
  };
  bool hadPieces = separatePieces(model);
  Target target = chooseTarget(region);
  Attempt plain(model, target, parallel);
  if (!plain.isValid())
    return decline(
        "the nest has no statements, or counters that are not affine");
  bool canDecline = !force && !region.getFallback().empty();
  const char *tooSmall = "the nest is too small to gain from a rewrite";
  if (canDecline && plain.problem->getHeaviest().getCount() < minInstances)
    return decline(tooSmall);
  if (canDecline && hidesItsWork(*plain.problem))
    return decline("an inner loop runs or ends depending on data");

  plain.best = planBest(*plain.problem);
  Code original = hadPieces || reloadsInvariants(region) ? Code::ScalarOriginal
                                                         : Code::Original;
  plain.originalPace = plain.getOriginalPace(original);
  std::list<Twin> twins;
  Attempt &chosen = tryForms(plain, twins, original, canDecline);
  const Item &heaviest = chosen.problem->getHeaviest();
  double speedUp = chosen.getSpeedUp();
  bool wasVectorized = plain.originalPace * minSpeedUp <
                       plain.getOriginalPace(Code::ScalarOriginal);
  if (canDecline &&
      speedUp < (wasVectorized ? minSpeedUpOverVectors : minSpeedUp))
    return decline("no legal order is expected to beat the loops as written");
  if (canDecline &&
      *llvm::max_element(heaviest.extents) < chosen.best.minExtent)
    return decline(tooSmall);

  Model &winner = chosen.setting.model;
  if (canDecline)
    addThresholds(winner, getWork(winner, *chosen.problem), heaviest,
                  chosen.best, speedUp);
  applyPlans(winner, chosen.best.plans, target);
  if (winner.hasFailed())
    return &winner != &model &&
           decline("isl failed or spent its budget on the new loops");
  if (&winner != &model) {
    region.getModel().takeBody(winner.getRegion().getModel());
    region.setScheduleAttr(winner.getRegion().getSchedule());
  }
  chosen.best.inherit(chosen.history);
  if (chosen.best.techniques.empty())
    chosen.best.note("rescheduled");
  remark::passed(
      region.getLoc(),
      remark::RemarkOpts::name("Optimized").category("scop-schedule"))
      << remark::add("loop nest {0}; expected speed-up {1:F1}x",
                     llvm::join(chosen.best.techniques, ", "), speedUp);
  return true;
}

void Schedule::runOnOperation() {
  if (vectorBits != 0 && (vectorBits < 64 || vectorBits > 512 ||
                          !llvm::isPowerOf2_32(vectorBits))) {
    getOperation().emitError("vector-bits must be 64, 128, 256 or 512");
    return signalPassFailure();
  }
  SmallVector<RegionOp> useless;
  transformRegions(getOperation(), "scop-schedule", budget, [&](Model &model) {
    if (!schedule(model) || model.hasFailed())
      useless.push_back(model.getRegion());
  });
  for (RegionOp region : useless)
    if (!region.getFallback().empty())
      region.restoreOriginal();
}
