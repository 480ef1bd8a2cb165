// Prices a plan: the slower of its arithmetic and its cache misses, plus a part
// of the other. The figures need only rank plans.

#include "Misses.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::scop;
using Kind = Task::Kind;

/// Ops that a core looks ahead, which lets short chains overlap.
static constexpr double lookAhead = 160;
static constexpr double loopEntryCycles = 4, forkCycles = 8000;
static constexpr double branchSlots = 2, jammedBranchSlots = 14;
static constexpr double indirectRowSlots = 12, pieceSlots = 3;

namespace {
/// The instances of a statement that one trip of its innermost loop runs.
struct Tile {
  int vectorDim = -1;
  double lanes = 1;
  /// Copies along each dimension that has several.
  SmallVector<std::pair<int, double>, 2> copies;

  double getCopies(Dims dims) const {
    double count = 1;
    for (auto [dim, own] : copies)
      count *= dims & dimBit(dim) ? own : 1;
    return count;
  }
};

/// What one trip asks of a core.
struct Demand {
  double slots = 0, loads = 0, stores = 0, latency = 0, registers = 0;

  double getOps() const { return slots + loads + stores; }
};

class Estimator {
public:
  Estimator(unsigned depth, const Target &target, Code code)
      : rootDepth(depth), target(target), code(code) {}

  double getArithmetic(ArrayRef<Plan> plans);

private:
  double getRuns(const Item &item, unsigned depth) const;
  Demand getDemand(const Plan &leaf, const Tile &tile, int innerDim,
                   double innerTrips) const;
  double getLeafCycles(ArrayRef<const Plan *> leaves, bool vectorizeInnermost);
  double getPackCycles(const Plan &leaf) const;
  double getTranspositionCycles(const Plan &leaf) const;

  unsigned rootDepth;
  const Target &target;
  Code code;
  /// Of the loops from the root down to the plans being priced.
  SmallVector<LoopMarks> marks;
};
} // namespace

static bool isPacked(const Plan &leaf, unsigned task) {
  return llvm::any_of(leaf.packs, [&](const Pack &pack) {
    return llvm::is_contained(pack.tasks, task);
  });
}

static bool isPackRoot(const Plan &leaf, unsigned task) {
  return llvm::any_of(leaf.packs, [&](const Pack &pack) {
    return llvm::is_contained(pack.roots, task);
  });
}

/// Whether a read gets its value in a register from an earlier iteration.
static bool isCarried(const Plan &leaf, int walk, int innerDim) {
  const Workload &work = *leaf.item->work;
  return walk >= 0 && leaf.item->steps.back().loop.dim == innerDim &&
         work.walks[walk].mayBeBatched &&
         llvm::any_of(work.recurrences, [&](const Recurrence &recurrence) {
           return recurrence.walk == walk && !recurrence.accumulates &&
                  (recurrence.dims & dimBit(innerDim));
         });
}

/// How often the code under `depth` loops runs.
double Estimator::getRuns(const Item &item, unsigned depth) const {
  double runs = 1;
  for (unsigned level = rootDepth; level < depth; ++level)
    runs *= item.steps[level].trips;
  return runs;
}

