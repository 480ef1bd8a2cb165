// The primitives that change where statements keep their values.

#include "ScopDialect/Scheduling/Locality.h"
#include "ScopDialect/Scheduling/Primitives.h"
#include "ScopDialect/Transforms/Remapping.h"
#include "llvm/ADT/SetVector.h"

#include <isl/aff.h>

using namespace mlir;
using namespace mlir::scop;

static Violation checkMarks(Model &model) {
  return checkSchedule(model, model.getRegion().getSchedule());
}

/// The dimension of `statement` that a vector loop runs along, or -1, and the
/// lanes of that loop.
static std::pair<int, unsigned> findLanes(Model &model, StmtOp statement) {
  ScheduleNode root = model.getSchedule();
  isl::map times = model.getCounters(statement);
  SmallVector<ScheduleNode *> path =
      primitives::getPath(root, {statement, getRangeRank(times) - 1});
  isl::multi_aff counters = findSingleFunction(times);
  for (auto [depth, loop] : llvm::enumerate(ArrayRef(path).drop_front()))
    for (int dim :
         llvm::reverse(llvm::seq(statement.getBody()->getNumArguments())))
      if (loop->marks.lanes > 1 && !counters.is_null() &&
          isl_aff_involves_dims(counters.at(depth).get(), isl_dim_in, dim, 1))
        return {dim, loop->marks.lanes};
  return {-1, 1};
}

Violation primitives::pack(Model &model, LoopRef loop, StorageOp storage) {
  llvm::MapVector<StmtOp, SmallVector<Value>> reads;
  for (AccessOp access : getAccesses(model, storage))
    if (!access.isWrite() && model.getCommonDepth(access.getStatement(),
                                                  loop.statement) > loop.depth)
      reads[access.getStatement()].push_back(access.getValue());
  std::string name = storage.getName().str();
  if (reads.empty())
    return "the loop does not read " + name;
  for (auto &[statement, values] : reads)
    if (auto [dim, lanes] = findLanes(model, statement);
        failed(packValues(model, values, loop.depth, dim, lanes)))
      return model.getName(statement) + " reads elements of " + name +
             " that the loop writes, or reads them conditionally";
  return checkMarks(model);
}

/// Why `access` cannot have `relation`, apart from the values that flow.
static Violation checkShape(Model &model, AccessOp access,
                            const isl::map &relation, StorageOp target) {
  isl::map old = model.getRelation(access);
  if (!relation.domain()
           .space()
           .has_equal_tuples(old.domain().space())
           .is_true() ||
      getRangeRank(relation) != target.getRank())
    return "expected a relation from " + getDomainName(old) + " with " +
           std::to_string(getDomainRank(old)) + " dimensions to " +
           target.getName().str() + " with " + std::to_string(target.getRank());
  if (!old.domain().is_subset(relation.domain()).is_true() ||
      !relation.intersect_domain(old.domain()).is_single_valued().is_true())
    return "the relation must give one element to each instance of " +
           getDomainName(old);
  return std::nullopt;
}

Violation primitives::redirect(Model &model,
                               ArrayRef<std::pair<AccessOp, StringRef>> edits) {
  SmallVector<std::tuple<AccessOp, StorageOp, isl::map>> changes;
  llvm::SmallSetVector<StorageOp, 4> affected;
  for (auto [access, text] : llvm::to_vector(edits)) {
    isl::map relation = model.getIsl().parseMap(text);
    if (relation.is_null())
      return "isl cannot read the relation " + text.str();
    StorageOp target = findStorage(model.getRegion(), getRangeName(relation));
    if (!target)
      return "the region has no array or scalar " + getRangeName(relation);
    if (Violation violation = checkShape(model, access, relation, target))
      return violation;
    changes.emplace_back(
        access, target,
        relation.intersect_domain(model.getRelation(access).domain()));
    affected.insert(access.getStorage());
    affected.insert(target);
  }
  // For one access, elements that are known to hold its value will do too.
  if (changes.size() == 1) {
    auto [access, target, relation] = changes.front();
    if (auto conflict = replaceRelation(model, access, target, relation))
      return conflict->describe();
    return checkMarks(model);
  }

  for (StorageOp storage : affected)
    for (AccessOp access : getAccesses(model, storage))
      if (!access.isCertain() ||
          access.getValue().getType() != storage.getElementType())
        return "it is not known exactly what " +
               model.getName(access.getStatement()) + " accesses of " +
               storage.getName().str();

  Dataflow before(model, affected.getArrayRef());
  for (auto [access, target, relation] : changes) {
    if (access.getValue().getType() != target.getElementType())
      return target.getName().str() + " has elements of another type";
    model.redirect(access, target, relation);
  }
  if (Violation violation =
          Dataflow(model, affected.getArrayRef()).checkAgainst(before))
    return violation;
  return checkMarks(model);
}

Violation primitives::mapScalar(Model &model, ScalarOp scalar, StringRef text) {
  isl::union_map elements(model.getIsl().get(), text.str());
  if (elements.is_null())
    return "isl cannot read the relation " + text.str();
  SmallVector<isl::map> relations;
  elements.foreach_map([&](isl::map relation) {
    relations.push_back(relation);
    return isl::stat::ok();
  });
  StorageOp target =
      relations.empty()
          ? nullptr
          : findStorage(model.getRegion(), getRangeName(relations[0]));
  if (!target || llvm::any_of(relations, [&](const isl::map &relation) {
        return getRangeName(relation) != target.getName() ||
               getRangeRank(relation) != target.getRank();
      }))
    return "the relation must give elements of one array of the region";
  if (auto conflict = scop::mapScalar(model, scalar, target, elements))
    return conflict->describe();
  return checkMarks(model);
}
