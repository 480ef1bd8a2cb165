// Feautrier's array dataflow analysis, by isl, for one access at a time.

#include "ScopDialect/Analysis/ValueFlow.h"

#include <isl/flow.h>

using namespace mlir;
using namespace mlir::scop;

namespace {
/// An access as isl's dataflow analysis sees it: time runs forwards from the
/// candidates to the access asked about.
struct Event {
  Model *model;
  AccessOp access;
  /// Its place in the text; lower comes first.
  int64_t rank;
  /// { S[i] -> [c0, c1, ...] }
  isl::map time;
  /// { Asked[i] -> [c0, c1, ...] }, as isl finds it.
  isl::map found;
};
} // namespace

static int compareEvents(void *a, void *b) {
  auto *first = static_cast<Event *>(a), *second = static_cast<Event *>(b);
  unsigned depth = first->model->getCommonDepth(first->access.getStatement(),
                                                second->access.getStatement());
  return 2 * depth + (first->rank < second->rank);
}

static Neighbours search(Model &model, AccessOp access, Direction direction,
                         ArrayRef<AccessOp> candidates,
                         function_ref<isl::map(AccessOp)> getTouched) {
  if (candidates.empty())
    return {{}, getTouched(access).domain()};

  DenseMap<Operation *, int64_t> ranks;
  ScheduleNode schedule = model.getSchedule();
  int64_t step = direction == Direction::Earlier ? 1 : -1, rank = 0;
  for (ScheduleNode *leaf : schedule.getLeaves())
    for (AccessOp each : leaf->statement.getAccesses())
      ranks[each] = rank += 2 * step;
  auto makeEvent = [&](AccessOp each) {
    isl::map time = model.getCounters(each.getStatement());
    if (direction == Direction::Later)
      time = isl::manage(isl_map_neg(time.release()));
    return Event{&model, each, ranks.lookup(each), time, {}};
  };

  // Within inner control flow, any access may come between two runs of another.
  Event sink = makeEvent(access);
  Operation *outer =
      access.getStatement().getBody()->findAncestorOpInBlock(*access);
  if (outer != access)
    outer->walk([&](AccessOp each) {
      sink.rank = std::max(sink.rank, ranks.lookup(each) + 1);
    });
  SmallVector<Event> sources = llvm::map_to_vector<4>(candidates, makeEvent);

  auto getTimed = [&](const Event &event) {
    return getTouched(event.access).apply_domain(event.time).release();
  };
  isl_access_info *info = isl_access_info_alloc(getTimed(sink), &sink,
                                                compareEvents, sources.size());
  for (Event &source : sources)
    info =
        isl_access_info_add_source(info, getTimed(source), /*must=*/1, &source);
  std::unique_ptr<isl_flow, decltype(&isl_flow_free)> flow(
      isl_access_info_compute_flow(info), isl_flow_free);
  isl_flow_foreach(
      flow.get(),
      [](isl_map *pairs, int, void *source, void *) {
        accumulate(static_cast<Event *>(source)->found,
                   isl::manage(pairs).reverse());
        return isl_stat_ok;
      },
      nullptr);

  Neighbours result;
  for (Event &source : sources) {
    if (source.found.is_null())
      continue;
    isl::map instances = sink.time.apply_range(source.found)
                             .apply_range(source.time.reverse())
                             .coalesce();
    if (instances.is_empty().is_false())
      result.links.push_back({source.access, instances});
  }
  result.unmatched = isl::manage(isl_flow_get_no_source(flow.get(), 1))
                         .domain()
                         .apply(sink.time.reverse())
                         .coalesce();
  return result;
}

Neighbours scop::findNeighbours(Model &model, AccessOp access,
                                Direction direction,
                                ArrayRef<AccessOp> candidates) {
  return search(model, access, direction, candidates,
                [&](AccessOp each) { return model.getElements(each); });
}

SmallVector<Link> scop::findNearestInTime(Model &model, AccessOp access,
                                          Direction direction,
                                          ArrayRef<AccessOp> candidates) {
  auto touchOneElement = [&](AccessOp each) {
    return isl::map::from_domain(model.getRelation(each).domain());
  };
  return search(model, access, direction, candidates, touchOneElement).links;
}

Neighbours scop::findSources(Model &model, AccessOp access) {
  return findNeighbours(model, access, Direction::Earlier,
                        getWrites(model, access.getStorage()));
}

SmallVector<Lifetime> scop::computeLifetimes(Model &model, StorageOp storage) {
  SmallVector<Lifetime> lifetimes;
  for (AccessOp read : getReads(model, storage))
    for (Link &source : findSources(model, read).links)
      lifetimes.push_back({source.other, read, source.instances});
  return lifetimes;
}

isl::map scop::findBetween(Model &model, AccessOp first, AccessOp last,
                           const isl::map &instances, AccessOp other,
                           const isl::map &candidates) {
  StmtOp statement = last.getStatement();
  isl::map earlier = candidates;
  // Nothing but the instance itself runs between two of its accesses.
  if (first.getStatement() == statement &&
      isl_map_is_identity(instances.get()) == isl_bool_true) {
    if (other.getStatement() != statement)
      return isl::map::empty(candidates.space());
    earlier = earlier.intersect(instances);
  }
  earlier = earlier.intersect(model.getOrder(other, last).reverse());
  if (!earlier.is_empty().is_false())
    return earlier;
  return earlier.intersect(instances.apply_range(model.getOrder(first, other)));
}

isl::map scop::findClobbers(Model &model, AccessOp first, AccessOp last,
                            const isl::map &instances, AccessOp write) {
  return findBetween(model, first, last, instances, write,
                     instances.apply_range(model.getElements(first))
                         .apply_range(model.getElements(write).reverse()));
}

isl::map scop::keepUnclobbered(Model &model, AccessOp first, AccessOp last,
                               isl::map instances) {
  for (AccessOp write : getWrites(model, first.getStorage())) {
    isl::map clobbers = findClobbers(model, first, last, instances, write);
    if (clobbers.is_empty().is_true())
      continue;
    instances = subtractDomain(instances, clobbers.domain()).coalesce();
    if (!instances.is_empty().is_false())
      break;
  }
  return instances;
}

isl::set Demand::getLive() const {
  isl::set live = liveOut;
  for (const Link &read : reads)
    live = live.unite(read.instances.domain());
  return live.coalesce();
}

Demand scop::findDemand(Model &model, AccessOp write,
                        ArrayRef<AccessOp> among) {
  // A may-write neither needs the old value nor is sure to end it.
  auto candidates = llvm::filter_to_vector(
      among, [](AccessOp each) { return !each.isWrite() || each.isCertain(); });
  Neighbours next = findNeighbours(model, write, Direction::Later, candidates);
  llvm::erase_if(next.links, [](Link &link) { return link.other.isWrite(); });
  return {next.links, isLiveOut(write.getStorage())
                          ? next.unmatched
                          : isl::set::empty(next.unmatched.space())};
}

bool scop::isLiveOut(StorageOp storage) {
  auto scalar = dyn_cast<ScalarOp>(*storage);
  return scalar ? scalar.escapes() : isa<ArrayOp>(storage);
}