Demand Estimator::getDemand(const Plan &leaf, const Tile &tile, int innerDim,
                            double innerTrips) const {
  const Workload &work = *leaf.item->work;
  auto getWidth = [&](Dims dims, unsigned bits) {
    return dims & dimBit(tile.vectorDim)
               ? std::ceil(tile.lanes * bits / target.vectorBits)
               : 1.0;
  };
  Demand demand;
  Dims tileDims = dimBit(tile.vectorDim);
  for (auto [dim, copies] : tile.copies)
    tileDims |= dimBit(dim);
  double shared = 0;

  for (auto [index, task] : llvm::enumerate(work.tasks)) {
    bool isVector = task.dims & dimBit(tile.vectorDim);
    double width = getWidth(task.dims, task.bits);
    double count = tile.getCopies(task.dims);
    // Vectors that several copies use stay in registers meanwhile.
    if ((task.kind == Kind::Load || isPackRoot(leaf, index)) && isVector &&
        (~task.dims & tileDims) && (task.dims & dimBit(innerDim)))
      shared +=
          isPacked(leaf, index) && !isPackRoot(leaf, index) ? 0 : count * width;
    // Jammed rows of a stencil load each other's neighbours.
    for (auto [dim, copies] : tile.copies)
      if (task.kind == Kind::Load && dim != tile.vectorDim &&
          (work.walks[task.walk].repeats & task.dims & dimBit(dim)))
        count /= copies;
    // Without masks, a conditional access is made lane by lane on each trip.
    bool isLaneWise =
        isVector && task.walk >= 0 &&
        (work.walks[task.walk].guardDims & dimBit(tile.vectorDim)) &&
        !target.canMask(work.walks[task.walk].elementBytes);
    if (isLaneWise)
      count = tile.getCopies(~Dims(0));
    else if (!(task.dims & dimBit(innerDim)) ||
             (tileDims && isCarried(leaf, task.walk, innerDim)))
      count /= innerTrips;
    if (isPacked(leaf, index)) {
      demand.loads += isPackRoot(leaf, index) ? count * width : 0;
      continue;
    }

    switch (task.kind) {
    case Kind::Free:
      break;
    case Kind::Arithmetic:
      demand.slots +=
          count * (isVector ? width : task.scalarParts) * task.slots;
      // Jamming interleaves the histories by which branches are predicted.
      if (tile.lanes == 1 && isa<scf::IfOp>(task.op))
        demand.slots += count * (tileDims ? jammedBranchSlots : branchSlots);
      break;
    case Kind::Division:
      demand.slots += count * width * task.slots *
                      (isVector ? std::max(1.0, target.vectorBits / 384.0) : 1);
      break;
    case Kind::Call:
      demand.slots += count * (isVector ? tile.lanes * 1.1 : 1) * task.slots;
      break;
    case Kind::Load:
    case Kind::Store: {
      const Walk &walk = work.walks[task.walk];
      double &transfers =
          task.kind == Kind::Load ? demand.loads : demand.stores;
      int64_t gap = walk.getShortGap(tile.vectorDim);
      bool isIrregular = walk.irregularDims & dimBit(tile.vectorDim);
      auto transferLanes = [&](double slots) {
        transfers += count * tile.lanes;
        demand.slots += count * tile.lanes * slots;
      };
      // A tile tests all the formulas, in 64 bits.
      if (tileDims && code == Code::New && walk.pieces > 1)
        demand.slots +=
            count * getWidth(task.dims, 64) * walk.pieces * pieceSlots;
      if (!isVector) {
        transfers += count;
      } else if (isLaneWise) {
        transferLanes(3);
      } else if (leaf.isTransposed &&
                 walk.isTransposable(tile.vectorDim, innerDim)) {
        transfers += count * width * 1.5;
      } else if (walk.isContiguous(tile.vectorDim)) {
        // Unaligned vectors often straddle two lines.
        transfers += count * width * (1 + target.vectorBits / 1024.0);
        // Prefetchers cannot foresee an indirect row, so each visit to one
        // waits, however many vectors it then takes.
        if (walk.factors.empty())
          demand.slots +=
              count / tile.getCopies(dimBit(tile.vectorDim)) * indirectRowSlots;
      } else if (code != Code::New && gap > 1) {
        // LLVM loads the gaps too, and once for all the neighbours.
        transfers += count * width * 2;
        demand.slots += count * width;
      } else if (target.hasMasks && gap > 1) {
        transfers += count * width * gap * 2;
        demand.slots += count * width * gap;
      } else if (!isIrregular && tile.lanes >= transposedColumns &&
                 walk.isStreamed(innerDim)) {
        // Past a few dozen rows at once, addresses spill and prefetchers give
        // up.
        double crowding =
            std::max(1.0, tile.getCopies(task.dims) * tile.lanes / 32);
        transfers += count * tile.lanes / transposedColumns * crowding;
        demand.slots += count * (tile.lanes / transposedColumns + 2 * width);
      } else {
        // An irregular lane's address has to be taken out of a vector.
        transferLanes(isIrregular ? 3 : 1.5);
      }
      break;
    }
    }
  }

  // Long bodies need room for their intermediate values too.
  demand.registers = shared + std::min(work.tasks.size() / 6.0, 8.0);
  for (const Recurrence &recurrence : work.recurrences) {
    if (!(recurrence.dims & dimBit(innerDim)))
      continue;
    // A tile passes values between iterations through memory, lane by lane if
    // they are apart. LLVM has already turned that into registers in the
    // original.
    double detour = 0;
    if (recurrence.walk >= 0 && !recurrence.accumulates && tileDims &&
        !isCarried(leaf, recurrence.walk, innerDim))
      detour = tile.lanes > 1 &&
                       !work.walks[recurrence.walk].isContiguous(tile.vectorDim)
                   ? 24
                   : 8;
    // A read that never was a scalar is one that LLVM could not keep in a
    // register.
    if (recurrence.walk >= 0 && code != Code::New && recurrence.accumulates &&
        !AccessOp(work.walks[recurrence.walk].access).getOriginalAttr())
      detour = 8;
    if (code == Code::New || !recurrence.isPredicted)
      demand.latency = std::max(demand.latency, recurrence.latency + detour);
    demand.registers +=
        tile.getCopies(~Dims(0)) * getWidth(~Dims(0), recurrence.bits);
  }
  return demand;
}

