// Wavefronts for two loops that both carry dependences.

#include "Problem.h"

using namespace mlir;
using namespace mlir::scop;

/// A row's chain must take this many cycles, or the core overlaps rows by
/// itself and partial fronts eat the gain.
static constexpr double minChainCycles = 512;

/// Strips of `rows`, the fronts across each, and the rows of a front jammed. If
/// `isolates`, the fronts that meet every row get a loop of their own, in which
/// nothing but the addresses changes.
static std::vector<Plan> nestFronts(const Problem &problem, unsigned row,
                                    unsigned front, unsigned rows,
                                    bool isolates) {
  std::vector<Item> items = problem.items;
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

  const Item &lead = items[&problem.getHeaviest() - problem.items.data()];
  auto getFronts = [&](int64_t position) {
    const Step &strip = lead.steps[lead.steps.size() - 2];
    isl::aff wanted =
        strip.getCounter().scale(rows).add_constant(origin + position);
    return lead.domain.intersect(lead.find(row)->counter.eq_set(wanted))
        .apply(lead.getCounters());
  };
  isl::set full = getFronts(0).intersect(getFronts(rows - 1)).coalesce();
  // { [..., strip, front] -> [..., strip, an earlier front] }
  unsigned last = lead.steps.size() - 1;
  isl::map earlier = isl::map::universe(full.space().map_from_set());
  for (unsigned dim = 0; dim < last; ++dim)
    earlier = earlier.equate(isl::dim::in, dim, isl::dim::out, dim);
  earlier = earlier.order_lt(isl::dim::out, last, isl::dim::in, last);
  isl::set before = full.apply(earlier).subtract(full).coalesce();
  if (countOf(full.n_basic_set()) != 1 ||
      !before.is_disjoint(full.apply(earlier.reverse())).is_true())
    return wrapInLoop(nest({}, rows));

  std::vector<Plan> phases = nest(before, 1);
  llvm::append_range(phases, nest(full, rows));
  llvm::append_range(phases,
                     nest(full.unite(before).coalesce().complement(), 1));
  return wrapInLoop(std::move(phases));
}

Sequence scop::planWavefront(const Problem &problem) {
  SmallVector<unsigned> loops = problem.getCommonLoops();
  if (loops.size() != 2 || !problem.isPerfect() || problem.hasOpenScalars() ||
      !problem.canPlace(loops[0]) || problem.isParallel(loops[0]))
    return {};
  unsigned row = loops[0], front = loops[1];

  // Lag each row until the fronts carry every dependence between rows.
  constexpr unsigned maxLag = 4;
  Problem skewed{problem.setting, problem.items, problem.edges};
  for (unsigned lag = 1; lag <= maxLag; ++lag) {
    for (Item &item : skewed.items) {
      item.loops[1].counter = item.loops[1].counter.add(item.loops[0].counter);
      item.loops[1].isParallelAsWritten = false;
    }
    skewed.motions.clear();
    if (!skewed.canPlace(front) || !skewed.place(front).isParallel(row))
      continue;

    Sequence best;
    for (unsigned rows : {2, 4, 8}) {
      Sequence fronts =
          problem.price(nestFronts(skewed, row, front, rows, false));
      if (fronts.cycles < best.cycles * 0.9) {
        best = std::move(fronts);
        best.plans = nestFronts(skewed, row, front, rows, true);
      }
    }
    double latency = 2;
    for (const Recurrence &recurrence : problem.getHeaviest().work->recurrences)
      latency = std::max(latency, recurrence.latency);
    best.minExtent = minChainCycles / latency;
    best.techniques = {"skewed", "jammed"};
    return best;
  }
  return {};
}
