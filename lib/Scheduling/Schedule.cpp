// The pass: plans a region, and keeps it only where the plan should pay.

#include "Problem.h"
#include "ScopDialect/Scheduling/Passes.h"
#include "mlir/IR/Remarks.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPSCHEDULE
#include "ScopDialect/Scheduling/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

/// Estimates are rough, so a smaller gain could well be a loss.
static constexpr double minSpeedUp = 1.3;
/// Instances below which the test and the edges of tiles eat the gain.
static constexpr int64_t minInstances = 2048;
/// A tile needs so many iterations of each marked loop to do any good.
static constexpr int64_t minTileTrips = 4;

/// Makes the region run its original code unless `points` has `count` of them.
/// The check goes as early as it can, as small calls are the ones in a hurry.
static void requireVolume(Model &model, const isl::set &points, int64_t count) {
  Block &body = model.getRegion().getBody();
  SmallVector<std::string> names = getParamNames(points);
  if (names.empty())
    return;
  OpBuilder builder = OpBuilder::atBlockBegin(&body);
  for (ParamOp param : body.getOps<ParamOp>())
    if (llvm::is_contained(names, param.getName()))
      builder.setInsertionPointAfter(param);
  while (isa<RequireVolumeOp>(*builder.getInsertionPoint()))
    builder.setInsertionPointAfter(&*builder.getInsertionPoint());
  RequireVolumeOp::create(builder, model.getRegion().getLoc(),
                          model.getAttr(withName(points, "")), count);
}

/// The dimensions of `work` that some leaf has in a marked loop.
static Dims getTiledDims(ArrayRef<Plan> plans, const Workload *work,
                         SmallVector<LoopMarks> marks = {}) {
  Dims dims = 0;
  for (const Plan &plan : plans) {
    if (plan.item && plan.item->work == work)
      for (auto [step, mark] : llvm::zip(plan.item->steps, marks))
        if (mark.lanes > 1 || (mark.any() && !plan.packs.empty()))
          dims |= dimBit(step.loop.dim);
    marks.push_back(plan.marks);
    dims |= getTiledDims(plan.children, work, marks);
    marks.pop_back();
  }
  return dims;
}

static void addThresholds(Model &model, const Item &heaviest,
                          ArrayRef<Plan> plans) {
  isl::set domain = model.parse(StmtOp(heaviest.work->statement).getDomain());
  if (!domain.is_bounded().is_true())
    return;
  requireVolume(model, domain, minInstances);
  unsigned rank = getRank(domain);
  Dims tiled = getTiledDims(plans, heaviest.work);
  for (unsigned dim = 0; dim < rank; ++dim)
    if ((tiled & dimBit(dim)) && heaviest.extents[dim] >= minTileTrips)
      requireVolume(model,
                    domain.project_out(isl::dim::set, dim + 1, rank - dim - 1)
                        .project_out(isl::dim::set, 0, dim),
                    minTileTrips);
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
struct Schedule : scop::impl::ScopScheduleBase<Schedule> {
  using Base::Base;

  Target chooseTarget(RegionOp region) const;
  bool schedule(Model &model) const;
  void runOnOperation() override;
};
} // namespace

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
  Setting setting{model, chooseTarget(region), parallel};
  FailureOr<Problem> problem = Problem::get(setting);
  if (failed(problem))
    return decline(
        "the nest has no statements, or counters that are not affine");

  Sequence best = planBest(*problem);
  double before = estimateCycles(nestAsWritten(problem->items), 0,
                                 setting.target, !reloadsInvariants(region));
  const Item &heaviest = problem->getHeaviest();
  bool canDecline = !force && !region.getFallback().empty();
  if (canDecline && heaviest.getCount() < minInstances)
    return decline("the nest is too small to gain from a rewrite");
  if (canDecline && before < best.cycles * minSpeedUp)
    return decline("no legal order is expected to beat the loops as written");
  if (model.hasFailed())
    return false;

  if (canDecline)
    addThresholds(model, heaviest, best.plans);
  applyPlans(model, best.plans, setting.target);
  if (best.techniques.empty())
    best.note("rescheduled");
  if (!model.hasFailed())
    remark::passed(
        region.getLoc(),
        remark::RemarkOpts::name("Optimized").category("scop-schedule"))
        << remark::add("loop nest {0}; expected speed-up {1:F1}x",
                       llvm::join(best.techniques, ", "), before / best.cycles);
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
