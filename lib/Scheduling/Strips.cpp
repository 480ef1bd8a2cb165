#include "Strips.h"

#include "ScopDialect/Analysis/Dependences.h"

using namespace mlir;
using namespace mlir::scop;

/// Iterations in a strip: enough for several register tiles of any shape.
static constexpr int64_t stripSize = 192;
/// A buffer spans the strip and at most one more dimension.
static constexpr unsigned maxBufferRank = 2;

isl::multi_aff scop::getCounterFunction(Model &model, StmtOp statement) {
  ScheduleNode root = model.getSchedule();
  for (ScheduleNode *leaf : root.getLeaves())
    if (leaf->statement == statement)
      return findSingleFunction(leaf->counters);
  return {};
}

void scop::exposeStrips(Model &model, StmtOp statement, unsigned depth) {
  isl::set domain = model.getDomain(statement);
  isl::multi_aff counters = getCounterFunction(model, statement);
  std::string name = getName(domain);
  unsigned rank = getRank(domain);
  SmallVector<unsigned> strips;
  for (unsigned loop = 0; loop < depth; ++loop)
    if (counters.at(loop).involves_locals().is_true())
      strips.push_back(loop);
  if (strips.empty())
    return;

  isl::space space =
      withName(domain.add_dims(isl::dim::set, strips.size()), name).space();
  isl::multi_aff identity = space.identity_multi_aff_on_domain();
  isl::multi_aff shorten =
      dropOutputs(identity, rank, strips.size()).set_range_tuple(name);
  counters = counters.pullback(shorten);
  domain = domain.preimage(shorten);
  for (auto [index, loop] : llvm::enumerate(strips)) {
    domain =
        domain.intersect(counters.at(loop).eq_set(identity.at(rank + index)));
    counters = counters.set_at(loop, identity.at(rank + index));
    statement.getBody()->addArgument(
        IntegerType::get(statement.getContext(), 64), statement.getLoc());
  }

  ScheduleNode root = model.getSchedule();
  for (ScheduleNode *leaf : root.getLeaves())
    if (leaf->statement == statement)
      leaf->counters = isl::map::from_multi_aff(counters);
  model.setDomain(statement, domain.detect_equalities());
  auto lengthen = [&](MapAttr attr) {
    return attr ? model.getAttr(model.parse(attr).preimage_domain(shorten))
                : attr;
  };
  for (AccessOp access : statement.getAccesses()) {
    access.setRelationAttr(lengthen(access.getRelationAttr()));
    access.setOriginalAttr(lengthen(access.getOriginalAttr()));
  }
  model.setSchedule(root);
}

namespace {
/// Storage that no value enters an iteration of the outer `depth` loops in.
struct Scratch {
  StorageOp storage;
  unsigned depth;
};

class Expander {
public:
  Expander(Model &model, StmtOp statement)
      : model(model), statement(statement) {}
  LogicalResult run();

private:
  bool isCarried(const Dependence &dependence, unsigned loop);
  void findScratch();
  ScheduleNode &getLoop(ScheduleNode &root, StmtOp member, unsigned loop);
  void cutIntoStrips();
  void expand(const Scratch &scratch);
  void addCopyOut(const Scratch &scratch, BufferOp buffer,
                  const isl::map &written);

  Model &model;
  StmtOp statement;
  SmallVector<Dependence> dependences;
  SmallVector<Scratch> scratches;
  /// The depth of the loop to free.
  unsigned level = 0;
};
} // namespace

bool Expander::isCarried(const Dependence &dependence, unsigned loop) {
  if (model.getCommonDepth(dependence.source, dependence.sink) <= loop)
    return false;
  isl::set distances =
      dependence.instances
          .apply_domain(
              sliceRange(model.getCounters(dependence.source), 0, loop + 1))
          .apply_range(
              sliceRange(model.getCounters(dependence.sink), 0, loop + 1))
          .deltas();
  for (unsigned outer = 0; outer < loop; ++outer)
    distances = distances.fix_si(isl::dim::set, outer, 0);
  return !distances.lower_bound_si(isl::dim::set, loop, 1).is_empty().is_true();
}

void Expander::findScratch() {
  for (StorageOp storage : model.getRegion().getStorage()) {
    auto isPlain = [&](AccessOp access) {
      return access.isCertain() &&
             access.getValue().getType() == storage.getElementType();
    };
    if (!getByteSize(storage, storage.getElementType()) ||
        !llvm::all_of(getAccesses(model, storage), isPlain))
      continue;
    unsigned depth = getFedDepth(model, storage);
    // Loops that already give an array other elements need not expand it.
    while (depth > 0 && llvm::none_of(dependences, [&](const Dependence &d) {
             return d.storage == storage && isCarried(d, depth - 1);
           }))
      --depth;
    if (depth > 0)
      scratches.push_back({storage, depth});
  }
}

ScheduleNode &Expander::getLoop(ScheduleNode &root, StmtOp member,
                                unsigned loop) {
  ScheduleNode *node = &root;
  for (unsigned depth = 0; depth <= loop; ++depth)
    for (ScheduleNode &child : node->children)
      if (child.findParent(member)) {
        node = &child;
        break;
      }
  return *node;
}

