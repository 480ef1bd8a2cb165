// The pass: plans a region, and keeps it only where the plan should pay.

#include "Attempt.h"
#include "Pieces.h"
#include "ScopDialect/Analysis/TinySizes.h"
#include "ScopDialect/Scheduling/Passes.h"
#include "Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPSCHEDULE
#include "ScopDialect/Scheduling/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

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
  // LLVM tells row pointers from elements by their types, unless those are
  // bytes.
  auto concernsRows = [](Operation *check) {
    return llvm::all_of(check->getOperands(), [](Value handle) {
      auto array = handle.getDefiningOp<ArrayOp>();
      Type type = array.getElementType();
      return isa<LLVM::LLVMPointerType>(type) ||
             (array.getRows() != 0 && !type.isInteger(8));
    });
  };
  return llvm::any_of(region.getBody().getOps<ArrayOp>(), [&](ArrayOp array) {
    auto users = array.getHandle().getUsers();
    return llvm::all_of(users, llvm::IsaPred<RequireDisjointOp>) &&
           !llvm::all_of(users, concernsRows);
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
  // The nests of a sequence are regions too, and have had their own remarks.
  bool isSequence = holdsSequence(region);
  auto decline = [&](const char *why) {
    if (isSequence) {
      remark::analysis(
          region.getLoc(),
          remark::RemarkOpts::name("NotFused").category("scop-schedule"))
          << remark::reason("not fused with the next nest: {0}", why);
      return false;
    }
    if (!model.hasFailed())
      remark::missed(
          region.getLoc(),
          remark::RemarkOpts::name("NotProfitable").category("scop-schedule"))
          << remark::reason("{0}", why);
    return bool(force);
  };
  bool hadPieces = separatePieces(model);
  Target target = chooseTarget(region);
  Attempt plain({model, target, parallel});
  if (!plain.isValid())
    return decline(
        "the nest has no statements, or counters that are not affine");
  bool canDecline = !force && !region.getFallback().empty();
  const char *tooSmall = "the nest is too small to gain from a rewrite";
  if (canDecline && plain.problem->getHeaviest().getCount() < minInstances)
    return decline(tooSmall);
  if (canDecline && hidesItsWork(*plain.problem))
    return decline("an inner loop runs or ends depending on data");

  plain.plan();
  Code original = hadPieces || reloadsInvariants(region) ? Code::ScalarOriginal
                                                         : Code::Original;
  plain.originalPace = plain.getOriginalPace(original);
  plain.rivalsVectors = plain.originalPace.all * minSpeedUp <
                        plain.getOriginalPace(Code::ScalarOriginal).all;
  std::list<Twin> twins;
  Attempt &chosen = tryForms(plain, twins, original, canDecline, budget);
  if (isSequence && !llvm::is_contained(chosen.history, "fused"))
    return decline("that is not legal, or not expected to be faster");
  const Item &heaviest = chosen.problem->getHeaviest();
  double speedUp = chosen.getSpeedUp(), inCache = chosen.getSpeedUpInCache();

  // A sequence has beaten the best plans of its nests, priced in the same way.
  if (canDecline && !isSequence && !chosen.isWorthwhile())
    return decline("no legal order is expected to beat the loops as written");
  if (canDecline &&
      *llvm::max_element(heaviest.extents) < chosen.best.minExtent)
    return decline(tooSmall);

  Model &winner = chosen.setting.model;
  if (canDecline) {
    isl::set work = getWork(winner, *chosen.problem);
    if (isSequence)
      requireLargeGrid(winner, work, heaviest, target);
    else if (inCache < minSpeedUp)
      requireLargeArray(winner, work, heaviest, target);
    addThresholds(winner, work, heaviest, chosen.best,
                  std::clamp(inCache, 1.0, std::max(speedUp, 1.0)), target);
  }
  applyPlans(winner, chosen.best.plans, target);
  if (winner.hasFailed())
    return &winner != &model &&
           decline("isl failed or spent its budget on the new loops");
  if (&winner != &model) {
    region.getModel().takeBody(winner.getRegion().getModel());
    region.setScheduleAttr(winner.getRegion().getSchedule());
  }
  if (canDecline && plain.rivalsVectors)
    region->setAttr(vectorizableAttrName, UnitAttr::get(region.getContext()));
  for (StringRef form : chosen.history)
    chosen.best.note(form);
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
