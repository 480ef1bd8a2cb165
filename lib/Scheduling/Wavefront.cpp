// Wavefronts for two loops that both carry dependences. Each row lags the one
// before, so that the instances on a front are independent: a few rows overlap
// their chains, or many go across the lanes.

#include "Problem.h"
#include "Shifts.h"

using namespace mlir;
using namespace mlir::scop;

/// A row's chain must take this many cycles, or the core overlaps rows by
/// itself and partial fronts eat the gain.
static constexpr double minChainCycles = 512;
static constexpr int64_t maxLag = 4;
/// A vector that straddles two recent stores waits until they reach the cache.
static constexpr double storeWaitCycles = 14;
/// The bounds of a front, and its share of the tile's edges.
static constexpr double frontCycles = 20;
/// Several vectors of rows hide that wait.
static constexpr unsigned vectors = 4;
/// The part of a table that is transposed at once.
static constexpr int64_t tileBytes = 32 << 10;
/// Threads meet after each diagonal, so they take so many strips and tiles at
/// once.
static constexpr int64_t sharedStrips = 4, sharedTiles = 2;

namespace {
class Wavefront {
public:
  Wavefront(const Problem &problem, unsigned row)
      : problem(problem), row(row), front(problem.setting->loopCount++),
        lead(&problem.getHeaviest() - problem.items.data()) {}

  /// Gives every item the loops `row` and `front`.
  LogicalResult skew();
  Sequence jamRows();
  Sequence vectorizeRows(bool useThreads);

private:
  std::optional<Loop> getColumn(size_t index) const;
  bool tieScalars(SmallVectorImpl<Lag> &lags) const;
  std::vector<Plan> nestFronts(unsigned rows, bool isolates) const;

  const Problem &problem;
  unsigned row, front;
  size_t lead;
  int64_t lag = 0;
  std::vector<Item> skewed;
};
} // namespace

/// The loop along a row. An item without one lies at that end of the leading
/// item's row on which the source has it.
std::optional<Loop> Wavefront::getColumn(size_t index) const {
  Item item = problem.items[index], leader = problem.items[lead];
  if (item.loops.size() == 2)
    return item.loops.back();
  item.place(row);
  leader.place(row);
  isl::map columns = isl::map::from_aff(leader.loops.front().counter)
                         .intersect_domain(leader.domain)
                         .apply_domain(leader.getCounters());
  isl::multi_aff end =
      findSingleFunction(index < lead ? columns.lexmin() : columns.lexmax());
  isl::multi_aff rows = findSingleFunction(item.getCounters());
  if (end.is_null() || rows.is_null())
    return std::nullopt;
  return Loop{0, end.pullback(rows).at(0).add_constant(index < lead ? -1 : 1)};
}

/// A scalar must live within one instance of a front, so its users shift alike,
/// and may not lie at opposite ends of a row.
bool Wavefront::tieScalars(SmallVectorImpl<Lag> &lags) const {
  for (const Privacy &privacy : problem.setting->privacies) {
    SmallVector<unsigned> users;
    bool isWritten = false;
    for (auto [index, item] : llvm::enumerate(problem.items)) {
      isWritten |= llvm::is_contained(privacy.writers, item.work->statement);
      if (llvm::is_contained(privacy.users, item.work->statement))
        users.push_back(index);
    }
    if (!isWritten)
      continue;
    for (unsigned user : users) {
      const Item &item = problem.items[user];
      if (!llvm::is_contained(privacy.loops, item.loops.back().id) ||
          item.loops.size() != problem.items[users.front()].loops.size() ||
          (item.loops.size() == 1 && (user < lead) != (users.front() < lead)))
        return false;
      lags.append({{user, users.front(), 0}, {users.front(), user, 0}});
    }
  }
  return true;
}

LogicalResult Wavefront::skew() {
  SmallVector<Loop> columns;
  for (size_t index : llvm::seq(problem.items.size())) {
    std::optional<Loop> column = getColumn(index);
    if (!column)
      return failure();
    columns.push_back({front, column->counter, column->dim, column->descends});
  }
  SmallVector<Lag> withinRows;
  if (!tieScalars(withinRows))
    return failure();
  // On one front, the items of a row keep their order.
  for (const Edge &edge : problem.place(row).edges) {
    std::optional<Lag> own =
        getLag(columns, edge.from, edge.to, edge.pairs, edge.from >= edge.to);
    if (!own)
      return failure();
    withinRows.push_back(*own);
  }

  SmallVector<Edge> acrossRows;
  for (const Edge &edge : problem.edges)
    if (isl::map pairs = problem.getCarried(edge, row);
        !pairs.is_empty().is_true())
      acrossRows.push_back({edge.from, edge.to, pairs});
  for (lag = 1; lag <= maxLag; ++lag) {
    for (auto [column, item] : llvm::zip(columns, problem.items))
      column.counter = addCounters(column.counter, item.loops.front().counter);
    SmallVector<Lag> lags = withinRows;
    for (const Edge &edge : acrossRows) {
      std::optional<Lag> own =
          getLag(columns, edge.from, edge.to, edge.pairs, 1);
      if (!own)
        return failure();
      lags.push_back(*own);
    }
    if (failed(applyShifts(columns, lags)))
      continue;
    skewed = problem.items;
    for (auto [item, column] : llvm::zip(skewed, columns)) {
      Loop outer = item.loops.front();
      item.loops = {outer, column};
      // The rows of a front share nothing that changes along a row.
      item.work = &problem.setting->workloads.emplace_back(
          item.work->skew(outer.dim, column.dim,
                          outer.descends == column.descends ? lag : -lag));
    }
    return success();
  }
  return failure();
}

