#include "Problem.h"

#include "Pieces.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "ScopDialect/Support/Relations.h"
#include "llvm/ADT/BitVector.h"

#include <isl/aff.h>

using namespace mlir;
using namespace mlir::scop;

/// The pairs on which `relate` holds between two counters.
static isl::map compare(isl_map *(*relate)(isl_pw_aff *, isl_pw_aff *),
                        const isl::aff &from, const isl::aff &to) {
  return isl::manage(
      relate(isl::pw_aff(from).release(), isl::pw_aff(to).release()));
}

bool Setting::isFixed(StmtOp statement) const {
  return isSettled && statement->hasAttr(borderAttrName);
}

static LogicalResult addItems(Problem &problem, const ScheduleNode &parent,
                              SmallVector<unsigned> path) {
  Setting &setting = *problem.setting;
  for (const ScheduleNode &node : parent.children) {
    if (!node.isLeaf()) {
      path.push_back(setting.loopCount++);
      if (failed(addItems(problem, node, path)))
        return failure();
      path.pop_back();
      continue;
    }
    Item item;
    item.domain = setting.model.getDomain(node.statement);
    isl::multi_aff counters = findSingleFunction(node.counters);
    unsigned rank = getRank(item.domain);
    if (counters.is_null() || rank >= maxDims)
      return failure();
    item.work = &setting.workloads.emplace_back(setting.model, node.statement);
    for (auto [depth, id] : llvm::enumerate(path))
      item.loops.push_back(Loop::get(id, counters.at(depth)));

    problem.items.push_back(std::move(item));
  }
  return success();
}

static void addEdges(Problem &problem) {
  Model &model = problem.setting->model;
  DenseMap<Operation *, unsigned> indexOf, privateDepths;
  for (auto [index, item] : llvm::enumerate(problem.items))
    indexOf[item.work->statement] = index;

  for (ScalarOp scalar : model.getRegion().getBody().getOps<ScalarOp>()) {
    Privacy privacy;
    for (AccessOp access : getAccesses(model, scalar)) {
      privacy.users.push_back(access.getStatement());
      if (access.isWrite())
        privacy.writers.push_back(access.getStatement());
    }
    if (privacy.writers.empty())
      continue;
    unsigned depth = privateDepths[scalar] = getPrivateDepth(model, scalar);
    for (const Loop &loop :
         ArrayRef(problem.items[indexOf[privacy.users[0]]].loops)
             .take_front(depth))
      privacy.loops.push_back(loop.id);
    problem.setting->privacies.push_back(std::move(privacy));
  }

  DenseSet<Operation *> scratch;
  for (BufferOp buffer : model.getRegion().getBody().getOps<BufferOp>())
    if (problem.setting->useThreads && getPrivateDepth(model, buffer) > 0)
      scratch.insert(buffer);

  DenseMap<std::tuple<unsigned, unsigned, unsigned>, unsigned> edgeOf;
  auto mayMove = [&](StmtOp source, StmtOp sink) {
    unsigned depth = model.getCommonDepth(source, sink);
    if (problem.setting->isFixed(source))
      return depth == model.getCommonDepth(source, source) &&
             depth == model.getCommonDepth(sink, sink);
    return !problem.setting->isSettled || depth > 1;
  };
  for (Dependence &dependence : computeDependences(model, mayMove)) {
    unsigned from = indexOf[dependence.source], to = indexOf[dependence.sink];
    isl::map pairs = dependence.instances;
    for (unsigned depth = 0; depth < privateDepths.lookup(dependence.storage);
         ++depth)
      pairs = pairs.intersect(compare(isl_pw_aff_eq_map,
                                      problem.items[from].loops[depth].counter,
                                      problem.items[to].loops[depth].counter));
    if (pairs.is_empty().is_true())
      continue;
    bool isInScratch = scratch.contains(dependence.storage);
    auto [entry, isNew] =
        edgeOf.try_emplace({from, to, isInScratch}, problem.edges.size());
    if (isNew)
      problem.edges.push_back({from, to, pairs, isInScratch});
    else
      problem.edges[entry->second].pairs =
          problem.edges[entry->second].pairs.unite(pairs).coalesce();
  }
}