void Expander::cutIntoStrips() {
  ScheduleNode root = model.getSchedule();
  ScheduleNode &loop = getLoop(root, statement, level);
  loop = ScheduleNode::loop({loop});
  SmallVector<StmtOp> members;
  for (ScheduleNode *leaf : loop.getLeaves()) {
    isl::multi_aff counters = findSingleFunction(leaf->counters);
    unsigned depth = getRangeRank(leaf->counters);
    leaf->counters = isl::map::from_multi_aff(
        dropOutputs(counters, level, depth - std::min(depth, level))
            .flat_range_product(
                counters.at(level).scale_down(stripSize).floor())
            .flat_range_product(dropOutputs(counters, 0, level)));
    members.push_back(leaf->statement);
  }
  model.setSchedule(root);
  for (StmtOp member : members)
    exposeStrips(model, member, level + 1);
}

/// { [counters] -> [position in the strip, inner counters] } for `depth` loops,
/// of which the strips are at `level`.
static isl::map getSlots(isl::ctx ctx, unsigned level, unsigned depth) {
  isl::multi_aff counters =
      isl::space(ctx, 0, depth).identity_multi_aff_on_domain();
  isl::aff position =
      counters.at(level + 1).sub(counters.at(level).scale(stripSize));
  return isl::map::from_multi_aff(
      dropOutputs(counters, 0, level + 1).set_at(0, position));
}

/// The program's array gets each element from the last iteration that writes
/// it.
///   written: { [counters] -> [a] }
void Expander::addCopyOut(const Scratch &scratch, BufferOp buffer,
                          const isl::map &written) {
  StorageOp array = scratch.storage;
  unsigned depth = scratch.depth + 1, rank = array.getRank();
  std::string name = model.getFreshName("CopyOut");
  isl::set domain = withName(
      written.reverse().lexmax().reverse().wrap().flatten().coalesce(), name);
  isl::map point =
      withRangeName(getIdentity(isl::set::universe(domain.space())), "");
  isl::map element = sliceRange(point, depth, rank);
  isl::map slot = sliceRange(point, 0, depth)
                      .apply_range(getSlots(domain.ctx(), level, depth))
                      .flat_range_product(element);

  SmallVector<AccessOp> accesses = getAccesses(model, buffer);
  if (accesses.empty())
    return;
  ScheduleNode root = model.getSchedule();
  Location loc = accesses.front().getLoc();
  StmtOp copy = model.createStatement(loc, domain);
  auto builder = OpBuilder::atBlockEnd(copy.getBody());
  Value value = model.createRead(builder, loc, buffer,
                                 withRangeName(slot, buffer.getName()));
  model.createWrite(builder, loc, value, array,
                    withRangeName(element, array.getName()));
  ScheduleNode nest = ScheduleNode::leaf(copy, point);
  for (unsigned dim = 0; dim < rank; ++dim)
    nest = ScheduleNode::loop({nest});
  getLoop(root, accesses.front().getStatement(), depth - 1)
      .children.push_back(nest);
  model.setSchedule(root);
}

void Expander::expand(const Scratch &scratch) {
  StorageOp storage = scratch.storage;
  unsigned depth = scratch.depth + 1;
  BufferOp buffer = model.createBuffer(
      storage.getLoc(), (storage.getName() + "_x").str(),
      storage.getElementType(), scratch.depth - level + storage.getRank());
  isl::map slots = getSlots(model.getIsl().get(), level, depth), written;
  for (AccessOp access : getAccesses(model, storage)) {
    StmtOp owner = access.getStatement();
    isl::map iteration = sliceRange(
        isl::map::from_multi_aff(getCounterFunction(model, owner)), 0, depth);
    isl::map element = withRangeName(model.getRelation(access), "");
    if (access.isWrite()) {
      isl::map own = element.apply_domain(iteration);
      written = written.is_null() ? own : written.unite(own);
    }
    // Written as functions, the subscripts stay as simple as they are here.
    if (!model.isPartial(access))
      element = access.getRelationAttr()
                    ? withRangeName(model.parse(access.getRelationAttr()), "")
                    : sliceRange(iteration, 0, 0);
    model.redirect(
        access, buffer,
        withRangeName(iteration.apply_range(slots).flat_range_product(element),
                      buffer.getName()));
  }
  if (isa<ArrayOp>(storage))
    addCopyOut(scratch, buffer, written.coalesce());
  else if (storage->use_empty())
    storage.erase();
}

LogicalResult Expander::run() {
  dependences = computeDependences(model);
  findScratch();
  auto getRank = [&](Scratch scratch) {
    return scratch.depth + scratch.storage.getRank();
  };
  bool isUsed = false;
  for (AccessOp access : statement.getAccesses())
    for (const Scratch &scratch : scratches)
      if (scratch.storage == access.getStorage()) {
        isUsed = true;
        level =
            std::max(level + maxBufferRank, getRank(scratch)) - maxBufferRank;
      }
  llvm::erase_if(scratches, [&](const Scratch &scratch) {
    SmallVector<AccessOp> accesses = getAccesses(model, scratch.storage);
    return scratch.depth <= level || getRank(scratch) > level + maxBufferRank ||
           accesses.empty() ||
           model.getCommonDepth(accesses.front().getStatement(), statement) <=
               level;
  });
  auto remains = [&](const Dependence &dependence) {
    return (dependence.source == statement || dependence.sink == statement) &&
           llvm::none_of(scratches,
                         [&](const Scratch &scratch) {
                           return scratch.storage == dependence.storage;
                         }) &&
           isCarried(dependence, level);
  };
  if (!isUsed || scratches.empty() || llvm::any_of(dependences, remains) ||
      model.hasFailed())
    return failure();

  cutIntoStrips();
  for (const Scratch &scratch : scratches)
    expand(scratch);
  return success();
}

LogicalResult scop::expandInStrips(Model &model, StmtOp statement) {
  return Expander(model, statement).run();
}