/// Strips of `rows`, the fronts across each, and the rows of a front jammed. If
/// `isolates`, the fronts that meet every row get a loop of their own, in which
/// nothing but the addresses changes; without such a loop there is no plan.
std::vector<Plan> Wavefront::nestFronts(unsigned rows, bool isolates) const {
  std::vector<Item> items = skewed;
  int64_t origin = problem.getOrigin(row);
  for (Item &item : items) {
    item.place(row, rows, origin);
    item.place(front);
  }
  // The instances that lie on `fronts`, a set of { [..., strip, front] }.
  auto nest = [&](const isl::set &fronts, unsigned copies) {
    std::vector<Item> part = items;
    for (Item &item : part) {
      if (!fronts.is_null())
        item.domain =
            item.domain
                .intersect(item.getCounters().intersect_range(fronts).domain())
                .coalesce();
      // Only the first and the last few fronts are partial.
      if (copies == 1)
        item.steps.back().trips = rows;
      item.place(row);
    }
    llvm::erase_if(part,
                   [](Item &item) { return item.domain.is_empty().is_true(); });
    return part.empty() ? std::vector<Plan>()
                        : wrapInLoop(wrapInLoop(nestAsWritten(std::move(part)),
                                                {1, copies}));
  };
  if (!isolates)
    return wrapInLoop(nest({}, rows));

  auto getFronts = [&](const Item &item, int64_t position) {
    const Step &strip = item.steps[item.steps.size() - 2];
    isl::aff wanted =
        strip.getCounter().scale(rows).add_constant(origin + position);
    return item.domain.intersect(item.find(row)->counter.eq_set(wanted))
        .apply(item.getCounters());
  };
  isl::set full = getFronts(items[lead], 0);
  for (const Item &item : items)
    if (item.steps.back().trips > 1)
      full = full.intersect(getFronts(item, 0))
                 .intersect(getFronts(item, rows - 1));
  full = full.coalesce();
  // { [..., strip, front] -> [..., strip, an earlier front] }
  unsigned last = items[lead].steps.size() - 1;
  isl::map earlier = isl::map::universe(full.space().map_from_set());
  for (unsigned dim = 0; dim < last; ++dim)
    earlier = earlier.equate(isl::dim::in, dim, isl::dim::out, dim);
  earlier = earlier.order_lt(isl::dim::out, last, isl::dim::in, last);
  isl::set before = full.apply(earlier).subtract(full).coalesce();
  if (countOf(full.n_basic_set()) != 1 ||
      !before.is_disjoint(full.apply(earlier.reverse())).is_true())
    return {};

  std::vector<Plan> phases = nest(before, 1);
  llvm::append_range(phases, nest(full, rows));
  llvm::append_range(phases,
                     nest(full.unite(before).coalesce().complement(), 1));
  return wrapInLoop(std::move(phases));
}

/// Whether each row sums into an element of an array that it also walks along.
/// Such a sum cannot stay in a register.
static bool sumsInMemory(const Workload &work) {
  for (const Recurrence &recurrence : work.recurrences) {
    if (recurrence.walk < 0 || !recurrence.accumulates)
      continue;
    Walk sum = work.walks[recurrence.walk];
    for (Walk walk : work.walks)
      if (walk.access.getHandle() == sum.access.getHandle() &&
          walk.dims != sum.dims)
        return true;
  }
  return false;
}

/// Whether only vectors pay for the fronts of `item`. Its rows may share a
/// line: LLVM would join their stores, and the next loads would straddle those.
/// Or it fills a table that was made for vectors.
static bool needsVectors(const Item &item) {
  return llvm::any_of(item.work->walks, [&](Walk walk) {
    return walk.access.isWrite() &&
           (walk.dims & dimBit(item.loops.back().dim)) &&
           (walk.getShortGap(item.loops.front().dim) != 0 ||
            isa<BufferOp>(walk.access.getStorage()));
  });
}

Sequence Wavefront::jamRows() {
  if (sumsInMemory(*skewed[lead].work) || needsVectors(skewed[lead]))
    return {};
  Sequence best;
  unsigned bestRows = 0;
  for (unsigned rows : {2, 4, 8})
    if (Sequence fronts = problem.price(nestFronts(rows, false));
        fronts.cycles < best.cycles * 0.9) {
      best = std::move(fronts);
      bestRows = rows;
    }
  if (bestRows == 0)
    return best;
  best.plans = nestFronts(bestRows, true);
  double latency = 2;
  for (const Item &item : problem.items)
    for (const Recurrence &recurrence : item.work->recurrences)
      latency = std::max(latency, recurrence.latency);
  best.minExtent = minChainCycles / latency;
  if (best.plans.empty() || skewed[lead].getTrips(front) < best.minExtent)
    return {};
  best.techniques = {"skewed", "jammed"};
  return best;
}

