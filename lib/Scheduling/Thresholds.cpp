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

LogicalResult scop::requireExtent(Model &model, const isl::set &points,
                                  unsigned dim, int64_t least) {
  isl::set outer =
      points.project_out(isl::dim::set, dim + 1, getRank(points) - dim - 1)
          .remove_divs();
  isl::map pairs = isl::map::from_domain_and_range(outer, outer);
  for (unsigned fixed : llvm::seq(dim))
    pairs = pairs.equate(isl::dim::in, fixed, isl::dim::out, fixed);
  isl::set distances = pairs.deltas()
                           .project_out(isl::dim::set, 0, dim)
                           .lower_bound_si(isl::dim::set, 0, 0)
                           .remove_divs()
                           .coalesce();
  std::optional<int64_t> longest = getConstantMax(distances, 0);
  if (longest && *longest + 1 < least)
    return failure();
  if (distances.is_bounded().is_true())
    requireVolume(model, distances, least);
  return success();
}

Dims scop::getMarkedDims(ArrayRef<Plan> plans, StmtOp statement,
                         bool countsAllJammed) {
  Dims dims = 0;
  forEachLeaf(plans, [&](const Plan &leaf, ArrayRef<LoopMarks> marks) {
    if (leaf.item->work->statement == statement)
      for (auto [step, mark] : llvm::zip(leaf.item->steps, marks))
        if (mark.lanes > 1 ||
            (mark.copies > 1 && (countsAllJammed || !leaf.packs.empty())))
          dims |= dimBit(step.loop.dim);
  });
  return dims;
}

/// Whether a tile has `walk` in so many rows along `dim` at once that they
/// would evict each other from one set of a cache.
static bool crowdsRows(const Workload &work, const Walk &walk, int dim,
                       LoopMarks marks) {
  constexpr unsigned updatedRows = 16, stencilRows = 6;
  bool isUpdated =
      llvm::any_of(work.recurrences, [&](const Recurrence &recurrence) {
        return !recurrence.accumulates && recurrence.walk >= 0 &&
               &work.walks[recurrence.walk] == &walk;
      });
  bool isStencil = marks.lanes == 1 && (walk.repeats & dimBit(dim));
  unsigned rows = marks.lanes * marks.copies;
  return (isUpdated && rows >= updatedRows) ||
         (isStencil && rows >= stencilRows);
}

/// The run-time strides between such rows.
static llvm::MapVector<Value, ArrayOp>
findCrowdedStrides(ArrayRef<Plan> plans) {
  llvm::MapVector<Value, ArrayOp> strides;
  forEachLeaf(plans, [&](const Plan &leaf, ArrayRef<LoopMarks> marks) {
    for (auto [step, mark] : llvm::zip(leaf.item->steps, marks))
      for (const Walk &walk : leaf.item->work->walks) {
        auto array = AccessOp(walk.access).getHandle().getDefiningOp<ArrayOp>();
        if (!array || step.loop.dim < 0 || leaf.isTransposed ||
            !crowdsRows(*leaf.item->work, walk, step.loop.dim, mark))
          continue;
        for (auto [row, stride] : llvm::zip(walk.factors, array.getStrides()))
          if (row[step.loop.dim] != 0 && isa<Value>(stride))
            strides.try_emplace(cast<Value>(stride), array);
      }
  });
  return strides;
}

/// Rows a multiple of a cache's way apart share a set. The original code, one
/// row at a time, is faster then.
static void avoidAlignedRows(ArrayRef<Plan> plans) {
  constexpr int64_t wayBytes = 4096;
  for (auto [bytes, array] : findCrowdedStrides(plans)) {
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

/// The iterations of `dim` that fill the lanes and vectors of a tile, or zero.
static int64_t getVectorWidth(ArrayRef<Plan> plans, StmtOp statement, int dim) {
  int64_t width = 0;
  forEachLeaf(plans, [&](const Plan &leaf, ArrayRef<LoopMarks> marks) {
    for (auto [step, mark] : llvm::zip(leaf.item->steps, marks))
      if (leaf.item->work->statement == statement && step.loop.dim == dim &&
          mark.lanes > 1)
        width = std::max<int64_t>(width, mark.lanes * mark.copies);
  });
  return width;
}

void scop::addThresholds(Model &model, const isl::set &domain,
                         const Item &heaviest, const Sequence &best,
                         double speedUp) {
  if (!domain.is_bounded().is_true())
    return;
  requireVolume(model, domain, minInstances);
  avoidAlignedRows(best.plans);
  unsigned rank = getRank(domain);
  Dims tiled = getMarkedDims(best.plans, heaviest.work->statement, false);
  for (unsigned dim = 0; dim < rank; ++dim) {
    int64_t least = tiled & dimBit(dim) ? minTileTrips : 0;
    // Copies pay only if they are reused, and the faster the original, the more
    // so.
    if (int64_t reuse = std::min(packingCost / speedUp, 24.0);
        reuse > minTileTrips && llvm::is_contained(best.techniques, "packed"))
      least = reuse;
    // The smaller the gain, the less of the work may be at the edges of tiles.
    constexpr double edgeCost = 4;
    least = std::max<int64_t>(
        least,
        std::min(heaviest.extents[dim],
                 getVectorWidth(best.plans, heaviest.work->statement, dim) *
                     edgeCost / speedUp));
    if (dim + 1 == rank)
      least = std::max(least, best.minExtent);
    if (least > 0 && heaviest.extents[dim] >= least)
      (void)requireExtent(model, domain, dim, least);
  }
}
