#include "Thresholds.h"

#include "Coordinates.h"
#include "ScopDialect/Support/Relations.h"
#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace mlir::scop;

/// A tile needs so many iterations of each marked loop to do any good.
static constexpr double minTileTrips = 4;
/// What a vector at the edge of a tile costs, in whole ones.
static constexpr double edgeCost = 4;
/// Likewise for a whole tile's masked trips, as a multiple of its width. They
/// cost twice that without registers for masks.
static constexpr double raggedCost = 64;
/// A window is ragged only at the ends of its array.
static constexpr double raggedWindowCost = 8;
/// What the partial fronts of a strip cost, in whole ones.
static constexpr double frontsCost = 400;

/// What packing an element costs, in instances of a tile at full speed.
static constexpr double packingCost = 96, maxReuse = 24;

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

/// Whether a tile has `walk` in so many rows along `dim` at once that they
/// would evict each other from one set of a cache.
static bool crowdsRows(const Workload &work, const Walk &walk, int dim,
                       LoopMarks marks, double speedUp) {
  constexpr unsigned updatedRows = 16, transposedRows = 32, stencilRows = 6;
  bool isUpdated =
      llvm::any_of(work.recurrences, [&](const Recurrence &recurrence) {
        return !recurrence.accumulates && recurrence.walk >= 0 &&
               &work.walks[recurrence.walk] == &walk;
      });
  bool isStencil = marks.lanes == 1 && (walk.repeats & dimBit(dim));
  unsigned rows = marks.lanes * marks.copies;
  // Each piece of a line that a transposition takes would then be a miss,
  // which only a large gain outweighs.
  constexpr double largeGain = 6;
  bool isTransposed = speedUp < largeGain && marks.lanes > 1 &&
                      walk.elementBytes < 8 && (walk.dims & dimBit(dim)) &&
                      !walk.isContiguous(dim);
  return (isUpdated && rows >= updatedRows) ||
         (isTransposed && rows >= transposedRows) ||
         (isStencil && rows >= stencilRows);
}