/// Whether LLVM's test for overlap would fail, for accesses that move with
/// different loops. It compares ranges of addresses: over the two innermost
/// loops where it can, or else over one.
static bool seemsToOverlap(Model &model, const Item &item) {
  if (item.loops.size() < 2)
    return false;
  Dims inner = dimBit(item.loops.back().dim);
  bool isTriangle = isRagged(item.domain, item.loops.end()[-2].dim, inner);
  for (const Walk &write : item.work->walks)
    for (const Walk &read : item.work->walks) {
      AccessOp first = write.access, second = read.access;
      if (!first.isWrite() || first.getHandle() != second.getHandle() ||
          !(write.dims & inner) || write.dims == read.dims ||
          second.getOriginalAttr())
        continue;
      auto array = first.getHandle().getDefiningOp<ArrayOp>();
      bool isPerRow = isTriangle || (array && array.getRows() != 0);
      unsigned depth = item.loops.size() - (isPerRow ? 1 : 2);
      isl::map stored = model.getTouched(first, depth),
               loaded = model.getTouched(second, depth);
      isl::map together = getIdentity(stored.domain());
      auto meets = [&](auto order) {
        return !isl::manage(order(stored.copy(), loaded.copy()))
                    .is_disjoint(together)
                    .is_true();
      };
      if (meets(isl_map_lex_le_map) && meets(isl_map_lex_ge_map))
        return true;
    }
  return false;
}

/// Finds the innermost loops that LLVM's vectorizer could take as they are: all
/// that they carry goes forward in the body. What goes back to an earlier
/// statement is a recurrence that no single workload shows.
static void inspectInnermostLoops(Problem &problem) {
  llvm::BitVector carries(problem.setting->loopCount);
  for (const Edge &edge : problem.edges) {
    const Item &from = problem.items[edge.from], &to = problem.items[edge.to];
    if (edge.from < edge.to || from.loops.empty() ||
        !to.find(from.loops.back().id))
      continue;
    const Loop &loop = from.loops.back();
    if (edge.from == edge.to && from.work->onlyReadsAhead(loop.dim))
      continue;
    isl::map pairs = edge.pairs;
    for (auto [a, b] : llvm::zip(from.loops, to.loops))
      pairs = pairs.intersect(
          compare(&a == &loop ? isl_pw_aff_lt_map : isl_pw_aff_eq_map,
                  a.counter, b.counter));
    if (pairs.is_empty().is_true())
      continue;
    carries.set(loop.id);
    if (edge.from != edge.to && from.work->feeds(*to.work) &&
        to.work->feeds(*from.work))
      problem.setting->workloads[edge.from].recurrences.push_back(
          {dimBit(loop.dim), from.work->getLatency() + to.work->getLatency()});
  }
  for (auto [item, work] : llvm::zip(problem.items, problem.setting->workloads))
    work.suitsLLVM =
        work.suitsLLVM && !seemsToOverlap(problem.setting->model, item);
  for (Item &item : problem.items)
    if (!item.loops.empty())
      item.loops.back().isParallelAsWritten = !carries[item.loops.back().id];
}

FailureOr<Problem> Problem::get(Setting &setting) {
  Problem problem;
  problem.setting = &setting;
  if (failed(addItems(problem, setting.model.getSchedule(), {})) ||
      problem.items.empty() || setting.model.hasFailed())
    return failure();
  guessExtents(problem);
  addEdges(problem);
  inspectInnermostLoops(problem);
  return problem;
}

const Item &Problem::getHeaviest() const {
  // Of two pieces of a statement, the one at a border moves with fewer loops.
  auto weigh = [](const Item &item) {
    double work = item.work->tasks.size();
    for (const Walk &walk : item.work->walks)
      work += llvm::popcount(walk.dims);
    return item.getCount() * work;
  };
  return *llvm::max_element(
      items, [&](const Item &a, const Item &b) { return weigh(a) < weigh(b); });
}

SmallVector<unsigned> Problem::getCommonLoops() const {
  SmallVector<unsigned> common;
  for (const Loop &loop : items.front().loops)
    if (llvm::all_of(items,
                     [&](const Item &item) { return item.find(loop.id); }))
      common.push_back(loop.id);
  return common;
}

bool Problem::isPerfect() const {
  size_t depth = getCommonLoops().size();
  return llvm::all_of(
      items, [&](const Item &item) { return item.loops.size() == depth; });
}

bool Problem::sharesIterations() const {
  SmallVector<unsigned> common = getCommonLoops();
  if (common.empty())
    return false;
  isl::set widest;
  for (Item item : items) {
    for (unsigned loop : common)
      item.place(loop);
    isl::set iterations = item.domain.apply(item.getCounters());
    if (widest.is_null() || widest.is_subset(iterations).is_true())
      widest = iterations;
    else if (!iterations.is_subset(widest).is_true())
      return false;
  }
  return true;
}

isl::map Problem::getCarried(const Edge &edge, unsigned loop) const {
  return edge.pairs.intersect(compare(isl_pw_aff_lt_map,
                                      items[edge.from].find(loop)->counter,
                                      items[edge.to].find(loop)->counter));
}