unsigned scop::getWavefrontRows(const Target &target, unsigned bits) {
  return std::min(target.vectorBits / bits, maxLanes) * vectors;
}

Sequence Wavefront::vectorizeRows(bool useThreads) {
  std::vector<Item> items = skewed;
  unsigned bits = 8;
  double latency = storeWaitCycles;
  bool hasTables = false;
  for (Item &item : items) {
    if (!item.work->isVectorizable)
      return {};
    auto [outer, inner] = std::pair(item.loops.front(), item.loops.back());

    bits = std::max(bits, item.work->bits);
    latency += inner.dim >= 0 ? item.work->getLatency() : 0;
    for (const Walk &walk : item.work->walks) {
      bool isTable = walk.isTransposable(outer.dim, inner.dim);
      hasTables |= isTable;
      // It would keep its table from being copied.
      if (!AccessOp(walk.access).isCertain() && !walk.isContiguous(outer.dim) &&
          !walk.factors.empty() && (walk.dims & dimBit(inner.dim)))
        return {};
      // A store with gaps between its lanes takes far longer to be seen.
      if (!isTable && !walk.isReadOnly && inner.dim >= 0 &&
          !walk.isContiguous(outer.dim))
        latency += storeWaitCycles;
    }
  }
  // Each front waits for the one before.
  Workload &leading =
      problem.setting->workloads.emplace_back(*items[lead].work);
  items[lead].work = &leading;
  leading.recurrences = {
      {dimBit(items[lead].loops.back().dim), latency + frontCycles}};

  const Target &target = problem.setting->target;
  unsigned rows = getWavefrontRows(target, bits), lanes = rows / vectors;
  if (lanes < transposedColumns || problem.items[lead].getTrips(row) < rows ||
      skewed[lead].getTrips(front) < 2 * lag * rows)
    return {};
  int64_t origin = problem.getOrigin(row);
  int64_t fronts = std::max<int64_t>(tileBytes * 8 / bits / rows, 2 * rows);
  bool sharesTiles =
      useThreads && hasTables && problem.items[lead].getTrips(row) > rows;
  for (Item &item : items) {
    if (sharesTiles)
      item.placeWaves(*item.find(row), rows * sharedStrips, origin,
                      *item.find(front), fronts * sharedTiles);
    item.place(row, rows, origin);
    if (hasTables)
      item.place(front, fronts);
    item.place(front);
    item.place(row);
    // Without tables all is indexed by the column, which falls as the row
    // rises.
    item.steps.back().isReversed = !hasTables;
  }
  std::vector<Plan> plans = nestAsWritten(std::move(items));
  for (Plan &leaf : plans)
    leaf.isTransposed = hasTables;
  plans = wrapInLoop(wrapInLoop(std::move(plans), {lanes, vectors}));
  if (hasTables)
    plans = wrapInLoop(std::move(plans));
  if (sharesTiles)
    plans = wrapInLoop(wrapInLoop(std::move(plans)), {.parallel = true});
  Sequence sequence = problem.price(wrapInLoop(std::move(plans)));
  // The first and the last fronts of a strip are partial.
  sequence.minExtent = hasTables ? lag * rows * 3 / 2 : lag * rows * 8;
  sequence.techniques = {"skewed", "vectorized"};
  if (hasTables)
    sequence.note("transposed");
  if (sharesTiles)
    sequence.note("threaded");
  return sequence;
}

/// Whether it reads across the rows of a table that it writes along them. The
/// table then cannot be copied, and neither order suits the cache.
static bool crossesTable(const Workload &work) {
  for (Walk write : work.walks)
    for (Walk read : work.walks)
      if (write.access.isWrite() &&
          write.access.getHandle() == read.access.getHandle() &&
          write.dims == read.dims && write.factors != read.factors)
        return true;
  return false;
}

Sequence scop::planWavefront(const Problem &problem) {
  const Item &heaviest = problem.getHeaviest();
  if (heaviest.loops.size() != 2 || crossesTable(*heaviest.work))
    return {};
  unsigned row = heaviest.loops.front().id;
  if (llvm::any_of(problem.items,
                   [&](const Item &item) {
                     return item.loops.empty() || item.loops.size() > 2 ||
                            item.loops.front().id != row;
                   }) ||
      !problem.canPlace(row) || problem.isParallel(row))
    return {};
  Wavefront wavefront(problem, row);
  if (failed(wavefront.skew()))
    return {};
  Sequence best = wavefront.jamRows();
  best.consider(wavefront.vectorizeRows(false));
  // Threads gain too little on tiles to make up for a slower kind of front.
  if (problem.setting->useThreads && best.does("vectorized"))
    best.consider(wavefront.vectorizeRows(true));
  return best;
}
