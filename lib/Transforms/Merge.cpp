#include "ScopDialect/Transforms/Merge.h"

#include "Support.h"
#include "mlir/IR/OperationSupport.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::scop;

namespace {
/// Compares two bodies but for their relations. Effects must come in the same
/// order; other ops, reads included, only need to give the same values.
class BodyMatcher {
public:
  bool match(StmtOp first, StmtOp second);
  /// For each access of the first body, that of the second.
  SmallVector<std::pair<AccessOp, AccessOp>> accesses;

private:
  bool match(Value x, Value y);
  bool match(Operation *x, Operation *y);

  DenseMap<Value, Value> partners;
};
} // namespace

/// The writes to its storage that come before `access` in the body.
static unsigned countEarlierWrites(AccessOp access) {
  unsigned count = 0;
  for (AccessOp other : access.getStatement().getAccesses()) {
    if (other == access)
      break;
    count += other.isWrite() && other.getHandle() == access.getHandle();
  }
  return count;
}

bool BodyMatcher::match(Value x, Value y) {
  if (Value partner = partners.lookup(x))
    return partner == y || isSameValue(x, y);
  if (isInvariant(x) || isInvariant(y))
    return isSameValue(x, y);
  auto a = dyn_cast<OpResult>(x), b = dyn_cast<OpResult>(y);
  return a && b && a.getResultNumber() == b.getResultNumber() &&
         match(a.getOwner(), b.getOwner());
}

bool BodyMatcher::match(Operation *x, Operation *y) {
  auto matchValues = [&](Value u, Value v) { return match(u, v); };
  auto pair = [&](Value u, Value v) { partners[u] = v; };
  auto a = dyn_cast<AccessOp>(x), b = dyn_cast<AccessOp>(y);
  if (!a || !b) {
    // Accesses in inner control flow would go unpaired.
    return !x->walk([](AccessOp) {
               return WalkResult::interrupt();
             }).wasInterrupted() &&
           OperationEquivalence::isEquivalentTo(
               x, y, [&](Value u, Value v) { return success(match(u, v)); },
               pair, OperationEquivalence::IgnoreLocations);
  }
  if (a.isWrite() != b.isWrite() ||
      a.getValue().getType() != b.getValue().getType() ||
      !llvm::equal(x->getOperands(), y->getOperands(), matchValues) ||
      countEarlierWrites(a) != countEarlierWrites(b))
    return false;
  if (!a.isWrite())
    pair(a.getValue(), b.getValue());
  accesses.emplace_back(a, b);
  return true;
}

bool BodyMatcher::match(StmtOp first, StmtOp second) {
  Block &a = *first.getBody(), &b = *second.getBody();
  if (a.getNumArguments() != b.getNumArguments())
    return false;
  for (auto [x, y] : llvm::zip(a.getArguments(), b.getArguments()))
    partners[x] = y;
  auto getEffects = [](Block &body) {
    return llvm::filter_to_vector(
        llvm::make_pointer_range(body), [](Operation *op) {
          return !isa<ReadOp>(op) && !isMemoryEffectFree(op);
        });
  };
  return llvm::equal(getEffects(a), getEffects(b),
                     [&](Operation *x, Operation *y) { return match(x, y); }) &&
         accesses.size() == first.getAccesses().size();
}

/// Whether no iteration of the loops around both statements runs both. Others,
/// such as two loops over adjacent ranges, are apart on purpose.
static bool areAlternatives(Model &model, StmtOp first, StmtOp second) {
  unsigned depth = model.getCommonDepth(first, second);
  auto getIterations = [&](StmtOp statement) {
    return model.getCounters(statement, depth).range();
  };
  return getIterations(first).is_disjoint(getIterations(second)).is_true();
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
  BodyMatcher bodies;
  if (!bodies.match(host, moved) || !areAlternatives(model, moved, host))
    return false;
  std::string name = model.getName(host);
  isl::set added = withName(model.getDomain(moved), name);
  if (!added.is_disjoint(model.getDomain(host)).is_true())
    return false;
  isl::set domain = added.unite(model.getDomain(host)).coalesce();
  if (!isConvex(domain))
    domain = isl::set(domain.simple_hull());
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
  for (auto [a, b] : bodies.accesses) {
    relations.push_back(
        model.getRelation(a).unite(withDomainName(model.getRelation(b), name)));
    if (!a.getAddress() && findSingleFunction(relations.back()).is_null())
      return false;
  }
  if (!canRunAs(model, moved, host))
    return false;

  model.eraseStatement(moved);
  model.setDomain(host, domain);
  for (auto [pair, relation] : llvm::zip(bodies.accesses, relations))
    model.setRelation(pair.first, relation);
  return true;
}

unsigned scop::mergeStatements(Model &model) {
  SmallVector<StmtOp> statements = model.getRegion().getStatements();
  unsigned count = 0;
  for (auto [index, first] : llvm::enumerate(statements))
    for (StmtOp &second : llvm::drop_begin(statements, index + 1)) {
      if (!first || !second || model.hasFailed())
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