/// The run-time strides between such rows.
static llvm::MapVector<Value, ArrayOp> findCrowdedStrides(ArrayRef<Plan> plans,
                                                          double speedUp) {
  llvm::MapVector<Value, ArrayOp> strides;
  forEachLeaf(plans, [&](const Plan &leaf, ArrayRef<LoopMarks> marks) {
    for (auto [step, mark] : llvm::zip(leaf.item->steps, marks))
      for (const Walk &walk : leaf.item->work->walks) {
        auto array = AccessOp(walk.access).getHandle().getDefiningOp<ArrayOp>();
        if (!array || step.loop.dim < 0 || leaf.isTransposed ||
            !crowdsRows(*leaf.item->work, walk, step.loop.dim, mark, speedUp))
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
static void avoidAlignedRows(ArrayRef<Plan> plans, double speedUp) {
  constexpr int64_t wayBytes = 4096;
  for (auto [bytes, array] : findCrowdedStrides(plans, speedUp)) {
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

/// Like `requireVolume`, for some dimensions of `domain` together. A guess that
/// is too short says that the plan was made for such sizes.
static void requireTrips(Model &model, isl::set domain, const Item &item,
                         Dims dims, int64_t least) {
  double guess = 1;
  dims &= llvm::maskTrailingOnes<Dims>(getRank(domain));
  if (llvm::has_single_bit(dims) &&
      item.extents[llvm::countr_zero(dims)] >= least)
    (void)requireExtent(model, domain, llvm::countr_zero(dims), least);
  for (unsigned dim : llvm::reverse(llvm::seq(getRank(domain))))
    if (dims & dimBit(dim))
      guess *= item.extents[dim];
    else
      domain = domain.project_out(isl::dim::set, dim, 1);
  if (llvm::popcount(dims) > 1 && guess >= least)
    requireVolume(model, domain, least);
}

void scop::requireLargeGrid(Model &model, const isl::set &domain,
                            const Item &heaviest, const Target &target) {
  constexpr int64_t minRow = 64;
  if (!domain.is_bounded().is_true() || getRank(domain) == 0)
    return;
  requireVolume(model, domain, target.l2Bytes * 8 / heaviest.work->bits);
  requireTrips(model, domain, heaviest, ~dimBit(0), minRow);
}

void scop::requireLargeArray(Model &model, const isl::set &domain,
                             const Item &heaviest, const Target &target) {
  auto getBytes = [&](const Walk &walk) {
    double bytes = walk.elementBytes;
    for (auto [dim, extent] : llvm::enumerate(heaviest.extents))
      bytes *= walk.dims & dimBit(dim) ? extent : 1;
    return bytes;
  };
  if (!domain.is_bounded().is_true() || heaviest.work->walks.empty())
    return;
  const Walk &widest =
      *std::ranges::max_element(heaviest.work->walks, {}, getBytes);
  requireTrips(model, domain, heaviest, widest.dims,
               target.l2Bytes / 2 / widest.elementBytes);
}

/// Whether `dim` moves an end of a loop in `inner` that no other bound takes
/// over from, as one does in the interior of a window.
static bool isRaggedThroughout(const isl::set &domain, int dim, Dims inner) {
  bool found = false;
  domain.foreach_basic_set([&](isl::basic_set part) {
    // By the loop, and whether it is the lower end.
    std::map<std::pair<unsigned, bool>, bool> moves;
    for (const isl::aff &bound : getConstraints(part))
      if (std::optional<SmallVector<int64_t>> factors = getFactors(bound))
        for (auto [loop, factor] : llvm::enumerate(*factors))
          if (factor != 0 && (inner & dimBit(loop)))
            moves.try_emplace({loop, factor > 0}, true).first->second &=
                (*factors)[dim] != 0;
    found |= llvm::is_contained(llvm::make_second_range(moves), true);
    return isl::stat::ok();
  });
  return found;
}

/// Whether LLVM makes plain vector loads and sums of the innermost loop.
static bool streamsInVectors(const Item &item) {
  int dim = item.loops.back().dim;
  return item.work->suitsLLVM &&
         llvm::all_of(item.work->recurrences,
                      std::mem_fn(&Recurrence::isReorderable)) &&
         llvm::all_of(item.work->walks, [&](const Walk &walk) {
           return walk.getStride(dim) == 0 || walk.isContiguous(dim);
         });
}

void scop::addThresholds(Model &model, const isl::set &domain,
                         const Item &heaviest, const Sequence &best,
                         double speedUp, const Target &target) {
  if (!domain.is_bounded().is_true() || getRank(domain) == 0)
    return;
  requireVolume(model, domain, minInstances);
  avoidAlignedRows(best.plans, speedUp);

  std::map<Dims, int64_t> needs = {
      {dimBit(getRank(domain) - 1), best.minExtent}};
  auto need = [&](Dims dims, double least) {
    needs[dims] = std::max<int64_t>(needs[dims], least);
  };
  if (best.does("skewed") && best.does("vectorized"))
    need(dimBit(getRank(domain) - 1), frontsCost / speedUp);
  forEachLeaf(best.plans, [&](const Plan &leaf, ArrayRef<LoopMarks> marks) {
    if (leaf.item->work->statement != heaviest.work->statement)
      return;
    // The smaller the gain, the less of the work may go to edges and copies.
    Dims inTile = 0;
    for (auto [step, mark] : llvm::zip(leaf.item->steps, marks)) {
      inTile =
          mark.lanes * mark.copies > 1 ? 0 : inTile | dimBit(step.loop.dim);
      if (mark.lanes > 1)
        need(dimBit(step.loop.dim),
             std::max(minTileTrips, mark.lanes * edgeCost / speedUp));
      // Without masks, the last iterations of each row run one by one.
      if (mark.lanes > 1 &&
          !target.canMask(heaviest.work->statement, mark.lanes))
        need(dimBit(step.loop.dim),
             std::min(mark.lanes, maxEdgeLanes) * edgeCost);
    }
    // Such a loop takes as many masked trips as the tile is wide, and so may a
    // guard between the parts of a domain. Blocks and fronts have already asked
    // for what theirs need.
    const isl::set &own = leaf.item->domain;
    for (auto [step, mark] : llvm::zip(leaf.item->steps, marks)) {
      if (mark.lanes == 1 || step.loop.dim < 0 || best.minExtent != 0)
        continue;
      bool isGuarded = !target.canMask(heaviest.work->statement, mark.lanes) &&
                       countOf(own.n_basic_set()) > 1;
      double cost = isGuarded || isRaggedThroughout(own, step.loop.dim, inTile)
                        ? raggedCost
                    : isRagged(own, step.loop.dim, inTile) ? raggedWindowCost
                                                           : 0;
      if (cost == 0)
        continue;
      double least =
          mark.lanes * mark.copies *
          std::max(cost * (target.hasMaskRegisters ? 1 : 2) / speedUp, 1.0);
      // More than the guess would not be tested at all.
      if (streamsInVectors(heaviest))
        least = std::min(least, heaviest.extents[step.loop.dim]);
      need(dimBit(step.loop.dim), least);
    }
    double reuse = std::clamp(packingCost / speedUp, minTileTrips, maxReuse);
    for (const Pack &pack : leaf.packs) {
      Dims users = 0;
      for (const Step &step : llvm::drop_begin(leaf.item->steps, pack.depth))
        users |= dimBit(step.loop.dim);
      for (unsigned root : pack.roots)
        users &= ~leaf.item->work->tasks[root].dims;
      need(users, reuse);
      if (reuse > minTileTrips)
        need(inTile, reuse);
    }
  });
  for (auto [dims, least] : needs)
    if (least > 1)
      requireTrips(model, domain, heaviest, dims, least);
}
