// The search over loop structures. Each level either distributes the items, or
// keeps them together: as written, in a register tile, or under an outer loop.

#include "Pieces.h"
#include "Problem.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::scop;

/// After so many problems, the rest get only the plans that need no search.
static constexpr unsigned maxEffort = 160;
/// Rows that a strip hands from one distributed statement to the next.
static constexpr int64_t sharedRows = 8;

Sequence scop::planAsWritten(const Problem &problem) {
  return problem.price(nestAsWritten(problem.items));
}

namespace {
class Search {
public:
  Sequence plan(const Problem &problem);

private:
  Sequence planFlat(const Problem &problem);
  Sequence planCycle(const Problem &problem);
  Sequence planUnder(const Problem &problem, unsigned loop, int64_t strip = 1);
  Sequence planShared(const Problem &problem);
  Sequence planGroups(const Problem &problem,
                      ArrayRef<SmallVector<unsigned>> groups);

  unsigned effort = 0;
  /// Strips are not cut again.
  bool inStrip = false;
};
} // namespace

/// The items stay together, and there is no search further in.
Sequence Search::planFlat(const Problem &problem) {
  Sequence best = planAsWritten(problem);
  best.consider(planTile(problem));
  return best;
}

Sequence Search::planUnder(const Problem &problem, unsigned loop,
                           int64_t strip) {
  if (effort > maxEffort || !problem.canPlace(loop))
    return {};
  bool wasInStrip = std::exchange(inStrip, inStrip || strip > 1);
  Sequence inner = plan(problem.place(loop, strip));
  inStrip = wasInStrip;
  Sequence whole = problem.price(wrapInLoop(std::move(inner.plans)));
  whole.inherit(inner);
  return whole;
}

/// Threads share out the outermost loop, and each runs the best plan for the
/// rest. This comes first, as it forks least and keeps each thread's data its
/// own.
Sequence Search::planShared(const Problem &problem) {
  constexpr double minTrips = 8;
  SmallVector<unsigned> common = problem.getCommonLoops();
  if (!problem.setting->useThreads || common.empty() ||
      problem.getHeaviest().loops.size() < 3 ||
      !problem.canShare(common.front()) ||
      problem.getHeaviest().getTrips(common.front()) < minTrips)
    return {};
  llvm::SaveAndRestore alone(problem.setting->useThreads, false);
  Sequence inner = plan(problem.place(common.front()));
  Sequence whole =
      problem.price(wrapInLoop(std::move(inner.plans), {.parallel = true}));
  whole.inherit(inner);
  whole.note("threaded");
  return whole;
}

/// For items that cannot be distributed.
Sequence Search::planCycle(const Problem &problem) {
  Sequence best = planShared(problem);
  best.consider(planFlat(problem));
  SmallVector<unsigned> common = problem.getCommonLoops();
  const Item &heaviest = problem.getHeaviest();
  if (common.empty() || heaviest.loops.size() < 2)
    return best;

  // Placing a loop that carries dependences may free the others, and placing
  // any loop may let the items be distributed.
  auto *carrier = llvm::find_if(
      common, [&](unsigned loop) { return !problem.isParallel(loop); });
  size_t parallelCount = llvm::count_if(
      common, [&](unsigned loop) { return problem.isParallel(loop); });
  size_t writtenDims = 0;
  for (const Walk &walk : heaviest.work->walks)
    if (AccessOp(walk.access).isWrite())
      writtenDims = llvm::count_if(heaviest.loops, [&](const Loop &loop) {
        return walk.dims & dimBit(loop.dim);
      });
  // A lone statement is done once each output it indexes is parallel.
  if (problem.items.size() == 1 &&
      parallelCount >= std::max<size_t>(writtenDims, 1))
    return best;

  bool placesCarrier = carrier != common.end() && problem.canPlace(*carrier);
  best.consider(planUnder(problem, placesCarrier ? *carrier : common.front()));
  if (effort > maxEffort || inStrip)
    return best;
  // Other sizes are guessed for the sake of time tiles alone.
  if (problem.setting->guess == 0)
    best.consider(planWavefront(problem));
  inStrip = true;
  auto planPart = [&](const Problem &part) { return plan(part); };
  best.consider(planBlocks(problem, planPart));
  best.consider(planTimeTiles(problem, planPart));
  inStrip = false;
  return best;
}

