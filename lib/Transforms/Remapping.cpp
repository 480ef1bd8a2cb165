// A change is made on trial, checked, and taken back if it conflicts.
//
// Mapping a scalar is correct if two things hold afterwards. Nothing changes
// the element between a definition and its use. And each new write either
// changes nothing, or lands on an element that the other accesses do not read
// before they overwrite it.

#include "ScopDialect/Transforms/Remapping.h"

#include "Support.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::scop;
using llvm::formatv;

std::string Conflict::describe() const {
  if (pairs.is_null())
    return reason;
  isl::map example = isl::map(pairs.sample()).project_out_all_params();
  return reason + ", as in " + toString(example);
}

namespace {
/// Redirections that are taken back unless they are kept.
class Trial {
public:
  explicit Trial(Model &model) : model(model) {}
  ~Trial() {
    for (auto &[access, handle, relation, original] : saved) {
      access->replaceUsesOfWith(access.getHandle(), handle);
      access.setRelationAttr(relation);
      access.setOriginalAttr(original);
    }
  }

  void redirect(AccessOp access, StorageOp target, const isl::map &relation) {
    saved.emplace_back(access, access.getHandle(), access.getRelationAttr(),
                       access.getOriginalAttr());
    model.redirect(access, target, relation);
  }
  void keep() {
    saved.clear();
    clearLoopMarks(model);
  }

private:
  Model &model;
  SmallVector<std::tuple<AccessOp, Value, MapAttr, MapAttr>> saved;
};
} // namespace

static std::string getStatementName(Model &model, AccessOp access) {
  return model.getName(access.getStatement());
}

static std::optional<Conflict> checkType(Model &model, Type type,
                                         StorageOp target) {
  if (type == target.getElementType())
    return std::nullopt;
  int64_t size = getByteSize(target, type);
  auto hasSize = [&](AccessOp access) {
    return getByteSize(target, access.getValue().getType()) == size;
  };
  if (isa<ArrayOp>(target) && size != 0 &&
      (size == getByteSize(target, target.getElementType()) ||
       llvm::any_of(getAccesses(model, target), hasSize)))
    return std::nullopt;
  return Conflict{formatv("a value of type {0} does not fit an element of {1}",
                          type, target.getName())};
}

/// { S[i] -> Target[a] }
static isl::space getRelationSpace(Model &model, AccessOp access,
                                   StorageOp target) {
  isl::map relation =
      isl::map::from_domain(model.getDomain(access.getStatement()));
  return withRangeName(relation.add_dims(isl::dim::out, target.getRank()),
                       target.getName())
      .space();
}

/// Checks that `relation` is a function of the declared parameters.
static std::optional<Conflict> checkFunction(Model &model,
                                             const isl::map &relation) {
  auto params = model.getRegion().getBody().getOps<ParamOp>();
  for (const std::string &name : getParamNames(relation.wrap()))
    if (llvm::none_of(params, [&](ParamOp op) { return op.getName() == name; }))
      return Conflict{formatv("the region has no parameter {0}", name)};
  if (!relation.is_single_valued().is_true())
    return Conflict{formatv("an instance of {0} would have several elements",
                            getDomainName(relation))};
  return std::nullopt;
}

