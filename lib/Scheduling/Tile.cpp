// The search for a register tile: which parallel loop goes across the lanes,
// which is jammed, by how much, and what is blocked and packed around them.
//
// Lanes and copies are independent outputs, so each keeps its own order of
// operations. The loops that are not parallel stay inside the tile as written.

#include "Problem.h"

using namespace mlir;
using namespace mlir::scop;

/// Strips of the first inner loop when streaming: as many rows as prefetchers
/// follow at once.
static constexpr int64_t streamRows = 8;
/// Each visit to one of those rows should take whole cache lines.
static constexpr unsigned minStreamBits = 1024;
/// Terms computed ahead at once: few enough that the core overlaps them with
/// the chain that takes them.
static constexpr int64_t stagedTerms = 128;
/// Bounds the code that one tile becomes.
static constexpr size_t maxTileTasks = 700;

namespace {
struct Shape {
  std::optional<unsigned> vectorLoop, jamLoop;
  unsigned lanes = 1, vectors = 1, rows = 1;
  /// Without a jammed loop, the loop inside the tile that reuses what is
  /// packed.
  std::optional<unsigned> reuseLoop = {};
  /// Whether the vector loop goes outside the jammed one, so that a panel of
  /// columns stays in the cache while the rows pass.
  bool isPanel = false;
  /// Strip sizes of the first inner loop and of the jammed loop; 0 for none.
  int64_t innerStrip = 0, rowStrip = 0;
  /// The panels that are packed together.
  int64_t panels = 1;
  bool packsColumns = false, packsRows = false;
};

class TileSearch {
public:
  explicit TileSearch(const Problem &problem);
  Sequence run();

private:
  void tryLoops(Shape shape);
  void tryPanels(Shape shape);
  void tryInnerReuse(Shape shape);
  Sequence build(const Shape &shape);
  std::optional<Pack> findPack(const Item &item, unsigned along,
                               std::optional<unsigned> across);
  Sequence stageTerms();
  bool isStable(const Item &item, const Walk &walk);
  bool runsBackwards(unsigned loop) const;
  bool streamsRows(unsigned vectorLoop) const;
  int64_t getOrigin(unsigned loop);

  const Problem &problem;
  const Target &target;
  const Item &heaviest;
  SmallVector<unsigned> parallel;
  /// The first loop inside the tile, if its strips can go outside.
  std::optional<unsigned> blockable;
  size_t taskCount = 0;
  DenseMap<const Walk *, bool> stability;
  DenseMap<unsigned, int64_t> origins;
  Sequence best;
};
} // namespace

TileSearch::TileSearch(const Problem &problem)
    : problem(problem), target(problem.setting->target),
      heaviest(problem.getHeaviest()) {
  SmallVector<unsigned> common = problem.getCommonLoops();
  for (unsigned loop : common)
    if (problem.isParallel(loop))
      parallel.push_back(loop);
  for (unsigned loop : common)
    if (!llvm::is_contained(parallel, loop)) {
      if (!parallel.empty() && problem.canPlace(loop))
        blockable = loop;
      break;
    }
  for (const Item &item : problem.items)
    taskCount += item.work->tasks.size();
}

int64_t TileSearch::getOrigin(unsigned loop) {
  auto [entry, isNew] = origins.try_emplace(loop);
  if (isNew)
    entry->second = problem.getOrigin(loop);
  return entry->second;
}

/// Whether most contiguous accesses would go down in memory along `loop`.
bool TileSearch::runsBackwards(unsigned loop) const {
  const Loop &own = *heaviest.find(loop);
  int balance = 0;
  for (const Walk &walk : heaviest.work->walks)
    if (walk.isContiguous(own.dim))
      balance += *walk.getStride(own.dim) > 0 ? 1 : -1;
  return balance != 0 && (balance < 0) != own.descends;
}

/// Whether the lanes lie along rows that the blockable loop passes through.
bool TileSearch::streamsRows(unsigned vectorLoop) const {
  return llvm::any_of(heaviest.work->walks, [&](const Walk &walk) {
    return walk.getShortGap(heaviest.find(vectorLoop)->dim) != 0 &&
           (walk.dims & dimBit(heaviest.find(*blockable)->dim));
  });
}

