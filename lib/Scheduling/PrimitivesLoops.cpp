// The primitives that edit the schedule tree.

#include "ScopDialect/Analysis/Target.h"
#include "ScopDialect/IR/ReferenceSchedule.h"
#include "ScopDialect/Scheduling/Primitives.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"

#include <isl/aff.h>
#include <isl/schedule.h>
#include <isl/union_map.h>
#include <map>

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::primitives;

using Counters = SmallVector<isl::aff>;

static Violation verifyQuietly(RegionOp region) {
  Violation violation;
  ScopedDiagnosticHandler handler(
      region.getContext(), [&](Diagnostic &error) { violation = error.str(); });
  (void)mlir::verify(region);
  return violation;
}

Violation primitives::attempt(Model &model, function_ref<Violation()> step) {
  RegionOp region = model.getRegion();
  region->removeAttr(referenceAttrName);
  Region backup;
  IRMapping mapping;
  region.getModel().cloneInto(&backup, mapping);
  ArrayAttr schedule = region.getSchedule();

  Violation violation = step();
  if (!violation && model.hasFailed())
    violation = model.getIsl().describeFailure();
  if (!violation)
    violation = verifyQuietly(region);
  if (violation) {
    region.getModel().takeBody(backup);
    region.setScheduleAttr(schedule);
  }
  return violation;
}

Violation primitives::reschedule(Model &model,
                                 function_ref<Violation()> steps) {
  ArrayAttr reference = model.getRegion().getSchedule();
  if (Violation violation = steps())
    return violation;
  return checkSchedule(model, reference);
}

static Violation commit(Model &model, const ScheduleNode &root) {
  model.setSchedule(root);
  return std::nullopt;
}

SmallVector<ScheduleNode *> primitives::getPath(ScheduleNode &root,
                                                LoopRef loop) {
  SmallVector<ScheduleNode *> path = {&root};
  while (path.size() < loop.depth + 2)
    path.push_back(
        &*llvm::find_if(path.back()->children, [&](ScheduleNode &node) {
          return node.findParent(loop.statement);
        }));
  return path;
}

static ScheduleNode &getNode(ScheduleNode &root, LoopRef loop) {
  return *getPath(root, loop).back();
}

/// Lets `edit` compute new counters from the old, for each leaf below `loop`.
static void editCounters(Model &model, ScheduleNode &loop,
                         function_ref<void(Counters &)> edit) {
  for (ScheduleNode *leaf : loop.getLeaves()) {
    isl::space space = leaf->counters.space().range();
    isl::multi_aff identity = space.identity_multi_aff_on_domain();
    Counters counters;
    for (unsigned dim :
         llvm::seq(model.getCommonDepth(leaf->statement, leaf->statement)))
      counters.push_back(identity.at(dim));
    edit(counters);
    isl::map change = isl::map::from_domain(isl::set::universe(space));
    for (const isl::aff &counter : counters)
      change = change.flat_range_product(isl::map::from_aff(counter));
    leaf->counters = leaf->counters.apply_range(change);
  }
}

/// Replaces `loop` with copies; one starts at each child that `starts` accepts.
static void split(ScheduleNode &root, LoopRef loop,
                  function_ref<bool(size_t)> starts) {
  SmallVector<ScheduleNode *> path = getPath(root, loop);
  ScheduleNode *node = path.pop_back_val();
  std::vector<ScheduleNode> copies, &siblings = path.back()->children;
  for (auto [index, child] : llvm::enumerate(node->children)) {
    if (index == 0 || starts(index))
      copies.push_back(ScheduleNode::loop({}, node->marks));
    copies.back().children.push_back(child);
  }
  auto place = siblings.erase(siblings.begin() + (node - siblings.data()));
  siblings.insert(place, copies.begin(), copies.end());
}

namespace {
/// Loops that lie one within another, perfectly nested.
struct Band {
  ScheduleNode root;
  /// Both by way of a statement in the innermost.
  LoopRef outermost, innermost;
};
} // namespace

static const char *const notABand =
    "the loops must differ, and lie one within another";

static std::optional<Band> isolate(Model &model, ArrayRef<LoopRef> loops) {
  if (loops.empty())
    return std::nullopt;
  auto byDepth = [](LoopRef a, LoopRef b) { return a.depth < b.depth; };
  LoopRef innermost = *llvm::max_element(loops, byDepth);
  Band band{model.getSchedule(),
            {innermost.statement, llvm::min_element(loops, byDepth)->depth},
            innermost};
  DenseSet<unsigned> depths;
  for (LoopRef loop : loops)
    if (!depths.insert(loop.depth).second ||
        model.getCommonDepth(loop.statement, innermost.statement) <= loop.depth)
      return std::nullopt;

  for (unsigned depth = innermost.depth; depth > band.outermost.depth;
       --depth) {
    SmallVector<ScheduleNode *> path =
        getPath(band.root, {innermost.statement, depth});
    size_t kept = path[depth + 1] - path[depth]->children.data();
    split(band.root, {innermost.statement, depth - 1},
          [&](size_t index) { return index == kept || index == kept + 1; });
  }
  return band;
}

