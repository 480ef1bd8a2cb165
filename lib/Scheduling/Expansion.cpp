// Storage that is private to the iterations of a strip.

#include "Coordinates.h"
#include "Copies.h"
#include "Forms.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "ScopDialect/Support/Relations.h"

using namespace mlir;
using namespace mlir::scop;

/// Iterations in a strip: enough for several register tiles of any shape.
static constexpr int64_t stripSize = 192;
/// Marks the buffers, whose subscripts a later form may exchange.
static constexpr llvm::StringLiteral expandedAttrName = "scop.expanded";
/// A buffer spans the strip and at most one more dimension.
static constexpr unsigned maxBufferRank = 2;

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
          .apply_domain(model.getCounters(dependence.source, loop + 1))
          .apply_range(model.getCounters(dependence.sink, loop + 1))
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

/// { [counters] -> [position in the strip, inner counters] } for `depth` loops,
/// of which the strips are at `level`.
static isl::map getSlots(isl::ctx ctx, unsigned level, unsigned depth) {
  return isl::map::from_multi_aff(
      dropOutputs(getIdentityFunction(ctx, depth), 0, level + 1)
          .set_at(0, getPositionInStrip(ctx, depth, level, stripSize)));
}

/// The program's array gets each element from the last iteration that writes
/// it.
///   written: { [counters] -> [a] }
void Expander::addCopyOut(const Scratch &scratch, BufferOp buffer,
                          const isl::map &written) {
  StorageOp array = scratch.storage;
  unsigned depth = scratch.depth + 1, rank = array.getRank();
  isl::set domain =
      written.reverse().lexmax().reverse().wrap().flatten().coalesce();
  isl::map point = getIdentity(isl::set::universe(domain.space()));
  isl::map element = sliceRange(point, depth, rank);
  isl::map slot = sliceRange(point, 0, depth)
                      .apply_range(getSlots(domain.ctx(), level, depth))
                      .flat_range_product(element);

  SmallVector<AccessOp> accesses = getAccesses(model, buffer);
  if (accesses.empty())
    return;
  ScheduleNode root = model.getSchedule();
  StmtOp copy = createCopy(model, accesses.front().getLoc(), "CopyOut", domain,
                           {buffer, slot}, {array, element});
  primitives::getPath(root, {accesses.front().getStatement(), depth - 1})
      .back()
      ->children.push_back(nestPoints(model, copy, depth));
  model.setSchedule(root);
}

void Expander::expand(const Scratch &scratch) {
  StorageOp storage = scratch.storage;
  unsigned depth = scratch.depth + 1;
  BufferOp buffer = model.createBuffer(
      storage.getLoc(), (storage.getName() + "_x").str(),
      storage.getElementType(), scratch.depth - level + storage.getRank());
  buffer->setAttr(expandedAttrName, UnitAttr::get(buffer.getContext()));
  isl::map slots = getSlots(model.getIsl().get(), level, depth), written;
  for (AccessOp access : getAccesses(model, storage)) {
    StmtOp owner = access.getStatement();
    isl::map iteration = sliceRange(
        isl::map::from_multi_aff(getCounterFunction(model, owner)), 0, depth);
    isl::map element = withRangeName(model.getRelation(access), "");
    if (access.isWrite())
      accumulate(written, element.apply_domain(iteration));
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
    addCopyOut(scratch, buffer, written);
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
  // Without its scalars, even a loop that stays serial may be blocked or
  // skewed.
  bool hasArray = llvm::any_of(scratches, [](const Scratch &scratch) {
    return !isa<ScalarOp>(scratch.storage);
  });
  // What a pivot works out once ties its own statements together.
  bool tiesPivot = !hasArray && model.getCommonDepth(statement, statement) > 2;
  if (!(isUsed || tiesPivot) || scratches.empty() ||
      (hasArray && llvm::any_of(dependences, remains)) || model.hasFailed())
    return failure();

  cutIntoStrips(model, {statement, level}, stripSize);
  for (const Scratch &scratch : scratches)
    expand(scratch);
  return success();
}

LogicalResult scop::expandInStrips(Draft &draft) {
  return Expander(draft.model, draft.statement).run();
}

LogicalResult scop::transposeExpanded(Draft &draft) {
  Model &model = draft.model;
  bool changed = false;
  for (BufferOp buffer : model.getRegion().getBody().getOps<BufferOp>()) {
    if (buffer.getRank() != maxBufferRank || !buffer->hasAttr(expandedAttrName))
      continue;
    for (AccessOp access : getAccesses(model, buffer)) {
      isl::map old = model.parse(access.getRelationAttr());
      model.setRelation(access,
                        withRangeName(sliceRange(old, 1, 1).flat_range_product(
                                          sliceRange(old, 0, 1)),
                                      buffer.getName()));
      changed = true;
    }
  }
  return success(changed);
}
