#include "ScopDialect/Analysis/Dependences.h"

#include "ScopDialect/Support/Relations.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::scop;

isl::map scop::getConflicts(Model &model, AccessOp first, AccessOp second) {
  return model.getElements(first)
      .apply_range(model.getElements(second).reverse())
      .intersect(model.getOrder(first, second));
}

SmallVector<AccessOp> scop::getAccesses(Model &model, StorageOp storage) {
  SmallVector<AccessOp> accesses;
  ScheduleNode schedule = model.getSchedule();
  for (ScheduleNode *leaf : schedule.getLeaves())
    for (AccessOp access : leaf->statement.getAccesses())
      if (access.getStorage() == storage)
        accesses.push_back(access);
  return accesses;
}

bool scop::isWrittenWithin(Model &model, AccessOp read, unsigned depth,
                           Moment moment) {
  return llvm::any_of(
      getAccesses(model, read.getStorage()), [&](AccessOp write) {
        auto [first, second] = moment == Moment::Before
                                   ? std::pair(write, read)
                                   : std::pair(read, write);
        StmtOp from = first.getStatement(), to = second.getStatement();
        return write.isWrite() && model.getCommonDepth(from, to) > depth &&
               !getConflicts(model, first, second)
                    .is_disjoint(model.getTogether(from, to, depth))
                    .is_true();
      });
}

namespace {
/// What one statement does to one storage: { S[i] -> A[a] }, null if nothing.
struct Touches {
  isl::map writes;
  /// Leaves out reads of just what the instance also writes.
  isl::map reads;
};
} // namespace

static llvm::MapVector<StmtOp, Touches> collectTouches(Model &model,
                                                       StorageOp storage) {
  llvm::MapVector<StmtOp, Touches> touches;
  SmallVector<AccessOp> accesses = getAccesses(model, storage);
  for (AccessOp access : accesses)
    if (access.isWrite())
      accumulate(touches[access.getStatement()].writes,
                 model.getElements(access));
  if (touches.empty())
    return touches;
  for (AccessOp access : accesses) {
    Touches &own = touches[access.getStatement()];
    isl::map elements = model.getElements(access);
    if (!access.isWrite() &&
        (own.writes.is_null() || !elements.is_subset(own.writes).is_true()))
      accumulate(own.reads, elements);
  }
  return touches;
}

SmallVector<Dependence>
scop::computeDependences(Model &model,
                         function_ref<bool(StmtOp, StmtOp)> filter) {
  SmallVector<Dependence> dependences;
  auto record = [&](StmtOp source, StmtOp sink, StorageOp storage,
                    const isl::map &pairs) {
    isl::map ordered = pairs.intersect(model.getOrder(source, sink)).coalesce();
    if (ordered.is_empty().is_false())
      dependences.push_back({source, sink, storage, ordered});
  };

  for (StorageOp storage : model.getRegion().getStorage()) {
    auto touches = collectTouches(model, storage);
    for (auto &[source, first] : touches)
      for (auto &[sink, second] : touches) {
        if (filter && !filter(source, sink))
          continue;
        isl::map pairs;
        for (auto [from, to] : {std::pair(&first.writes, &second.writes),
                                std::pair(&first.writes, &second.reads),
                                std::pair(&first.reads, &second.writes)})
          if (!from->is_null() && !to->is_null())
            accumulate(pairs, from->apply_range(to->reverse()));
        if (!pairs.is_null())
          record(source, sink, storage, pairs);
      }
  }

  SmallVector<StmtOp> ordered = model.getRegion().getStatements();
  llvm::erase_if(ordered, [](StmtOp op) { return !op.hasOrderedEffects(); });
  for (StmtOp source : ordered)
    for (StmtOp sink : ordered)
      if (!filter || filter(source, sink))
        record(source, sink, nullptr,
               isl::map::from_domain_and_range(model.getDomain(source),
                                               model.getDomain(sink)));
  return dependences;
}

/// Whether each instance of `read` follows a write of its element in its own
/// iteration of the outer `depth` loops.
static bool isFedWithin(Model &model, AccessOp read,
                        ArrayRef<AccessOp> accesses, unsigned depth) {
  isl::set unfed = model.getRelation(read).domain();
  for (AccessOp write : accesses) {
    if (!write.isWrite() || !write.isCertain())
      continue;
    isl::map together =
        model.getTogether(write.getStatement(), read.getStatement(), depth);
    unfed = unfed.subtract(
        getConflicts(model, write, read).intersect(together).range());
    if (unfed.is_empty().is_true())
      return true;
  }
  return false;
}

unsigned scop::getPrivateDepth(Model &model, StorageOp storage) {
  return isa<ArrayOp>(storage) ? 0 : getFedDepth(model, storage);
}

unsigned scop::getFedDepth(Model &model, StorageOp storage) {
  auto scalar = dyn_cast<ScalarOp>(*storage);
  return scalar && scalar.escapes()
             ? 0
             : getFedDepth(model, getAccesses(model, storage));
}

unsigned scop::getFedDepth(Model &model, ArrayRef<AccessOp> accesses) {
  if (accesses.empty())
    return 0;
  AccessOp first = accesses.front(), last = accesses.back();
  unsigned depth =
      model.getCommonDepth(first.getStatement(), last.getStatement());
  for (AccessOp read : accesses)
    while (depth > 0 && !read.isWrite() &&
           !isFedWithin(model, read, accesses, depth))
      --depth;
  return depth;
}