Violation primitives::reorder(Model &model, ArrayRef<LoopRef> loops) {
  if (!isolate(model, loops))
    return notABand;
  auto places =
      llvm::map_to_vector(loops, [](LoopRef loop) { return loop.depth; });
  llvm::sort(places);
  // Only the loops that move need be perfectly nested.
  SmallVector<LoopRef> moved;
  SmallVector<unsigned> from, to;
  for (auto [loop, place] : llvm::zip(loops, places))
    if (loop.depth != place) {
      moved.push_back(loop);
      from.push_back(loop.depth);
      to.push_back(place);
    }
  std::optional<Band> band = isolate(model, moved);
  if (!band)
    return std::nullopt;
  SmallVector<ScheduleNode *> path = getPath(band->root, band->innermost);
  auto marks = llvm::map_to_vector(
      from, [&](unsigned depth) { return path[depth + 1]->marks; });
  for (auto [depth, own] : llvm::zip(to, marks))
    path[depth + 1]->marks = own;
  editCounters(model, *path.back(), [&](Counters &counters) {
    Counters old = counters;
    for (auto [target, source] : llvm::zip(to, from))
      counters[target] = old[source];
  });
  return commit(model, band->root);
}

Violation primitives::tile(Model &model, ArrayRef<LoopRef> loops,
                           ArrayRef<int64_t> sizes) {
  if (sizes.size() != loops.size() ||
      llvm::any_of(sizes, [](int64_t size) { return size < 1; }))
    return "each loop needs a positive tile size";
  std::optional<Band> band = isolate(model, loops);
  if (!band)
    return notABand;
  ScheduleNode &node = getNode(band->root, band->outermost);
  editCounters(model, node, [&](Counters &counters) {
    Counters strips;
    for (auto [loop, size] : llvm::zip(loops, sizes))
      strips.push_back(counters[loop.depth]
                           .scale_down(isl::val(model.getIsl().get(), size))
                           .floor());
    counters.insert(counters.begin() + band->outermost.depth, strips.begin(),
                    strips.end());
  });
  for (size_t added = 0; added < loops.size(); ++added)
    node = ScheduleNode::loop({node});
  return commit(model, band->root);
}

Violation primitives::dissolve(Model &model, LoopRef loop) {
  ScheduleNode root = model.getSchedule();
  SmallVector<ScheduleNode *> path = getPath(root, loop);
  ScheduleNode *place = path.pop_back_val(), node = *place;
  editCounters(model, node, [&](Counters &counters) {
    counters.erase(counters.begin() + loop.depth);
  });
  for (ScheduleNode *leaf : node.getLeaves())
    if (!leaf->counters.intersect_domain(model.getDomain(leaf->statement))
             .is_injective()
             .is_true())
      return "only that loop tells instances of " +
             model.getName(leaf->statement) + " apart";
  std::vector<ScheduleNode> &siblings = path.back()->children;
  siblings.insert(siblings.erase(siblings.begin() + (place - siblings.data())),
                  node.children.begin(), node.children.end());
  return commit(model, root);
}

Violation primitives::skew(Model &model, LoopRef loop, LoopRef other,
                           int64_t factor) {
  if (!isolate(model, {loop, other}))
    return notABand;
  // The counter of an outer loop is known throughout, so nothing need be split.
  Band band = *(other.depth < loop.depth ? isolate(model, loop)
                                         : isolate(model, {loop, other}));
  editCounters(model, getNode(band.root, band.innermost),
               [&](Counters &counters) {
                 counters[loop.depth] =
                     counters[loop.depth].add(counters[other.depth].scale(
                         isl::val(model.getIsl().get(), factor)));
               });
  return commit(model, band.root);
}

Violation primitives::shift(Model &model, LoopRef loop, int64_t amount) {
  ScheduleNode root = model.getSchedule();
  editCounters(model, getNode(root, loop), [&](Counters &counters) {
    counters[loop.depth] = counters[loop.depth].add_constant(
        isl::val(model.getIsl().get(), amount));
  });
  return commit(model, root);
}

Violation primitives::reverse(Model &model, LoopRef loop) {
  ScheduleNode root = model.getSchedule();
  editCounters(model, getNode(root, loop), [&](Counters &counters) {
    counters[loop.depth] = counters[loop.depth].neg();
  });
  return commit(model, root);
}

Violation primitives::fuse(Model &model, LoopRef first, LoopRef second) {
  if (first.depth != second.depth ||
      model.getCommonDepth(first.statement, second.statement) != first.depth)
    return "the loops must differ, and have the same loops around them";
  ScheduleNode root = model.getSchedule();
  SmallVector<ScheduleNode *> path = getPath(root, second);
  ScheduleNode *absorbed = path.pop_back_val();
  llvm::append_range(getNode(root, first).children, absorbed->children);
  std::vector<ScheduleNode> &siblings = path.back()->children;
  siblings.erase(siblings.begin() + (absorbed - siblings.data()));
  return commit(model, root);
}

