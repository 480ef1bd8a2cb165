// Time tiles: several steps of an outer loop pass over one strip of a grid
// while it is in the cache. The strips lean back in time, so that each finds
// its neighbours' values ready. Inside a strip the loops are those of the
// source, and stay long.

#include "Forms.h"
#include "Problem.h"
#include "Shifts.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::scop;

static constexpr int64_t maxLean = 8;

/// The subscript of an array of `rank` dimensions that `item` writes.
static isl::aff getWrittenSubscript(Model &model, const Item &item,
                                    unsigned rank, unsigned index) {
  for (Walk walk : item.work->walks)
    if (walk.access.isWrite() && walk.access.getStorage().getRank() == rank)
      if (isl::multi_aff subscripts =
              findSingleFunction(model.parse(walk.access.getRelationAttr()));
          !subscripts.is_null())
        return subscripts.at(index);
  return {};
}

/// Where `item` lies along the grid loop that has `inner` loops inside it. One
/// with fewer loops, such as a boundary or a source, lies where it writes.
static Loop getGridLoop(const Problem &problem, const Item &item,
                        unsigned inner) {
  const Item &heaviest = problem.getHeaviest();
  if (item.loops.size() >= heaviest.loops.size())
    return item.loops.end()[-1 - int(inner)];
  const Loop &loop = heaviest.loops.end()[-1 - int(inner)];
  for (Walk walk : heaviest.work->walks)
    for (auto [index, row] : llvm::enumerate(walk.factors))
      if (walk.access.isWrite() && loop.dim >= 0 && row[loop.dim] != 0)
        if (isl::aff place = getWrittenSubscript(problem.setting->model, item,
                                                 walk.factors.size(), index);
            !place.is_null())
          return Loop::get(0, (row[loop.dim] < 0) != loop.descends ? place.neg()
                                                                   : place);
  return Loop::get(0, item.loops.front().counter.scale(0));
}

/// For each item, `position + lean * time + shift`, such that it falls along no
/// edge; empty if there are no such shifts.
static SmallVector<Loop> findLeaningLoops(const Problem &problem,
                                          unsigned inner, int64_t lean) {
  auto loops = llvm::map_to_vector(problem.items, [&](const Item &item) {
    Loop loop = getGridLoop(problem, item, inner);
    loop.counter =
        addCounters(loop.counter, item.loops.front().counter.scale(lean));
    return loop;
  });
  SmallVector<Lag> lags;
  for (const Edge &edge : problem.edges) {
    std::optional<Lag> lag = getLag(loops, edge.from, edge.to, edge.pairs, 0);
    if (!lag)
      return {};
    lags.push_back(*lag);
  }
  return succeeded(applyShifts(loops, lags)) ? loops : decltype(loops)();
}

namespace {
/// Time steps per tile, and the strips of the outer grid loops.
struct TileSize {
  int64_t steps;
  SmallVector<int64_t, 2> strips;
};
} // namespace

static SmallVector<TileSize> getTileSizes(unsigned gridDepth) {
  if (gridDepth == 1)
    return {{32, {1024}}};
  if (gridDepth == 2)
    return {{8, {8}}, {4, {4}}};
  return {{4, {4, 16}}, {2, {2, 16}}};
}

LogicalResult scop::sweepsLine(Draft &draft) {
  Model &model = draft.model;
  return success(
      model.getCommonDepth(draft.statement, draft.statement) == 2 &&
      llvm::all_of(draft.statement.getAccesses(), [&](AccessOp access) {
        return !access.isWrite() ||
               (!isa<ScalarOp>(access.getStorage()) &&
                !model.getRelation(access).is_injective().is_true() &&
                !model.getTouched(access, 1).is_single_valued().is_true());
      }));
}

Sequence scop::planTimeTiles(const Problem &problem, Planner planStep) {
  const Item &heaviest = problem.getHeaviest();
  unsigned time = heaviest.loops.front().id;
  unsigned gridDepth = heaviest.loops.size() - 1;
  Dims timeBit = dimBit(heaviest.loops.front().dim);
  // Only what is written again at each step is worth keeping in the cache.
  if (gridDepth > 3 || problem.hasOpenScalars() ||
      llvm::any_of(problem.items,
                   [&](const Item &item) {
                     return item.loops.empty() || item.loops.front().id != time;
                   }) ||
      llvm::any_of(heaviest.work->walks,
                   [&](const Walk &walk) {
                     return AccessOp(walk.access).isWrite() &&
                            (walk.dims & ~walk.irregularDims & timeBit);
                   }) ||
      problem.isParallel(time))
    return {};

  SmallVector<TileSize> sizes = getTileSizes(gridDepth);
  SmallVector<std::pair<int64_t, SmallVector<Loop>>> leaning;
  for (unsigned level = 0; level < sizes.front().strips.size(); ++level) {
    auto &[lean, loops] = leaning.emplace_back();
    for (lean = 0; loops.empty(); ++lean) {
      if (lean > maxLean)
        return {};
      loops = findLeaningLoops(problem, gridDepth - 1 - level, lean);
    }
    --lean;
  }
  // Without a lean the grid loops are parallel, and need no such tiles.
  if (leaning.front().first == 0)
    return {};

  Sequence best;
  Problem step = problem.place(time);
  int64_t origin = problem.getOrigin(time);
  // Threads take tiles of different times. None finds the rows of the strip
  // before in its own cache, so the strips are higher.
  constexpr int64_t sharedHeight = 3;
  bool sharesTiles = problem.setting->useThreads;
  llvm::SaveAndRestore alone(problem.setting->useThreads, false);
  for (const TileSize &size : sizes) {
    step.items = problem.items;
    for (auto [index, item] : llvm::enumerate(step.items)) {
      if (sharesTiles)
        item.placeWaves(*item.find(time), size.steps, origin,
                        leaning.front().second[index],
                        size.strips.front() * sharedHeight);
      else
        item.place(time, size.steps, origin);
      for (auto [strip, level] :
           llvm::drop_begin(llvm::zip(size.strips, leaning), sharesTiles))
        item.placeStrips(level.second[index], strip);
      item.place(time);
      for (auto &[lean, loops] : leaning)
        item.steps.back().drifts.emplace_back(loops[index].dim, lean);
    }
    Sequence inner = planStep(step);
    for (size_t loops = sharesTiles; loops <= size.strips.size(); ++loops)
      inner.plans = wrapInLoop(std::move(inner.plans));
    if (sharesTiles) {
      inner.plans = wrapInLoop(std::move(inner.plans), {.parallel = true});
      inner.note("threaded");
    }
    Sequence whole = problem.price(wrapInLoop(std::move(inner.plans)));
    whole.inherit(inner);
    whole.note("time-tiled");
    // A smaller grid stays in the cache anyway.
    whole.minExtent = std::max<int64_t>(
        whole.minExtent, std::pow(problem.setting->target.l2Bytes / 4.0 /
                                      (heaviest.work->bits / 8.0),
                                  1.0 / gridDepth));
    best.consider(std::move(whole));
  }
  return best;
}
