#include "Misses.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::scop;

static constexpr double lineBytes = 64;
/// Bytes per cycle into the first and the second level of cache.
static constexpr double l1Bandwidth = 48, l2Bandwidth = 14;
/// Prefetchers need this many bytes of a run before they keep up.
static constexpr double prefetchBytes = 384;

namespace {
using Leaves = SmallVector<const Plan *>;

struct Traffic {
  double getMisses(ArrayRef<Plan> plans, unsigned depth, double cacheBytes,
                   double startBytes);
  double getBytes(const Leaves &leaves, unsigned depth, double startBytes,
                  bool perRun) const;

  unsigned rootDepth;
  /// Of the loops from the root down to the plans being priced.
  SmallVector<LoopMarks> marks = {};
};
} // namespace

/// The bytes of the lines that `walk` touches while the dimensions run over
/// `extents`, with `startBytes` more for each separate run of them.
static double getFootprint(const Walk &walk, ArrayRef<double> extents,
                           double startBytes, bool isDense) {
  double points = 1;
  for (auto [dim, extent] : llvm::enumerate(extents))
    points *= walk.dims & dimBit(dim) ? extent : 1;
  if (isDense)
    return points * walk.elementBytes;
  // Indirect accesses tend to stay near each other.
  if (walk.factors.empty())
    return std::min(points * walk.elementBytes * 2, 1e6);

  // From the smallest stride up, a subscript lengthens the run or repeats it.
  // A dimension in several subscripts walks a diagonal, and counts in the
  // first.
  SmallVector<std::pair<double, double>> axes;
  Dims counted = 0;
  for (auto [row, stride] : llvm::zip(walk.factors, walk.strides)) {
    double span = 1, values = 1;
    for (auto [dim, factor, extent] : llvm::enumerate(row, extents))
      if (factor != 0 && !(counted & dimBit(dim))) {
        span += std::abs(factor) * (extent - 1);
        values *= extent;
        counted |= dimBit(dim);
      }
    axes.emplace_back(stride ? std::abs(*stride) : 1e18,
                      stride ? span : std::min(span, values));
  }
  llvm::sort(axes);
  double run = walk.elementBytes, runs = 1;
  for (auto [stride, span] : axes) {
    if (runs == 1 && stride <= std::max(run * 1.25, lineBytes))
      run += stride * (span - 1);
    else
      runs *= span;
  }
  // A divided dimension is taken to alternate, as the planes of a time loop do.
  for (auto [dim, extent] : llvm::enumerate(extents))
    if (walk.irregularDims & dimBit(dim))
      runs *= std::min(extent, 2.0);
  return std::min(runs *
                      (std::max(run + lineBytes / 4, lineBytes) + startBytes),
                  points * (lineBytes + startBytes));
}

/// What the loops from `depth` inward touch: in one run of them, or summed over
/// all their runs.
double Traffic::getBytes(const Leaves &leaves, unsigned depth,
                         double startBytes, bool perRun) const {
  // Accesses that differ only by constants mostly share their lines.
  // The number has a digit for each dimension that moves a subscript.
  llvm::SmallMapVector<std::pair<Value, uint64_t>, double, 8> footprints;
  for (const Plan *leaf : leaves) {
    const Item &item = *leaf->item;
    SmallVector<double> extents(item.extents.size(), 1);
    // An iteration of a marked loop covers a tile's width.
    double runs = 1;
    for (auto [level, step] :
         llvm::enumerate(ArrayRef(item.steps).drop_front(rootDepth))) {
      double inside = step.trips;
      if (rootDepth + level < depth)
        inside =
            std::min<double>(inside, marks[level].lanes * marks[level].copies);
      runs *= step.trips / inside;
      if (step.loop.dim >= 0)
        extents[step.loop.dim] *= inside;
    }
    for (const Step &step : ArrayRef(item.steps).drop_front(depth))
      for (auto [dim, drift] : step.drifts)
        if (dim >= 0)
          extents[dim] += drift * (step.trips - 1);
    for (auto [index, task] : llvm::enumerate(item.work->tasks)) {
      if (task.walk < 0)
        continue;
      const Walk &walk = item.work->walks[task.walk];
      if (leaf->isTransposed &&
          isa<BufferOp>(AccessOp(walk.access).getStorage()))
        continue;
      uint64_t shape = 0;
      auto append = [&](size_t digit) { shape = shape * 257 + digit + 1; };
      for (const auto &row : walk.factors)
        for (auto [dim, factor] : llvm::enumerate(row))
          if (factor != 0 && extents[dim] > 1)
            append(dim);
      bool isDense = llvm::any_of(leaf->packs, [&](const Pack &pack) {
        return depth >= pack.depth && llvm::is_contained(pack.tasks, index);
      });
      if (isDense)
        append(maxDims + index);
      double bytes = getFootprint(walk, extents, startBytes, isDense) *
                     (perRun ? 1 : runs);
      // What is written also has to go back.
      if (!perRun && task.kind == Task::Kind::Store)
        bytes *= 1.5;
      double &largest = footprints[{AccessOp(walk.access).getHandle(), shape}];
      largest = std::max(largest, bytes);
    }
  }
  return llvm::sum_of(llvm::make_second_range(footprints));
}

static bool isShared(const Plan &plan) {
  return plan.marks.parallel || llvm::any_of(plan.children, isShared);
}

/// The bytes that enter a cache. A loop loads each line once if the cache holds
/// what one of its iterations touches.
double Traffic::getMisses(ArrayRef<Plan> plans, unsigned depth,
                          double cacheBytes, double startBytes) {
  double bytes = 0;
  for (const Plan &plan : plans) {
    Leaves leaves;
    forEachLeaf(plan, [&](const Plan &leaf, auto) { leaves.push_back(&leaf); });
    marks.push_back(plan.marks);
    // Separate runs may fall into the same sets, and so take more room. Each
    // thread has its own caches.
    if (plan.item ||
        getBytes(leaves, depth + 1, lineBytes, true) <= cacheBytes * 0.75)
      bytes += getBytes(leaves, depth, startBytes, false) /
               (isShared(plan) ? assumedThreads : 1);
    else
      bytes += getMisses(plan.children, depth + 1, cacheBytes, startBytes) /
               (plan.marks.parallel ? assumedThreads : 1);
    marks.pop_back();
  }
  return bytes;
}

double scop::estimateMissCycles(ArrayRef<Plan> plans, unsigned depth,
                                const Target &target) {
  Traffic traffic{depth};
  return traffic.getMisses(plans, depth, target.l1Bytes, lineBytes / 2) /
             l1Bandwidth +
         traffic.getMisses(plans, depth, target.l2Bytes, prefetchBytes) /
             l2Bandwidth;
}
