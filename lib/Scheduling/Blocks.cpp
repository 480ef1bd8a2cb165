// Blocks for nests in which every loop carries dependences, as in
// factorizations.

#include "Problem.h"

#include <isl/options.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>

using namespace mlir;
using namespace mlir::scop;

static constexpr int64_t blockSize = 64;

/// The outermost permutable band that isl's scheduler finds, as counters for
/// each item; empty if there is none.
static SmallVector<isl::multi_aff> findBand(const Problem &problem) {
  isl::ctx ctx = problem.setting->model.getIsl().get();
  auto nameOf = [](unsigned index) { return "S" + std::to_string(index); };
  isl::union_set domain = isl::union_set::empty(ctx);
  for (auto [index, item] : llvm::enumerate(problem.items))
    domain = domain.unite(withName(item.domain, nameOf(index)));
  isl::union_map validity = isl::union_map::empty(ctx);
  for (const Edge &edge : problem.edges)
    validity = validity.unite(withRangeName(
        withDomainName(edge.pairs, nameOf(edge.from)), nameOf(edge.to)));

  // Small coefficients keep the scheduler fast, and the loops recognisable.
  isl_options_set_schedule_max_coefficient(ctx.get(), 1);
  isl_options_set_schedule_max_constant_term(ctx.get(), 2);
  isl_options_set_schedule_whole_component(ctx.get(), 1);
  bool hadFailed = problem.setting->model.hasFailed();
  // Unlike other isl objects, null constraints cannot be copied.
  isl::schedule schedule =
      isl::manage(isl_schedule_constraints_compute_schedule(
          isl_schedule_constraints_set_validity(
              isl_schedule_constraints_on_domain(domain.release()),
              validity.release())));
  // Finding no schedule within those bounds is no fault.
  if (!hadFailed && isl_ctx_last_error(ctx.get()) == isl_error_unknown)
    isl_ctx_reset_error(ctx.get());
  if (schedule.is_null())
    return {};
  isl::schedule_node node = schedule.root().child(0);
  if (isl_schedule_node_get_type(node.get()) != isl_schedule_node_band ||
      isl_schedule_node_band_get_permutable(node.get()) != isl_bool_true)
    return {};

  isl::union_pw_multi_aff band =
      isl::manage(isl_union_pw_multi_aff_from_multi_union_pw_aff(
          isl_schedule_node_band_get_partial_schedule(node.get())));
  SmallVector<isl::multi_aff> counters;
  for (auto [index, item] : llvm::enumerate(problem.items)) {
    isl::set named = withName(item.domain, nameOf(index));
    isl::union_map own = band.as_union_map().intersect_domain(
        isl::union_set(isl::set::universe(named.space())));
    if (!own.isa_map().is_true())
      return {};
    counters.push_back(
        findSingleFunction(withDomainName(own.as_map(), getName(item.domain))));
    if (counters.back().is_null())
      return {};
  }
  return counters;
}

