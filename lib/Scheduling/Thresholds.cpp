#include "Thresholds.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::scop;

/// A tile needs so many iterations of each marked loop to do any good.
static constexpr int64_t minTileTrips = 4;

/// What packing an element costs, in instances of a tile at full speed.
static constexpr double packingCost = 96;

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

Dims scop::getMarkedDims(ArrayRef<Plan> plans, const Workload *work,
                         bool countsAllJammed, SmallVector<LoopMarks> marks) {
  Dims dims = 0;
  for (const Plan &plan : plans) {
    if (plan.item && plan.item->work == work)
      for (auto [step, mark] : llvm::zip(plan.item->steps, marks))
        if (mark.lanes > 1 ||
            (mark.copies > 1 && (countsAllJammed || !plan.packs.empty())))
          dims |= dimBit(step.loop.dim);
    marks.push_back(plan.marks);
    dims |= getMarkedDims(plan.children, work, countsAllJammed, marks);
    marks.pop_back();
  }
  return dims;
}

/// Whether a tile has `walk` in so many rows along `dim` at once that they
/// would evict each other from one set of a cache.
static bool crowdsRows(const Workload &work, const Walk &walk, int dim,
                       LoopMarks marks) {
  constexpr unsigned updatedRows = 16, stencilRows = 6;
  bool isUpdated =
      llvm::any_of(work.recurrences, [&](const Recurrence &recurrence) {
        return !recurrence.accumulates && &work.walks[recurrence.walk] == &walk;
      });
  bool isStencil = marks.lanes == 1 && (walk.repeats & dimBit(dim));
  unsigned rows = marks.lanes * marks.copies;
  return (isUpdated && rows >= updatedRows) ||
         (isStencil && rows >= stencilRows);
}

/// Collects the run-time strides between such rows.
static void findCrowdedStrides(ArrayRef<Plan> plans,
                               SmallVector<LoopMarks> marks,
                               llvm::MapVector<Value, ArrayOp> &strides) {
  for (const Plan &plan : plans) {
    marks.push_back(plan.marks);
    findCrowdedStrides(plan.children, marks, strides);
    marks.pop_back();
    if (!plan.item)
      continue;
    for (auto [step, mark] : llvm::zip(plan.item->steps, marks))
      for (const Walk &walk : plan.item->work->walks) {
        auto array = AccessOp(walk.access).getHandle().getDefiningOp<ArrayOp>();
        if (!array || step.loop.dim < 0 ||
            !crowdsRows(*plan.item->work, walk, step.loop.dim, mark))
          continue;
        for (auto [row, stride] : llvm::zip(walk.factors, array.getStrides()))
          if (row[step.loop.dim] != 0 && isa<Value>(stride))
            strides.try_emplace(cast<Value>(stride), array);
      }
  }
}

/// Rows a multiple of a cache's way apart share a set. The original code, one
/// row at a time, is faster then.
static void avoidAlignedRows(ArrayRef<Plan> plans) {
  constexpr int64_t wayBytes = 4096;
  llvm::MapVector<Value, ArrayOp> strides;
  findCrowdedStrides(plans, {}, strides);
  for (auto [bytes, array] : strides) {
    ImplicitLocOpBuilder builder(array.getLoc(), array);
    Value mask =
        LLVM::ConstantOp::create(builder, bytes.getType(), wayBytes - 1);
    Value zero = LLVM::ConstantOp::create(builder, bytes.getType(), int64_t(0));
    Value offset = LLVM::AndOp::create(builder, bytes, mask);
    RequireOp::create(
        builder,
        LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, offset, zero));
  }
}

void scop::addThresholds(Model &model, const isl::set &domain,
                         const Item &heaviest, const Sequence &best,
                         double speedUp) {
  if (!domain.is_bounded().is_true())
    return;
  requireVolume(model, domain, minInstances);
  avoidAlignedRows(best.plans);
  unsigned rank = getRank(domain);
  Dims tiled = getMarkedDims(best.plans, heaviest.work, false);
  for (unsigned dim = 0; dim < rank; ++dim) {
    int64_t least = tiled & dimBit(dim) ? minTileTrips : 0;
    // Copies pay only if they are reused, and the faster the original, the more
    // so.
    if (int64_t reuse = std::min(packingCost / speedUp, 24.0);
        reuse > minTileTrips && llvm::is_contained(best.techniques, "packed"))
      least = reuse;
    if (dim + 1 == rank)
      least = std::max(least, best.minExtent);
    if (least > 0 && heaviest.extents[dim] >= least)
      requireVolume(model,
                    domain.project_out(isl::dim::set, dim + 1, rank - dim - 1)
                        .project_out(isl::dim::set, 0, dim),
                    least);
  }
}