Violation primitives::distribute(Model &model, LoopRef loop) {
  ScheduleNode root = model.getSchedule();
  split(root, loop, [](size_t) { return true; });
  return commit(model, root);
}

Violation primitives::mark(Model &model, LoopRef loop,
                           function_ref<void(LoopMarks &)> edit) {
  ScheduleNode root = model.getSchedule();
  ScheduleNode &node = getNode(root, loop);
  edit(node.marks);
  for (ScheduleNode *leaf : node.getLeaves())
    if (node.marks.lanes > 1 && !isVectorizable(leaf->statement))
      return model.getName(leaf->statement) +
             " has an inner loop or a value that no vector can hold";
  return commit(model, root);
}

//===----------------------------------------------------------------------===//
// Trees and times
//===----------------------------------------------------------------------===//

isl::union_map primitives::getTimes(Model &model) {
  ScheduleNode root = model.getSchedule();
  unsigned rank = 1;
  for (ScheduleNode *leaf : root.getLeaves())
    rank = std::max(rank, 2 * getRangeRank(leaf->counters) + 1);

  // Positions among siblings alternate with counters.
  isl::union_map times = isl::union_map::empty(model.getIsl().get());
  auto visit = [&](this auto &visit, ScheduleNode &node,
                   SmallVector<int> positions) -> void {
    for (auto [index, child] : llvm::enumerate(node.children)) {
      positions.push_back(index);
      visit(child, positions);
      positions.pop_back();
    }
    if (!node.isLeaf())
      return;
    isl::map time = node.counters;
    auto insert = [&](unsigned dim, int value) {
      time =
          isl::manage(isl_map_insert_dims(time.release(), isl_dim_out, dim, 1))
              .fix_si(isl::dim::out, dim, value);
    };
    for (auto [depth, position] : llvm::enumerate(positions))
      insert(2 * depth, position);
    for (unsigned dim = 2 * positions.size() - 1; dim < rank; ++dim)
      insert(dim, 0);
    times = times.unite(time);
  };
  visit(root, {});
  return times;
}

/// Builds the nodes for leaves whose counters hold `depth` loops, followed by
/// the rest of their times. A time that is constant for each becomes an order.
static std::vector<ScheduleNode> nest(std::vector<ScheduleNode> leaves,
                                      unsigned depth) {
  auto hasEnded = [&](ScheduleNode &leaf) {
    return getRangeRank(leaf.counters) <= depth;
  };
  if (llvm::all_of(leaves, hasEnded))
    return leaves;

  std::map<int64_t, std::vector<ScheduleNode>> groups;
  bool isLoop = false;
  for (ScheduleNode &leaf : leaves) {
    if (hasEnded(leaf))
      leaf.counters = leaf.counters.add_dims(isl::dim::out, 1)
                          .fix_si(isl::dim::out, depth, 0);
    std::optional<int64_t> time =
        toInteger(isl::manage(isl_map_plain_get_val_if_fixed(
            leaf.counters.get(), isl_dim_out, depth)));
    isLoop |= !time;
    groups[time.value_or(0)].push_back(ScheduleNode::leaf(
        leaf.statement, leaf.counters.project_out(isl::dim::out, depth, 1)));
  }
  if (isLoop)
    return {ScheduleNode::loop(nest(std::move(leaves), depth + 1))};
  std::vector<ScheduleNode> nodes;
  for (auto &[time, group] : groups)
    llvm::append_range(nodes, nest(std::move(group), depth));
  return nodes;
}

Violation primitives::setTimes(Model &model, StringRef text) {
  isl_ctx *ctx = model.getIsl().get().get();
  std::string terminated = text.str();
  isl::union_map times =
      text.contains("domain:")
          ? isl::manage(isl_schedule_read_from_str(ctx, terminated.c_str()))
                .map()
          : isl::manage(isl_union_map_read_from_str(ctx, terminated.c_str()));
  if (times.is_null())
    return "the text is neither a relation nor a schedule tree of isl";

  llvm::StringMap<isl::map> byName;
  bool isAmbiguous = false;
  times.foreach_map([&](isl::map time) {
    isAmbiguous |= !byName.try_emplace(getDomainName(time), time).second;
    return isl::stat::ok();
  });
  std::vector<ScheduleNode> leaves;
  for (StmtOp statement : model.getRegion().getStatements()) {
    isl::map time = byName.lookup(model.getName(statement));
    if (time.is_null())
      return "the schedule leaves out " + model.getName(statement);
    leaves.push_back(
        ScheduleNode::leaf(statement, withRangeName(time.flatten_range(), "")));
  }
  if (isAmbiguous || leaves.size() != byName.size())
    return "the schedule must give one time to each statement of the region";

  model.setSchedule(ScheduleNode::loop(nest(std::move(leaves), 0)));
  return verifyQuietly(model.getRegion());
}