/// The same instances as a perfect nest of permutable loops, in which shallow
/// statements sit at one iteration of the loops that they lacked.
static std::optional<Problem> makePermutable(const Problem &problem) {
  auto isForward = [&](unsigned loop) { return problem.canPlace(loop); };
  if (problem.isPerfect() && llvm::all_of(problem.getCommonLoops(), isForward))
    return problem;
  constexpr size_t maxItems = 8;
  if (problem.isPerfect() || problem.items.size() > maxItems)
    return std::nullopt;
  SmallVector<isl::multi_aff> band = findBand(problem);
  if (band.empty())
    return std::nullopt;

  // Order the loops as the heaviest item has them, without those now constant.
  const Item &heaviest = problem.getHeaviest();
  const isl::multi_aff &lead = band[&heaviest - problem.items.data()];
  SmallVector<unsigned> members;
  for (const Loop &loop : heaviest.loops)
    for (unsigned member = 0; member < countOf(lead.size()); ++member)
      if (Loop::get(0, lead.at(member)).dim == loop.dim) {
        members.push_back(member);
        break;
      }
  if (members.size() != heaviest.loops.size())
    return std::nullopt;

  Problem perfect{problem.setting, problem.items, problem.edges};
  unsigned firstId = problem.setting->loopCount;
  problem.setting->loopCount += members.size();
  for (auto [item, counters] : llvm::zip(perfect.items, band)) {
    item.loops.clear();
    for (auto [position, member] : llvm::enumerate(members))
      item.loops.push_back(Loop::get(firstId + position, counters.at(member)));
  }

  // Instances at one point of the band must be different statements, in an
  // order that the remaining edges allow.
  Problem point = perfect;
  for (unsigned loop : perfect.getCommonLoops())
    point = point.place(loop);
  SmallVector<unsigned> order;
  for (ArrayRef<unsigned> group : point.distribute()) {
    const Item &item = point.items[group.front()];
    if (group.size() > 1 || !item.getCounters()
                                 .intersect_domain(item.domain)
                                 .is_injective()
                                 .is_true())
      return std::nullopt;
    order.push_back(group.front());
  }
  return perfect.select(order);
}

namespace {
/// Cuts a problem where other loops enter and leave the current block.
struct Cutter {
  Planner planPart;
  Sequence result;

  void cut(const Problem &problem, ArrayRef<unsigned> loops);
};
} // namespace

/// The part of a problem in which `loop` is before (-1), in (0) or after (1)
/// the block that the last step counts.
static Problem getSide(const Problem &problem, unsigned loop, int side) {
  Problem part{problem.setting, problem.items, {}};
  SmallVector<unsigned> occupied;
  for (auto [index, item] : llvm::enumerate(part.items)) {
    const Step &step = item.steps.back();
    isl::aff start = step.getCounter();
    if (step.strip > 1)
      start = start.scale(step.strip).add_constant(step.origin);
    const Loop &own = *item.find(loop);
    item.domain = item.domain.intersect(
        getSideOfBlock(own.counter, start, step.strip, side));
    if (side == 0 && own.dim >= 0)
      item.extents[own.dim] =
          std::min<double>(item.extents[own.dim], step.strip);
    if (!item.domain.is_empty().is_true())
      occupied.push_back(index);
  }
  for (const Edge &edge : problem.edges) {
    isl::map pairs = edge.pairs.intersect_domain(part.items[edge.from].domain)
                         .intersect_range(part.items[edge.to].domain);
    if (!pairs.is_empty().is_true())
      part.edges.push_back({edge.from, edge.to, pairs});
  }
  return part.select(occupied);
}

/// The side never goes down along a dependence, so sides can run in order.
void Cutter::cut(const Problem &problem, ArrayRef<unsigned> loops) {
  if (loops.empty())
    return result.append(planPart(problem));
  SmallVector<Problem, 3> sides;
  for (int side : {-1, 0, 1})
    if (Problem part = getSide(problem, loops.front(), side);
        !part.items.empty())
      sides.push_back(std::move(part));
  // What lies before the block and what lies after it share the range.
  if (sides.size() == 3)
    for (Problem *part : {&sides.front(), &sides.back()})
      for (Item &item : part->items)
        if (int dim = item.find(loops.front())->dim; dim >= 0)
          item.extents[dim] = std::ceil(item.extents[dim] / 2);
  for (const Problem &part : sides)
    cut(part, loops.drop_front());
}

/// A loop along which the heaviest item updates one element again and again.
static std::optional<unsigned> findUpdateLoop(const Problem &problem) {
  const Item &heaviest = problem.getHeaviest();
  for (const Loop &loop : heaviest.loops)
    for (const Walk &walk : heaviest.work->walks)
      if (AccessOp(walk.access).isWrite() && !(walk.dims & dimBit(loop.dim)))
        return loop.id;
  return std::nullopt;
}