/// Checks that `write` disturbs none of `others`, which are the accesses that
/// its storage had before, and touches no memory that they leave alone.
static std::optional<Conflict> checkHarmless(Model &model, AccessOp write,
                                             const isl::set &instances,
                                             ArrayRef<AccessOp> others) {
  StringRef name = write.getStorage().getName();
  Demand demand = findDemand(model, write, others);
  isl::set live = demand.getLive().intersect(instances);
  if (live.is_empty().is_true())
    return std::nullopt;

  if (isa<ArrayOp>(write.getStorage())) {
    isl::map foreign = model.getElements(write).intersect_domain(live);
    for (AccessOp other : others)
      if (getKind(other) == AccessKind::MustWrite)
        foreign = subtractRange(foreign, model.getElements(other).range());
    if (!foreign.is_empty().is_true())
      return Conflict{
          formatv("{0} would write an element of {1} that the source may not",
                  getStatementName(model, write), name),
          foreign};
  }

  live = live.subtract(findRedundantInstances(model, write));
  if (live.is_empty().is_true())
    return std::nullopt;
  for (auto &[read, pairs] : demand.reads)
    if (isl::map harmed = pairs.intersect_domain(live);
        harmed.is_empty().is_false())
      return Conflict{
          formatv("{0} would overwrite a value of {1} that {2} still reads",
                  getStatementName(model, write), name,
                  getStatementName(model, read)),
          harmed};
  std::string reason = formatv("{0} would overwrite the final value of {1}",
                               getStatementName(model, write), name);
  auto writes = llvm::filter_to_vector(others, llvm::IsaPred<WriteOp>);
  for (const Link &source :
       findNeighbours(model, write, Direction::Earlier, writes).links)
    if (isl::map pairs = source.instances.intersect_domain(live);
        pairs.is_empty().is_false())
      return Conflict{reason, pairs.reverse()};
  return Conflict{reason, model.getRelation(write).intersect_domain(live)};
}

/// Checks that the value of `lifetime` is still there when it is read.
static std::optional<Conflict> checkSurvives(Model &model, Lifetime lifetime) {
  auto &[write, read, instances] = lifetime;
  for (AccessOp other : getWrites(model, write.getStorage())) {
    isl::map clobbers = findClobbers(model, write, read, instances, other);
    if (clobbers.is_empty().is_true())
      continue;
    clobbers = subtractRange(clobbers, findRedundantInstances(model, other));
    if (!clobbers.is_empty().is_true())
      return Conflict{
          formatv("{0} would overwrite its value in {1} before {2} reads it",
                  getStatementName(model, other), write.getStorage().getName(),
                  getStatementName(model, read)),
          clobbers.reverse()};
  }
  return std::nullopt;
}

std::optional<Conflict> scop::mapScalar(Model &model, ScalarOp scalar,
                                        StorageOp target,
                                        const isl::union_map &elements) {
  return mapScalar(model, scalar, target, elements,
                   computeLifetimes(model, scalar));
}

std::optional<Conflict> scop::mapScalar(Model &model, ScalarOp scalar,
                                        StorageOp target,
                                        const isl::union_map &elements,
                                        ArrayRef<Lifetime> lifetimes) {
  if (scalar.escapes())
    return Conflict{"its value is used after the region"};
  if (target == scalar)
    return Conflict{"it cannot be mapped onto itself"};
  if (auto conflict = checkType(model, scalar.getElementType(), target))
    return conflict;

  llvm::MapVector<Operation *, isl::map> relations;
  for (AccessOp access : getAccesses(model, scalar)) {
    isl::space space = getRelationSpace(model, access, target);
    if (!access.isWrite()) {
      relations[access] = isl::map::empty(space);
      continue;
    }
    relations[access] = elements.extract_map(space).intersect_domain(
        model.getRelation(access).domain());
    if (auto conflict = checkFunction(model, relations[access]))
      return conflict;
  }
  for (auto [write, read, instances] : lifetimes) {
    isl::map homeless = subtractRange(instances, relations[write].domain());
    if (!homeless.is_empty().is_true())
      return Conflict{
          formatv("{0} has no element of {1} for a value that {2} reads",
                  getStatementName(model, write), target.getName(),
                  getStatementName(model, read)),
          homeless.reverse()};
    relations[read] =
        relations[read].unite(instances.apply_range(relations[write]));
  }

  SmallVector<AccessOp> others = getAccesses(model, target);
  Trial trial(model);
  for (auto &[access, relation] : relations)
    trial.redirect(cast<AccessOp>(access), target, relation);
  for (auto &[access, relation] : relations)
    if (isa<WriteOp>(access))
      if (auto conflict = checkHarmless(model, cast<AccessOp>(access),
                                        relation.domain(), others))
        return conflict;
  for (const Lifetime &lifetime : lifetimes)
    if (auto conflict = checkSurvives(model, lifetime))
      return conflict;
  if (model.hasFailed())
    return Conflict{model.getIsl().describeFailure()};
  trial.keep();
  scalar.erase();
  return std::nullopt;
}

