// A candidate schedule, cheap enough to build and to price by the hundred.

#ifndef SCOP_SCHEDULING_PLAN_H
#define SCOP_SCHEDULING_PLAN_H

#include "ScopDialect/Analysis/Target.h"
#include "Workload.h"

namespace mlir::scop {

/// A loop that the planner has yet to place, as one statement sees it.
struct Loop {
  /// The same for all statements in the loop.
  unsigned id = 0;
  isl::aff counter;
  /// The dimension of the domain that it runs over; -1 if none.
  int dim = -1;
  /// Whether that dimension goes down as the counter goes up.
  bool descends = false;
  /// Whether its iterations could share vectors where the source has it.
  bool isParallelAsWritten = false;

  static Loop get(unsigned id, isl::aff counter);
};

/// They may have different parameters.
isl::aff addCounters(const isl::aff &a, const isl::aff &b);

/// Where `counter` is before (-1), in (0) or after (1) the block of `size`
/// values from `start` on.
isl::set getSideOfBlock(const isl::aff &counter, const isl::aff &start,
                        int64_t size, int side);

/// Whether the bounds of one of `inner` change along `dim`.
bool isRagged(const isl::set &domain, int dim, Dims inner);

/// A placed loop. With a `strip` it counts floor((counter - origin) / strip).
struct Step {
  Loop loop;
  int64_t strip = 1;
  int64_t origin = 0;
  bool isReversed = false;
  /// An estimate.
  double trips = 1;
  /// Other dimensions that each trip moves, and by how much.
  SmallVector<std::pair<int, int64_t>, 0> drifts = {};

  isl::aff getCounter() const;
};

/// Instances of one statement on their way into a schedule.
struct Item {
  const Workload *work = nullptr;
  isl::set domain;
  /// Outermost first.
  SmallVector<Step, 0> steps;
  /// In the order of the source.
  SmallVector<Loop, 0> loops;
  /// An estimate of how far each dimension runs within the steps so far.
  SmallVector<double> extents;

  const Loop *find(unsigned id) const;
  double getTrips(unsigned id) const;
  double getCount() const;
  bool isBorder() const;
  /// Places a loop, or only its strips if `strip` is above one.
  void place(unsigned id, int64_t strip = 1, int64_t origin = 0);
  /// Places the strips of any loop, which need not be one of `loops`.
  void placeStrips(const Loop &loop, int64_t strip, int64_t origin = 0);
  /// Places the tiles of two permutable loops as two loops: one over diagonals,
  /// and one over the tiles of a diagonal, which are independent.
  void placeWaves(const Loop &outer, int64_t outerStrip, int64_t origin,
                  const Loop &inner, int64_t innerStrip);
  /// { S[i] -> [c0, c1, ...] } for the steps so far.
  isl::map getCounters() const;
};

/// Values of a statement that are computed ahead into a dense buffer.
struct Pack {
  /// Indices of tasks.
  SmallVector<unsigned> roots;
  /// The tasks that the statement is then spared, the roots included.
  SmallVector<unsigned> tasks;
  /// The number of loops around the copying.
  unsigned depth = 0;
  /// The dimension that is contiguous in the buffer.
  int dim = -1;
};

/// A tree like `ScheduleNode`.
struct Plan {
  /// Set for a leaf, with all its loops placed.
  std::optional<Item> item;
  SmallVector<Pack, 0> packs;
  /// Whether the last two loops work on transposed copies of the arrays that
  /// are not contiguous across the lanes.
  bool isTransposed = false;

  LoopMarks marks;
  std::vector<Plan> children;
};

/// Plans that run one after the other.
struct Sequence {
  std::vector<Plan> plans;
  /// An estimate for one iteration of the loops around them.
  double cycles = std::numeric_limits<double>::infinity();
  /// What was done, in the words of a remark.
  SmallVector<StringRef> techniques;
  /// How long the innermost loop must be for the plans to pay.
  int64_t minExtent = 0;

  void append(Sequence other);
  void note(StringRef technique);
  bool does(StringRef technique) const {
    return llvm::is_contained(techniques, technique);
  }
  /// Takes on the techniques and the needs of a part.
  void inherit(const Sequence &part);
  /// Takes `other` if it is faster by a margin, since later ones are fancier.
  void consider(Sequence other);
};

/// Calls `visit` on each leaf, with the marks of the loops down to it.
void forEachLeaf(ArrayRef<Plan> plans,
                 function_ref<void(const Plan &, ArrayRef<LoopMarks>)> visit);

/// The loops that `items` have left, nested as in the source.
std::vector<Plan> nestAsWritten(std::vector<Item> items);

/// A single loop around `body`, whose leaves have placed it.
std::vector<Plan> wrapInLoop(std::vector<Plan> body, LoopMarks marks = {});

/// What a plan stands for. The original code keeps in memory what it had there,
/// and may have something that stops LLVM's vectorizer.
enum class Code { New, Original, ScalarOriginal };

struct Cycles {
  double all = 0;
  /// Without the cache misses, as for small arrays.
  double inCache = 0;

  Cycles operator*(double factor) const {
    return {all * factor, inCache * factor};
  }
};

/// The cycles that `plans` take, under `depth` loops that the caller placed.
Cycles estimateCycles(ArrayRef<Plan> plans, unsigned depth,
                      const Target &target, Code code = Code::New);

/// Makes `plans` the region's schedule, with its packing and its accumulators.
void applyPlans(Model &model, ArrayRef<Plan> plans, const Target &target);

} // namespace mlir::scop

#endif
