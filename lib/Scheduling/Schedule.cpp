// The pass: plans a region, and keeps it only where the plan should pay.

#include "Pieces.h"
#include "Problem.h"
#include "ScopDialect/Scheduling/Passes.h"
#include "Strips.h"
#include "Thresholds.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/ScopeExit.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPSCHEDULE
#include "ScopDialect/Scheduling/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

/// Estimates are rough, so a smaller gain could well be a loss.
static constexpr double minSpeedUp = 1.3;
/// Expansion costs memory, and its estimates count too few misses.
static constexpr double minExpansionGain = 1.5;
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
  return work;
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
  /// `llvmVectorizes` says whether LLVM might vectorize the original loops.
  Attempt(Model &model, const Target &target, bool useThreads,
          bool llvmVectorizes);

  /// Whether the heaviest statement has loops that the plan makes no use of.
  bool leavesRoom() const;

  Setting setting;
  FailureOr<Problem> problem;
  Sequence best;
  double speedUp = 0;
};

struct Schedule : scop::impl::ScopScheduleBase<Schedule> {
  using Base::Base;

  Target chooseTarget(RegionOp region) const;
  bool schedule(Model &model) const;
  bool scheduleExpanded(Model &model, const Attempt &plain) const;
  void apply(Attempt &attempt, const isl::set &work) const;
  void runOnOperation() override;
};
} // namespace

Attempt::Attempt(Model &model, const Target &target, bool useThreads,
                 bool llvmVectorizes)
    : setting{model, target, useThreads}, problem(Problem::get(setting)) {
  if (failed(problem))
    return;
  best = planBest(*problem);
  speedUp =
      estimateCycles(nestAsWritten(problem->items), 0, target,
                     llvmVectorizes && !reloadsInvariants(model.getRegion())
                         ? Code::Original
                         : Code::ScalarOriginal) /
      best.cycles;
}

bool Attempt::leavesRoom() const {
  const Item &heaviest = problem->getHeaviest();
  int marked = llvm::popcount(getMarkedDims(best.plans, heaviest.work, true));
  return marked < std::min<int>(heaviest.loops.size() - 1, 2);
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

/// `work` is in the source's dimensions.
void Schedule::apply(Attempt &attempt, const isl::set &work) const {
  Model &model = attempt.setting.model;
  RegionOp region = model.getRegion();
  if (!force && !region.getFallback().empty())
    addThresholds(model, work, attempt.problem->getHeaviest(), attempt.best,
                  attempt.speedUp);
  applyPlans(model, attempt.best.plans, attempt.setting.target);
  if (attempt.best.techniques.empty())
    attempt.best.note("rescheduled");
  if (!model.hasFailed())
    remark::passed(
        region.getLoc(),
        remark::RemarkOpts::name("Optimized").category("scop-schedule"))
        << remark::add("loop nest {0}; expected speed-up {1:F1}x",
                       llvm::join(attempt.best.techniques, ", "),
                       attempt.speedUp);
}

/// Tries a copy of the region with its scratch storage expanded, and takes that
/// if it is much faster. Returns whether it did.
bool Schedule::scheduleExpanded(Model &model, const Attempt &plain) const {
  RegionOp region = model.getRegion();
  StmtOp heaviest = plain.problem->getHeaviest().work->statement;
  IRMapping mapping;
  auto twin = cast<RegionOp>(OpBuilder(region).clone(*region, mapping));
  llvm::scope_exit cleanUp([&] { twin.erase(); });
  Model expanded(twin, budget);
  if (failed(expandInStrips(
          expanded, cast<StmtOp>(mapping.lookup(heaviest.getOperation())))))
    return false;

  Attempt attempt(expanded, plain.setting.target, parallel, true);
  if (expanded.hasFailed() ||
      attempt.speedUp < std::max(plain.speedUp, 1.0) * minExpansionGain)
    return false;
  attempt.best.note("expanded");
  apply(attempt, getWork(expanded, *plain.problem));
  if (expanded.hasFailed())
    return false;
  region.getModel().takeBody(twin.getModel());
  region.setScheduleAttr(twin.getSchedule());
  return true;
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
  Attempt attempt(model, chooseTarget(region), parallel, !hadPieces);
  if (failed(attempt.problem) || model.hasFailed())
    return decline(
        "the nest has no statements, or counters that are not affine");

  const Item &heaviest = attempt.problem->getHeaviest();
  bool canDecline = !force && !region.getFallback().empty();
  if (canDecline &&
      (heaviest.getCount() < minInstances ||
       *llvm::max_element(heaviest.extents) < attempt.best.minExtent))
    return decline("the nest is too small to gain from a rewrite");
  if (canDecline && !parallel && hidesItsWork(*attempt.problem))
    return decline("an inner loop runs or ends depending on data");
  if (attempt.leavesRoom() && scheduleExpanded(model, attempt))
    return true;
  if (canDecline && attempt.speedUp < minSpeedUp)
    return decline("no legal order is expected to beat the loops as written");
  apply(attempt, getWork(model, *attempt.problem));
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
