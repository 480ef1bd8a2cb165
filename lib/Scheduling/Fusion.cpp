// Forms for several nests in a row: each row of a grid goes through all of them
// while it is in the cache, and a temporary grid keeps only a few rows.

#include "Coordinates.h"
#include "Forms.h"
#include "ScopDialect/Scheduling/Primitives.h"
#include "ScopDialect/Transforms/Remapping.h"
#include "Shifts.h"

using namespace mlir;
using namespace mlir::scop;

namespace {
/// A child of the schedule's root.
struct Nest {
  primitives::LoopRef loop;
  bool isLoop = false, isDeep = false;
  /// How many rows it runs behind the first nest that it is fused with.
  std::optional<int64_t> shift = {};
};

/// How many rows each nest must run behind earlier ones, by its index and then
/// theirs; nothing where no small number will do.
using Lags = SmallVector<SmallVector<std::pair<unsigned, std::optional<Lag>>>>;
} // namespace

static Lags findLags(Model &model, const ScheduleNode &root) {
  DenseMap<Operation *, unsigned> nestOf;
  for (auto [index, child] : llvm::enumerate(root.children))
    for (const ScheduleNode *leaf : child.getLeaves())
      nestOf[leaf->statement] = index;
  Lags lags(root.children.size());
  for (Dependence &dependence : computeDependences(model)) {
    unsigned from = nestOf[dependence.source], to = nestOf[dependence.sink];
    if (from == to)
      continue;
    SmallVector<Loop, 2> loops;
    for (StmtOp statement : {dependence.source, dependence.sink})
      if (isl::multi_aff counters = getCounterFunction(model, statement);
          countOf(counters.size()) != 0)
        loops.push_back(Loop::get(0, counters.at(0)));
    lags[to].emplace_back(
        from, loops.size() == 2 ? getLag(loops, 0, 1, dependence.instances, 0)
                                : std::nullopt);
  }
  return lags;
}

/// Chooses the nests that join `first`, and returns those that can run before
/// it instead. The others stay behind it.
static SmallVector<unsigned> chooseShifts(MutableArrayRef<Nest> nests,
                                          const Lags &lags, unsigned first) {
  SmallVector<unsigned> early = llvm::to_vector(llvm::seq(first));
  for (unsigned index : llvm::seq<unsigned>(first, nests.size())) {
    std::optional<int64_t> shift = 0;
    bool waits = false;
    for (auto [other, lag] : lags[index]) {
      if (llvm::is_contained(early, other))
        continue;
      waits = true;
      shift = shift && lag && nests[other].shift
                  ? std::optional(
                        std::max(*shift, *nests[other].shift + lag->least))
                  : std::nullopt;
    }
    if (!waits && !nests[index].isDeep)
      early.push_back(index);
    else if (nests[index].isLoop)
      nests[index].shift = shift;
  }
  return early;
}

LogicalResult scop::fuseNests(Draft &draft) {
  Model &model = draft.model;
  ScheduleNode root = model.getSchedule();
  SmallVector<Nest> nests;
  for (ScheduleNode &child : root.children) {
    SmallVector<ScheduleNode *> leaves = child.getLeaves();
    if (leaves.empty())
      return failure();
    nests.push_back({{leaves.front()->statement, 0},
                     !child.isLeaf(),
                     llvm::any_of(leaves, [](ScheduleNode *leaf) {
                       return getRangeRank(leaf->counters) >= 2;
                     })});
  }
  if (llvm::count_if(nests, std::mem_fn(&Nest::isDeep)) < 2)
    return failure();

  // The group starts at the first nest that another can join.
  Lags lags = findLags(model, root);
  SmallVector<unsigned> order;
  unsigned first = 0;
  auto joins = [](const Nest &nest) { return nest.isDeep && nest.shift; };
  for (; llvm::count_if(nests, joins) < 2; ++first) {
    if (first == nests.size())
      return failure();
    for (Nest &nest : nests)
      nest.shift.reset();
    if (nests[first].isDeep)
      order = chooseShifts(nests, lags, first);
  }

  return failure(primitives::reschedule(model, [&] {
                   ScheduleNode sorted;
                   for (unsigned index : llvm::seq(nests.size()))
                     if (!llvm::is_contained(order, index))
                       order.push_back(index);
                   for (unsigned index : order)
                     sorted.children.push_back(root.children[index]);
                   model.setSchedule(sorted);
                   Violation violation;
                   for (const Nest &nest : llvm::drop_begin(nests, first))
                     if (nest.shift && !violation) {
                       primitives::shift(model, nest.loop, *nest.shift);
                       violation = primitives::fuse(
                           model, nests[first - 1].loop, nest.loop);
                     }
                   return violation;
                 }).has_value());
}

/// Whether the region writes each element of `array` before it reads it.
static bool isScratch(Model &model, ArrayOp array) {
  return llvm::all_of(getAccesses(model, array), [&](AccessOp access) {
    return (access.isCertain() || !access.isWrite()) && !access.getAddress() &&
           access.getValue().getType() == array.getElementType() &&
           (access.isWrite() ||
            findSources(model, access).unmatched.is_empty().is_true());
  });
}

LogicalResult scop::contractTemporaries(Draft &draft) {
  Model &model = draft.model;
  Block &body = model.getRegion().getBody();
  bool changed = false;
  for (ArrayOp array : llvm::to_vector(body.getOps<ArrayOp>())) {
    SmallVector<AccessOp> accesses = getAccesses(model, array);
    // Without a loop around all its uses, the whole array is needed at once.
    if (!array->hasAttr(localAttrName) || array.getRank() < 2 ||
        accesses.empty() ||
        model.getCommonDepth(accesses.front().getStatement(),
                             accesses.back().getStatement()) == 0 ||
        !isScratch(model, array))
      continue;
    BufferOp buffer = model.createBuffer(
        array.getLoc(), "rows", array.getElementType(), array.getRank());
    for (AccessOp access : accesses)
      model.redirect(
          access, buffer,
          withRangeName(model.getRelation(access), buffer.getName()));
    if (contractBuffer(model, buffer))
      return failure();
    changed = true;
  }
  return success(changed);
}