/// Whether the items write nothing that `walk` reads while they run.
bool TileSearch::isStable(const Item &item, const Walk &walk) {
  auto [entry, isNew] = stability.try_emplace(&walk, true);
  if (!isNew)
    return entry->second;
  Model &model = problem.setting->model;
  AccessOp read = walk.access;
  // { [outer counters] -> A[a] }
  auto getTouched = [&](const Item &owner, AccessOp access) {
    return model.getElements(access)
        .intersect_domain(owner.domain)
        .apply_domain(owner.getCounters());
  };
  bool stable = read.isCertain() && !model.isPartial(read);
  for (const Item &other : problem.items)
    for (const Walk &rival : other.work->walks)
      if (AccessOp write = rival.access;
          write.isWrite() && write.getHandle() == read.getHandle())
        stable = stable && getTouched(item, read)
                               .is_disjoint(getTouched(other, write))
                               .is_true();
  return entry->second = stable;
}

/// The largest expressions that change `along` one loop and with the loops
/// inside the tile, but not `across` the other.
std::optional<Pack> TileSearch::findPack(const Item &item, unsigned along,
                                         std::optional<unsigned> across) {
  const Workload &work = *item.work;
  Dims inner = 0;
  for (const Loop &loop : item.loops)
    if (!llvm::is_contained(parallel, loop.id))
      inner |= dimBit(loop.dim);
  Dims alongBit = dimBit(item.find(along)->dim);
  Dims acrossBit = across ? dimBit(item.find(*across)->dim) : 0;

  SmallVector<bool> movable;
  for (const Task &task : work.tasks) {
    Operation *op = task.op;
    bool moves = !(task.dims & acrossBit) && op->getNumResults() == 1 &&
                 op->getParentOp() == work.statement;
    if (task.kind == Task::Kind::Load)
      moves = moves && isStable(item, work.walks[task.walk]);
    else
      moves = moves && op->getNumRegions() == 0 &&
              (isMemoryEffectFree(op) || op->hasAttr(unorderedAttrName)) &&
              (task.isData || task.dims == 0) &&
              (task.kind != Task::Kind::Free || task.operands.empty()) &&
              llvm::none_of(op->getOperands(), [&](Value operand) {
                return isa<BlockArgument>(operand) &&
                       operand.getParentBlock() == op->getBlock();
              });
    movable.push_back(moves && llvm::all_of(task.operands, [&](unsigned i) {
                        return movable[i];
                      }));
  }

  Pack pack;
  pack.dim = item.find(along)->dim;
  SmallVector<bool> isNeeded(work.tasks.size()), isMoved(work.tasks.size());
  for (size_t index : llvm::reverse(llvm::seq(work.tasks.size()))) {
    const Task &task = work.tasks[index];
    if (isNeeded[index] && movable[index] &&
        (across || task.kind != Task::Kind::Load) && (task.dims & alongBit) &&
        ((task.dims & inner) || (acrossBit & inner)) &&
        task.op->getResult(0).getType().isIntOrFloat() &&
        !task.op->getResult(0).getType().isInteger(1)) {
      pack.roots.push_back(index);
      isMoved[index] = true;
    } else if (isNeeded[index] || !isMoved[index]) {
      for (unsigned operand : task.operands)
        isNeeded[operand] = true;
    }
    if (!isMoved[index])
      continue;
    pack.tasks.push_back(index);
    for (unsigned operand : task.operands)
      isMoved[operand] = true;
  }
  if (pack.roots.empty())
    return std::nullopt;
  return pack;
}

static void addPacks(std::vector<Plan> &plans,
                     ArrayRef<SmallVector<Pack, 0>> packs, unsigned &next) {
  for (Plan &plan : plans) {
    if (plan.item)
      plan.packs = packs[next++];
    addPacks(plan.children, packs, next);
  }
}