/// Checks that `read` finds its value through `changed` too.
static std::optional<Conflict> checkSameValue(Model &model, AccessOp read,
                                              StorageOp target,
                                              const isl::map &relation,
                                              const isl::set &changed) {
  isl::map unknown = relation.intersect_domain(changed);
  if (!changed.is_subset(relation.domain()).is_true())
    return Conflict{"some instances would no longer read their value",
                    subtractDomain(model.getRelation(read), relation.domain())};
  isl::map held = findElementsHolding(model, read, target);
  if (!held.is_null())
    unknown = unknown.subtract(held);
  if (unknown.is_empty().is_true())
    return std::nullopt;
  return Conflict{formatv("{0} is not known to hold the value that {1} reads",
                          target.getName(), getStatementName(model, read)),
                  unknown};
}

/// Checks that nothing needs what `write` stores in the `changed` instances.
static std::optional<Conflict> checkUnneeded(Model &model, AccessOp write,
                                             const isl::set &changed,
                                             ArrayRef<AccessOp> others) {
  StringRef name = write.getStorage().getName();
  Demand demand = findDemand(model, write, others);
  isl::set lost = changed.subtract(findRedundantInstances(model, write));
  for (auto &[read, pairs] : demand.reads)
    if (isl::map harmed = pairs.intersect_domain(lost);
        !harmed.is_empty().is_true())
      return Conflict{formatv("{0} reads the value that {1} writes to {2}",
                              getStatementName(model, read),
                              getStatementName(model, write), name),
                      harmed};
  lost = lost.intersect(demand.liveOut);
  if (lost.is_empty().is_true())
    return std::nullopt;
  return Conflict{formatv("{0} writes the final value of {1}",
                          getStatementName(model, write), name),
                  model.getRelation(write).intersect_domain(lost)};
}

std::optional<Conflict> scop::replaceRelation(Model &model, AccessOp access,
                                              StorageOp target,
                                              const isl::map &relation) {
  if (!access.isCertain())
    return Conflict{"the access has an address or is in inner control flow"};
  if (relation.is_null() ||
      !relation.space()
           .has_equal_tuples(getRelationSpace(model, access, target))
           .is_true())
    return Conflict{formatv("expected a relation from {0} to {1} with {2} "
                            "subscripts",
                            getStatementName(model, access), target.getName(),
                            target.getRank())};
  isl::map old = model.getRelation(access);
  isl::map fresh =
      relation.intersect_domain(model.getDomain(access.getStatement()));
  std::optional<Conflict> conflict =
      checkType(model, access.getValue().getType(), target);
  if (conflict || (conflict = checkFunction(model, fresh)))
    return conflict;

  isl::set changed = old.domain().unite(fresh.domain());
  if (target == access.getStorage())
    changed = changed.subtract(old.intersect(fresh).domain());
  auto getOthers = [&](StorageOp storage) {
    SmallVector<AccessOp> others = getAccesses(model, storage);
    llvm::erase(others, access);
    return others;
  };
  conflict = access.isWrite()
                 ? checkUnneeded(model, access, changed,
                                 getOthers(access.getStorage()))
                 : checkSameValue(model, access, target, fresh, changed);
  if (conflict)
    return conflict;

  Trial trial(model);
  trial.redirect(access, target, fresh);
  if (access.isWrite() &&
      (conflict = checkHarmless(model, access, changed, getOthers(target))))
    return conflict;
  if (model.hasFailed())
    return Conflict{model.getIsl().describeFailure()};
  trial.keep();
  return std::nullopt;
}