/// Whether `group` is a border that tiles would not suit: one without inner
/// loops has too little work, and a frame is mostly a hole.
static bool isPlainBorder(const Problem &problem, ArrayRef<unsigned> group) {
  return !problem.setting->isSettled &&
         llvm::all_of(group, [&](unsigned index) {
           const Item &item = problem.items[index];
           return item.isBorder() && (item.loops.size() <= 2 ||
                                      countOf(item.domain.n_basic_set()) > 1);
         });
}

/// Whether `group` has both borders and other items. A tile over them would run
/// the borders, masked, everywhere.
static bool mixesBorders(const Problem &problem, ArrayRef<unsigned> group) {
  return !llvm::all_equal(llvm::map_range(
      group, [&](unsigned index) { return problem.items[index].isBorder(); }));
}

/// Plans each group, and fuses it with the one before where that is faster.
Sequence Search::planGroups(const Problem &problem,
                            ArrayRef<SmallVector<unsigned>> groups) {
  Sequence done, open;
  SmallVector<unsigned> members;
  for (const SmallVector<unsigned> &group : groups) {
    bool isBorder = isPlainBorder(problem, group);
    Problem part = problem.select(group);
    Sequence own = isBorder ? planAsWritten(part) : planCycle(part);
    if (!members.empty()) {
      llvm::append_range(members, group);
      llvm::sort(members);
      Problem both = problem.select(members);
      if (isPlainBorder(problem, members)) {
        open = planAsWritten(both);
        continue;
      }
      if (!isBorder && !mixesBorders(problem, members) &&
          both.sharesIterations()) {
        Sequence fused = planFlat(both);
        if (fused.cycles < open.cycles + own.cycles) {
          open = std::move(fused);
          continue;
        }
      }
      done.append(std::move(open));
    }
    members = group;
    open = std::move(own);
  }
  done.append(std::move(open));
  return done;
}

Sequence Search::plan(const Problem &problem) {
  ++effort;
  if (problem.setting->model.hasFailed())
    return planAsWritten(problem);
  SmallVector<SmallVector<unsigned>> groups = problem.distribute();
  if (groups.size() == 1)
    return planCycle(problem);

  Sequence best = planShared(problem);

  best.consider(planAsWritten(problem));
  best.consider(planGroups(problem, groups));
  // Groups that walk the same rows can share them in the cache.
  SmallVector<unsigned> common = problem.getCommonLoops();
  if (!common.empty() && !inStrip && problem.getHeaviest().loops.size() == 2)
    best.consider(planUnder(problem, common.front(), sharedRows));
  return best;
}

/// The items by their outermost loops.
static SmallVector<SmallVector<unsigned>> findNests(const Problem &problem) {
  SmallVector<SmallVector<unsigned>> nests;
  for (auto [index, item] : llvm::enumerate(problem.items)) {
    if (index == 0 || item.loops.empty() ||
        !problem.items[index - 1].find(item.loops.front().id))
      nests.emplace_back();
    nests.back().push_back(index);
  }
  return nests;
}

Sequence scop::planBest(const Problem &problem) {
  Sequence whole;
  for (ArrayRef<unsigned> nest : findNests(problem)) {
    Problem part = problem.select(nest);
    const Item &first = part.items.front();
    bool hasInnerLoops = llvm::any_of(
        part.items, [](const Item &item) { return item.loops.size() > 1; });
    bool isKept =
        part.getDepth() == 0
            ? part.setting->isSettled && !first.loops.empty()
            : part.setting->isFixed(first.work->statement) && hasInnerLoops;
    if (!isKept) {
      whole.append(Search().plan(part));
      continue;
    }
    Sequence inner = planBest(part.place(first.loops.front().id));
    whole.append(part.price(wrapInLoop(std::move(inner.plans))));
    whole.inherit(inner);
  }
  return whole;
}