Sequence TileSearch::build(const Shape &shape) {
  std::vector<Item> items = problem.items;
  SmallVector<SmallVector<Pack, 0>> packs(items.size());
  SmallVector<LoopMarks> nest;
  bool wantsThreads = problem.setting->useThreads;
  auto place = [&](unsigned loop, int64_t strip, LoopMarks marks = {}) {
    bool reverses = loop == shape.vectorLoop && runsBackwards(loop);
    int64_t origin = strip > 1 && !reverses ? getOrigin(loop) : 0;
    for (Item &item : items) {
      item.place(loop, strip, origin);
      item.steps.back().isReversed = reverses;
    }
    double trips = items[&heaviest - problem.items.data()].steps.back().trips;
    if (llvm::is_contained(parallel, loop) &&
        trips >= 4 * marks.lanes * marks.copies)
      marks.parallel = std::exchange(wantsThreads, false);
    nest.push_back(marks);
  };
  auto pack = [&](unsigned along, unsigned across, bool isForLanes) {
    bool found = false;
    for (auto [item, own] : llvm::zip(problem.items, packs)) {
      std::optional<Pack> pack;
      if (item.find(across))
        pack = findPack(item, along, across);
      if (!pack)
        continue;
      pack->depth = problem.getDepth() + nest.size();
      // Rows are read one element at a time, so they copy in any order.
      for (unsigned task : pack->tasks)
        for (const Loop &loop : item.loops)
          if (int walk = item.work->tasks[task].walk;
              !isForLanes && walk >= 0 &&
              item.work->walks[walk].isContiguous(loop.dim) &&
              (loop.id == along || !llvm::is_contained(parallel, loop.id)))
            pack->dim = loop.dim;
      own.push_back(*pack);
      found = true;
    }
    return found;
  };

  for (unsigned loop : parallel)
    if (loop != shape.vectorLoop && loop != shape.jamLoop)
      place(loop, 1);
  if (shape.innerStrip)
    place(*blockable, shape.innerStrip);
  if (shape.rowStrip)
    place(*shape.jamLoop, shape.rowStrip);
  if (shape.packsRows && !pack(*shape.jamLoop, *shape.vectorLoop, false))
    return {};
  if (shape.packsColumns) {
    place(*shape.vectorLoop, shape.lanes * shape.vectors * shape.panels);
    if (!pack(*shape.vectorLoop,
              *(shape.jamLoop ? shape.jamLoop : shape.reuseLoop), true))
      return {};
  }
  if (shape.jamLoop && !shape.isPanel)
    place(*shape.jamLoop, 1, {1, shape.rows});
  if (shape.panels > 1)
    place(*shape.vectorLoop, shape.lanes * shape.vectors);
  if (shape.vectorLoop)
    place(*shape.vectorLoop, 1, {shape.lanes, shape.vectors});
  if (shape.jamLoop && shape.isPanel)
    place(*shape.jamLoop, 1, {1, shape.rows});

  std::vector<Plan> plans = nestAsWritten(std::move(items));
  unsigned next = 0;
  addPacks(plans, packs, next);
  for (LoopMarks marks : llvm::reverse(nest))
    plans = wrapInLoop(std::move(plans), marks);
  Sequence sequence = problem.price(std::move(plans));
  for (auto [applies, technique] :
       {std::pair(shape.lanes > 1, "vectorized"),
        std::pair(shape.rows > 1, "jammed"),
        std::pair(shape.innerStrip || shape.rowStrip || shape.panels > 1,
                  "tiled"),
        std::pair(shape.packsColumns || shape.packsRows, "packed"),
        std::pair(wantsThreads != problem.setting->useThreads, "threaded")})
    if (applies)
      sequence.note(technique);
  return sequence;
}

void TileSearch::tryPanels(Shape shape) {
  shape.isPanel = true;
  Sequence unpacked = build(shape);
  if (heaviest.loops.size() == parallel.size())
    return best.consider(std::move(unpacked));
  // Rows a power of two apart compete for the same few sets of a cache.
  constexpr double conflictRisk = 1.15;
  unpacked.cycles *= conflictRisk;
  best.consider(std::move(unpacked));

  // A panel takes an eighth of the second cache, and a block of rows half.
  // Each block packs the panels anew, so a small cache gets shorter rows, not
  // fewer.
  double inner = 1;
  for (const Loop &loop : heaviest.loops)
    if (!llvm::is_contained(parallel, loop.id))
      inner *= heaviest.getTrips(loop.id);
  double bytes = heaviest.work->bits / 8.0;
  double length =
      std::min(target.l2Bytes / 8.0 / (shape.lanes * shape.vectors * bytes),
               std::min(target.l2Bytes / 2048.0, 512.0));
  if (blockable) {
    double each = inner / heaviest.getTrips(*blockable);
    int64_t strip = std::max(length / each, 1.0);
    if (strip > 1 && strip < heaviest.getTrips(*blockable)) {
      shape.innerStrip = strip;
      inner = strip * each;
    }
  }
  int64_t rows = target.l2Bytes / 2.0 / (inner * bytes);
  int64_t panels = rows / (shape.lanes * shape.vectors);
  constexpr int64_t minTileRows = 8;
  bool hasFewRows = rows < minTileRows * shape.rows;
  // Threads share out the blocks of rows, so they need more of them.
  if (problem.setting->useThreads)
    rows /= 2;
  int64_t rowStrip = std::max(rows / shape.rows, minTileRows) * shape.rows;

  shape.packsColumns = true;
  best.consider(build(shape));
  if (hasFewRows) {
    // They would not pay for packing the panels anew. So the panels make the
    // block, and all the rows pass over it.
    Shape wide = shape;
    wide.isPanel = false;
    wide.panels = std::max<int64_t>(panels, 2);
    best.consider(build(wide));
  }
  if (rowStrip < heaviest.getTrips(*shape.jamLoop))
    shape.rowStrip = rowStrip;
  if (shape.rowStrip && !hasFewRows)
    best.consider(build(shape));
  shape.packsRows = true;
  best.consider(build(shape));
}