Motion Problem::getMotion(unsigned loop) const {
  auto [entry, isNew] = motions.try_emplace(loop);
  Motion &motion = entry->second;
  if (!isNew)
    return motion;
  for (const Edge &edge : edges) {
    auto meets = [&](auto relate) {
      return !edge.pairs
                  .is_disjoint(compare(relate,
                                       items[edge.from].find(loop)->counter,
                                       items[edge.to].find(loop)->counter))
                  .is_true();
    };
    motion.rises = motion.rises || meets(isl_pw_aff_lt_map);
    motion.falls = motion.falls || meets(isl_pw_aff_gt_map);
  }
  return motion;
}

static bool uses(const Item &item, ArrayRef<StmtOp> statements) {
  return llvm::is_contained(statements, item.work->statement);
}

/// Whether `item` uses the scalar, and has loops left that it is private to.
static bool isOpen(const Privacy &privacy, const Item &item) {
  return uses(item, privacy.users) &&
         llvm::any_of(privacy.loops,
                      [&](unsigned id) { return item.find(id); });
}

bool Problem::hasOpenScalars() const {
  return llvm::any_of(setting->privacies, [&](const Privacy &privacy) {
    return llvm::any_of(items,
                        [&](const Item &i) { return isOpen(privacy, i); });
  });
}

bool Problem::canPlace(unsigned loop) const {
  for (const Privacy &privacy : setting->privacies)
    for (const Item &item : items)
      if (isOpen(privacy, item) && !llvm::is_contained(privacy.loops, loop))
        return false;
  return !getMotion(loop).falls;
}

bool Problem::isParallel(unsigned loop) const {
  for (const Privacy &privacy : setting->privacies)
    for (const Item &item : items)
      if (uses(item, privacy.writers) &&
          !llvm::is_contained(privacy.loops, loop))
        return false;
  return canPlace(loop) && !getMotion(loop).rises;
}

bool Problem::canShare(unsigned loop) const {
  Problem rest{setting, items, edges};
  if (getDepth() == 0)
    llvm::erase_if(rest.edges, std::mem_fn(&Edge::isInScratch));
  return rest.isParallel(loop);
}

int64_t Problem::getOrigin(unsigned loop) const {
  const Item &item = getHeaviest();
  return toInteger(item.domain.min_val(item.find(loop)->counter)).value_or(0);
}

Problem Problem::place(unsigned loop, int64_t strip) const {
  Problem inner{setting, items, {}};
  int64_t origin = strip > 1 ? getOrigin(loop) : 0;
  for (Item &item : inner.items)
    item.place(loop, strip, origin);
  for (const Edge &edge : edges) {
    isl::map pairs = edge.pairs.intersect(compare(
        isl_pw_aff_eq_map, inner.items[edge.from].steps.back().getCounter(),
        inner.items[edge.to].steps.back().getCounter()));
    if (!pairs.is_empty().is_true())
      inner.edges.push_back({edge.from, edge.to, pairs});
  }
  return inner;
}

Problem Problem::select(ArrayRef<unsigned> indices) const {
  Problem part{setting, {}, {}};
  SmallVector<int> positions(items.size(), -1);
  for (unsigned index : indices) {
    positions[index] = part.items.size();
    part.items.push_back(items[index]);
  }
  for (const Edge &edge : edges)
    if (positions[edge.from] >= 0 && positions[edge.to] >= 0)
      part.edges.push_back({unsigned(positions[edge.from]),
                            unsigned(positions[edge.to]), edge.pairs,
                            edge.isInScratch});
  return part;
}

SmallVector<SmallVector<unsigned>> Problem::distribute() const {
  // For each item, those that some of its instances must wait for.
  unsigned count = items.size();
  SmallVector<llvm::BitVector> waits(count, llvm::BitVector(count));
  for (const Edge &edge : edges)
    waits[edge.to].set(edge.from);
  for (const Privacy &privacy : setting->privacies) {
    llvm::BitVector tied(count);
    for (unsigned i = 0; i < count; ++i)
      tied[i] = isOpen(privacy, items[i]);
    for (unsigned i : tied.set_bits())
      waits[i] |= tied;
  }
  for (unsigned via = 0; via < count; ++via) {
    waits[via].set(via);
    for (llvm::BitVector &row : waits)
      if (row[via])
        row |= waits[via];
  }

  // Take the first item all of whose remaining predecessors wait for it too.
  SmallVector<SmallVector<unsigned>> groups;
  for (llvm::BitVector left(count, true); left.any();)
    for (unsigned i : left.set_bits()) {
      llvm::BitVector group = waits[i];
      group &= left;
      if (llvm::all_of(group.set_bits(),
                       [&](unsigned j) { return waits[j][i]; })) {
        groups.push_back(llvm::to_vector(group.set_bits()));
        left.reset(group);
        break;
      }
    }
  return groups;
}

Sequence Problem::price(std::vector<Plan> plans) const {
  double cycles = estimateCycles(plans, getDepth(), setting->target).all;
  return {std::move(plans), cycles, {}};
}