/// `leaves` share their innermost loop, so their chains overlap.
double Estimator::getLeafCycles(ArrayRef<const Plan *> leaves,
                                bool vectorizeInnermost) {
  double busy = 0, waiting = 0, entering = 0, registers = 0;
  for (const Plan *leaf : leaves) {
    const Item &item = *leaf->item;
    SmallVector<LoopMarks> own = marks;
    if (vectorizeInnermost)
      own.back() = {target.vectorBits / item.work->bits, 1, false};

    Tile tile;
    int innerDim = -1;
    double trips = 1, innerTrips = 1;
    for (auto [step, mark] :
         llvm::zip(ArrayRef(item.steps).drop_front(rootDepth), own)) {
      if (mark.lanes > 1) {
        tile.vectorDim = step.loop.dim;
        tile.lanes = mark.lanes;
      }
      if (mark.copies > 1)
        tile.copies.emplace_back(step.loop.dim, mark.copies);
      double width = mark.lanes * mark.copies;
      double own = width == 1 ? step.trips : std::ceil(step.trips / width);
      trips *= own;
      if (own > 1) {
        innerDim = step.loop.dim;
        innerTrips = own;
      }
    }

    Demand demand = getDemand(*leaf, tile, innerDim, innerTrips);
    double cycles = std::max({demand.slots / 2, demand.loads / 2, demand.stores,
                              demand.getOps() / 4.5});
    if (code != Code::New && !vectorizeInnermost) {
      cycles /= item.work->unrolledLanes;
      demand.latency /= item.work->unrolledLanes;
    }
    double overlap =
        std::clamp(lookAhead / (innerTrips * (demand.getOps() + 2)), 1.0, 8.0);
    busy +=
        trips * (cycles + 0.25 + std::min(demand.getOps() / 50, cycles / 11));
    if (!vectorizeInnermost)
      waiting = std::max(waiting, trips * demand.latency / overlap);
    // LLVM ends its vector loops with narrower and scalar ones.
    double perEntry =
        loopEntryCycles + (vectorizeInnermost ? 8 + 3 * cycles : 0);
    entering = std::max(entering, trips / innerTrips * perEntry);
    // Each spilled register is stored and loaded on every trip.
    registers += demand.registers;
    double spare = target.vectorRegisters - (target.hasFma ? 0.5 : 1.5);
    busy += trips * std::max(0.0, registers - spare) * 1.5;
  }
  return std::max(busy, waiting) + 0.1 * std::min(busy, waiting) + entering;
}

double Estimator::getPackCycles(const Plan &leaf) const {
  const Item &item = *leaf.item;
  double lanes = double(target.vectorBits) / item.work->bits, cycles = 0;
  for (const Pack &pack : leaf.packs) {
    Dims dims = 0;
    double perElement = 0;
    for (unsigned index : pack.tasks) {
      const Task &task = item.work->tasks[index];
      dims |= task.dims;
      if (task.kind == Kind::Load)
        perElement += item.work->walks[task.walk].isContiguous(pack.dim)
                          ? 3 / lanes
                          : 0.6;
      perElement += task.slots / 2 / (task.kind == Kind::Call ? 1 : lanes);
    }
    double elements = getRuns(item, pack.depth);
    for (const Step &step : ArrayRef(item.steps).drop_front(pack.depth))
      elements *= dims & dimBit(step.loop.dim) ? step.trips : 1;
    cycles += elements * perElement;
  }
  return cycles;
}