void TileSearch::tryInnerReuse(Shape shape) {
  shape.packsColumns = true;
  for (const Loop &loop : heaviest.loops)
    if (!llvm::is_contained(parallel, loop.id)) {
      shape.reuseLoop = loop.id;
      best.consider(build(shape));
    }
}

void TileSearch::tryLoops(Shape shape) {
  double columns = shape.vectorLoop ? heaviest.getTrips(*shape.vectorLoop) : 1;
  double rows = shape.jamLoop ? heaviest.getTrips(*shape.jamLoop) : 1;
  if (shape.vectorLoop) {
    unsigned bits = 8;
    for (const Item &item : problem.items)
      bits = std::max(bits, item.work->bits);
    shape.lanes = std::min<uint64_t>(
        {target.vectorBits / bits, llvm::PowerOf2Ceil(columns), maxLanes});
    if (shape.lanes < 2)
      return;
  }

  for (unsigned vectors : {1, 2, 4, 8})
    for (unsigned copies : {1, 2, 3, 4, 6, 8}) {
      if ((vectors > 1 && shape.lanes * vectors > columns) || copies > rows ||
          vectors * copies > target.vectorRegisters * 3 / 4 ||
          (vectors * copies > 1 && vectors * copies * taskCount > maxTileTasks))
        continue;
      shape.vectors = vectors;
      shape.rows = copies;
      shape.innerStrip = 0;
      best.consider(build(shape));
      if (shape.vectorLoop && shape.jamLoop)
        tryPanels(shape);
      else if (shape.vectorLoop)
        tryInnerReuse(shape);
      if (shape.vectorLoop && blockable && streamsRows(*shape.vectorLoop) &&
          heaviest.loops.size() == parallel.size() + 1 &&
          heaviest.getTrips(*blockable) > streamRows &&
          (shape.lanes * vectors * heaviest.work->bits >= minStreamBits ||
           2 * shape.lanes * vectors > columns)) {
        shape.innerStrip = streamRows;
        best.consider(build(shape));
      }
    }
}

/// For one loop that must run in order: what its iterations can work out alone
/// is computed ahead in vectors, a strip at a time.
Sequence TileSearch::stageTerms() {
  if (!llvm::all_of(problem.items,
                    [&](const Item &item) {
                      return item.loops.size() == 1 &&
                             item.find(heaviest.loops.front().id) &&
                             item.work->isVectorizable;
                    }) ||
      !problem.canPlace(heaviest.loops.front().id))
    return {};
  unsigned loop = heaviest.loops.front().id, next = 0;
  std::vector<Item> items = problem.items;
  SmallVector<SmallVector<Pack, 0>> packs(items.size());
  for (auto [item, own] : llvm::zip(items, packs)) {
    if (std::optional<Pack> pack = findPack(item, loop, std::nullopt)) {
      pack->depth = problem.getDepth() + 1;
      own.push_back(*pack);
    }
    item.place(loop, stagedTerms, getOrigin(loop));
  }
  std::vector<Plan> plans = nestAsWritten(std::move(items));
  addPacks(plans, packs, next);
  Sequence sequence = problem.price(wrapInLoop(std::move(plans)));
  sequence.techniques = {"vectorized", "staged"};
  sequence.minExtent = stagedTerms / 4;
  return sequence;
}

Sequence TileSearch::run() {
  if (parallel.empty())
    return stageTerms();
  // In a deep nest, only the loops that could matter are tried: the innermost
  // few, and for the lanes any along which something is contiguous.
  ArrayRef<unsigned> candidates = ArrayRef(parallel).take_back(4);
  SmallVector<std::optional<unsigned>> vectorLoops = {std::nullopt};
  if (llvm::all_of(problem.items,
                   [](const Item &item) { return item.work->isVectorizable; }))
    for (unsigned loop : parallel)
      if (llvm::is_contained(candidates.take_back(2), loop) ||
          llvm::any_of(heaviest.work->walks, [&](const Walk &walk) {
            return walk.isContiguous(heaviest.find(loop)->dim);
          }))
        vectorLoops.push_back(loop);

  for (std::optional<unsigned> vectorLoop : vectorLoops) {
    tryLoops({vectorLoop, std::nullopt});
    for (unsigned jamLoop : llvm::reverse(candidates))
      if (jamLoop != vectorLoop)
        tryLoops({vectorLoop, jamLoop});
  }
  return std::move(best);
}

Sequence scop::planTile(const Problem &problem) {
  return TileSearch(problem).run();
}
