// Undoes the duplication of a statement over the branches of a condition.

#include "Support.h"
#include "mlir/IR/OperationSupport.h"

using namespace mlir;
using namespace mlir::scop;

/// Whether the bodies are the same but for their relations.
static bool haveSameBody(StmtOp first, StmtOp second) {
  Block &a = *first.getBody(), &b = *second.getBody();
  if (a.getNumArguments() != b.getNumArguments() ||
      a.getOperations().size() != b.getOperations().size())
    return false;
  DenseMap<Value, Value> partners;
  auto pair = [&](Value x, Value y) { partners[x] = y; };
  auto match = [&](Value x, Value y) {
    return success(partners.lookup(x) == y || isSameValue(x, y));
  };
  for (auto [x, y] : llvm::zip(a.getArguments(), b.getArguments()))
    pair(x, y);
  for (auto [x, y] : llvm::zip(a, b)) {
    if (!isa<AccessOp>(x)) {
      if (!OperationEquivalence::isEquivalentTo(
              &x, &y, match, pair, OperationEquivalence::IgnoreLocations))
        return false;
      continue;
    }
    if (x.getName() != y.getName() ||
        x.getResultTypes() != y.getResultTypes() ||
        !llvm::equal(x.getOperands(), y.getOperands(),
                     [&](Value u, Value v) { return succeeded(match(u, v)); }))
      return false;
    if (isa<ReadOp>(x))
      pair(x.getResult(0), y.getResult(0));
  }
  return true;
}

/// { Moved[i] -> Other[j] } for the instances whose order matters; null if the
/// two share nothing.
static isl::map findInteractions(Model &model, StmtOp moved, StmtOp other) {
  if (moved.hasOrderedEffects() && other.hasOrderedEffects())
    return isl::map::from_domain_and_range(model.getDomain(moved),
                                           model.getDomain(other));
  isl::map pairs;
  for (AccessOp a : moved.getAccesses())
    for (AccessOp b : other.getAccesses()) {
      if (a.getStorage() != b.getStorage() || !(a.isWrite() || b.isWrite()))
        continue;
      accumulate(pairs, model.getElements(a).apply_range(
                            model.getElements(b).reverse()));
    }
  return pairs;
}

/// Whether the instances of `moved` keep their dependences when they run as
/// instances of `host`.
static bool canRunAs(Model &model, StmtOp moved, StmtOp host) {
  std::string name = model.getName(moved);
  for (StmtOp other : model.getRegion().getStatements()) {
    isl::map pairs = findInteractions(model, moved, other);
    if (pairs.is_null())
      continue;
    isl::map after = withRangeName(
        withDomainName(model.getOrder(host, other == moved ? host : other),
                       name),
        model.getName(other));
    if (!pairs.intersect(model.getOrder(moved, other))
             .is_equal(pairs.intersect(after))
             .is_true())
      return false;
  }
  return true;
}

/// Adds the instances of `moved` to `host`, if the result is as simple.
static bool tryMerge(Model &model, StmtOp moved, StmtOp host) {
  std::string name = model.getName(host);
  isl::set added = withName(model.getDomain(moved), name);
  if (!added.is_disjoint(model.getDomain(host)).is_true())
    return false;
  isl::set domain = added.unite(model.getDomain(host)).coalesce();
  if (!isConvex(domain))
    domain = isl::set(domain.polyhedral_hull());
  if (!domain.is_subset(added.unite(model.getDomain(host))).is_true())
    return false;

  ScheduleNode schedule = model.getSchedule();
  for (ScheduleNode *leaf : schedule.getLeaves()) {
    if (leaf->statement != host)
      continue;
    isl::map counters = leaf->counters.intersect_domain(domain);
    if (!domain.is_subset(counters.domain()).is_true() ||
        !counters.is_bijective().is_true())
      return false;
  }

  SmallVector<isl::map> relations;
  for (auto [a, b] : llvm::zip(host.getAccesses(), moved.getAccesses())) {
    relations.push_back(
        model.getRelation(a).unite(withDomainName(model.getRelation(b), name)));
    if (!a.getAddress() && findSingleFunction(relations.back()).is_null())
      return false;
  }
  if (!canRunAs(model, moved, host))
    return false;

  model.eraseStatement(moved);
  model.setDomain(host, domain);
  for (auto [access, relation] : llvm::zip(host.getAccesses(), relations))
    model.setRelation(access, relation);
  return true;
}

unsigned scop::mergeStatements(Model &model) {
  SmallVector<StmtOp> statements = model.getRegion().getStatements();
  unsigned count = 0;
  for (auto [index, first] : llvm::enumerate(statements))
    for (StmtOp &second : llvm::drop_begin(statements, index + 1)) {
      if (!first || !second || model.hasFailed() ||
          !haveSameBody(first, second))
        continue;
      for (auto [moved, host] :
           {std::pair(&second, &first), std::pair(&first, &second)})
        if (tryMerge(model, *moved, *host)) {
          *moved = nullptr;
          ++count;
          break;
        }
    }
  return count;
}