/// Each table is copied once, in or out. Of a buffer, only the edges are.
double Estimator::getTranspositionCycles(const Plan &leaf) const {
  constexpr double perElement = 0.5;
  const Item &item = *leaf.item;
  if (!leaf.isTransposed)
    return 0;
  SmallPtrSet<Operation *, 4> copies;
  for (Walk walk : item.work->walks)
    if (isa<ArrayOp>(walk.access.getStorage()) &&
        walk.isTransposable(item.steps.back().loop.dim,
                            item.steps.end()[-2].loop.dim))
      copies.insert(walk.access.getStorage());
  return copies.size() * perElement * getRuns(item, item.steps.size());
}

/// Whether LLVM would vectorize the innermost loop of `leaf` by itself.
static bool suitsLLVM(const Plan *leaf) {
  const Item &item = *leaf->item;
  const Loop &loop = item.steps.back().loop;
  auto carried =
      llvm::make_filter_range(item.work->recurrences, [&](const Recurrence &r) {
        return r.dims & dimBit(loop.dim);
      });
  bool isReduction =
      !carried.empty() && llvm::all_of(carried, [](const Recurrence &r) {
        return r.isReorderable;
      });
  return item.work->suitsLLVM && (loop.isParallelAsWritten || isReduction);
}

/// Whether some of `leaves` run only at a border, so that their loop has tests.
static bool mixesBorders(ArrayRef<const Plan *> leaves) {
  return !llvm::all_equal(llvm::map_range(
      leaves, [](const Plan *leaf) { return leaf->item->isBorder(); }));
}

/// Whether `leaves` read one row of an array and write another. LLVM then needs
/// a test for overlap, which may span all rows and fail.
static bool crossesRows(ArrayRef<const Plan *> leaves) {
  SmallVector<const Walk *> walks;
  for (const Plan *leaf : leaves)
    llvm::append_range(walks,
                       llvm::make_pointer_range(leaf->item->work->walks));
  for (const Walk *write : walks)
    for (const Walk *read : walks)
      if (AccessOp first = write->access, second = read->access;
          first.isWrite() && first.getHandle() == second.getHandle() &&
          write->offsets.size() > 1 && read->offsets.size() > 1 &&
          ArrayRef(write->offsets).drop_back() !=
              ArrayRef(read->offsets).drop_back())
        return true;
  return false;
}

double Estimator::getArithmetic(ArrayRef<Plan> plans) {
  double cycles = 0;
  SmallVector<const Plan *> leaves;
  for (const Plan &plan : plans) {
    if (plan.item) {
      leaves.push_back(&plan);
      cycles += getPackCycles(plan) + getTranspositionCycles(plan);
      continue;
    }
    marks.push_back(plan.marks);
    double inner = getArithmetic(plan.children);
    marks.pop_back();
    if (plan.marks.parallel) {
      const Plan *first = &plan;
      while (!first->item)
        first = &first->children.front();
      inner = inner / assumedThreads +
              forkCycles * getRuns(*first->item, rootDepth + marks.size());
    }
    cycles += inner;
  }

  double own = getLeafCycles(leaves, false);
  if (code != Code::ScalarOriginal && !marks.empty() &&
      leaves.size() == plans.size() && marks.back().copies == 1 &&
      llvm::all_of(leaves, suitsLLVM) && !mixesBorders(leaves) &&
      (code != Code::New || !crossesRows(leaves)) &&
      llvm::all_of(marks, [](LoopMarks m) { return m.lanes == 1; }))
    own = std::min(own, getLeafCycles(leaves, true));
  return cycles + own;
}

Cycles scop::estimateCycles(ArrayRef<Plan> plans, unsigned depth,
                            const Target &target, Code code) {
  double arithmetic = Estimator(depth, target, code).getArithmetic(plans);
  double memory = estimateMissCycles(plans, depth, target);
  return {std::max(arithmetic, memory) + 0.3 * std::min(arithmetic, memory),
          arithmetic};
}