/// Whether the heaviest item indexes with `pivot` an array that the items
/// write, as the rows and columns of a factorization do.
static bool readsAtPivot(const Problem &problem, unsigned pivot) {
  const Item &heaviest = problem.getHeaviest();
  for (const Walk &read : heaviest.work->walks)
    for (const Item &item : problem.items)
      for (const Walk &write : item.work->walks)
        if (AccessOp(write.access).isWrite() &&
            (read.dims & dimBit(heaviest.find(pivot)->dim)) &&
            AccessOp(read.access).getHandle() ==
                AccessOp(write.access).getHandle())
          return true;
  return false;
}

/// Whether vectors could stream all that `item` touches. In two loops,
/// blocks would then only break up the rows.
static bool isStreamed(const Item &item) {
  const Loop &inner = item.loops.back();
  return item.loops.size() == 2 && inner.isParallelAsWritten &&
         llvm::all_of(item.work->walks, [&](const Walk &walk) {
           return !(walk.dims & dimBit(inner.dim)) ||
                  walk.isContiguous(inner.dim);
         });
}

/// Puts a loop over blocks of `blocked` outermost, and cuts the others at them.
static Sequence cutAtBlocks(const Problem &problem, unsigned blocked,
                            unsigned pivot, int64_t size, Planner planPart) {
  Problem block = problem.place(blocked, size);
  // With the updates innermost, even the parts that stay scalar keep their sums
  // in registers.
  for (Item &item : block.items)
    if (const Loop *loop = item.find(pivot)) {
      Loop updates = *loop;
      item.loops.erase(loop);
      item.loops.push_back(updates);
    }
  SmallVector<unsigned> carriers;
  for (unsigned loop : block.getCommonLoops()) {
    if (!block.canPlace(loop))
      return {};
    if (loop != blocked && !block.isParallel(loop))
      carriers.push_back(loop);
  }
  if (carriers.empty() || carriers.size() > 2)
    return {};

  Cutter cutter{planPart, {}};
  cutter.cut(block, carriers);
  if (cutter.result.plans.empty())
    return {};
  Sequence whole = problem.price(wrapInLoop(std::move(cutter.result.plans)));
  whole.inherit(cutter.result);
  whole.note("blocked");
  return whole;
}

Sequence scop::planBlocks(const Problem &original, Planner planPart) {
  constexpr size_t maxDepth = 4;
  std::optional<unsigned> pivot = findUpdateLoop(original);
  if (original.hasOpenScalars() || !pivot ||
      original.getHeaviest().loops.size() > maxDepth ||
      original.getHeaviest().getTrips(*pivot) < blockSize ||
      !readsAtPivot(original, *pivot) || isStreamed(original.getHeaviest()))
    return {};

  // Loops that are not permutable as a whole may be so at each single value.
  std::optional<Problem> permutable = makePermutable(original);
  const Problem &problem = permutable ? *permutable : original;
  pivot = findUpdateLoop(problem);
  if (!pivot || !problem.isPerfect() || !problem.canPlace(*pivot))
    return {};
  Sequence best = cutAtBlocks(problem, *pivot, *pivot,
                              permutable ? blockSize : 1, planPart);
  // With two loops, blocks of the outputs keep the runs of updates long.
  const Item &heaviest = problem.getHeaviest();
  if (permutable && heaviest.loops.size() == 2 &&
      heaviest.loops.front().id != pivot)
    best.consider(cutAtBlocks(problem, heaviest.loops.front().id, *pivot,
                              blockSize, planPart));

  // The parts at the pivot are slow. The rest gains less with two loops, and
  // far less against LLVM's vectors.
  constexpr int64_t shortRow = 40;
  bool isDeep = heaviest.loops.size() > 2;
  if (!permutable)
    best.minExtent = std::max<int64_t>(
        shortRow, problem.setting->target.vectorBits / heaviest.work->bits);
  else if (original.getHeaviest().loops.back().isParallelAsWritten)
    best.minExtent = blockSize * (isDeep ? 3 : 5);
  else
    best.minExtent = blockSize * (isDeep ? 3 : 4) / 2;
  return best;
}
