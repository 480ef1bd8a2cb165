#include "ScopDialect/Analysis/KnownValues.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::scop;

/// How many copies a value is followed through. Passes reach further by
/// removing the nearest copy and asking again.
static constexpr unsigned maxCopySteps = 2;

bool scop::isInvariant(Value value) {
  return matchPattern(value, m_Constant()) ||
         !value.getParentRegion()->getParentOfType<StmtOp>();
}

bool scop::isSameValue(Value first, Value second) {
  Attribute a, b;
  return first == second || (first.getType() == second.getType() &&
                             matchPattern(first, m_Constant(&a)) &&
                             matchPattern(second, m_Constant(&b)) && a == b);
}

/// Whether the access surely moves exactly one element.
static bool movesOneElement(AccessOp access) {
  return access.isCertain() &&
         getByteSize(access, access.getValue().getType()) ==
             getByteSize(access, access.getStorage().getElementType());
}

/// Whether two values are one formula of invariants and of their statements'
/// dimensions. They are then equal where each pair in `dims` is.
static bool isSameFormula(Value first, Value second,
                          SmallVectorImpl<std::pair<int, int>> &dims,
                          unsigned depth = 0) {
  constexpr unsigned maxDepth = 4;
  if (isInvariant(first) || isInvariant(second))
    return isSameValue(first, second);
  auto getDim = [](Value value) {
    auto argument = dyn_cast<BlockArgument>(value);
    return argument && isa<StmtOp>(argument.getOwner()->getParentOp())
               ? int(argument.getArgNumber())
               : -1;
  };
  if (getDim(first) >= 0 && getDim(second) >= 0) {
    dims.emplace_back(getDim(first), getDim(second));
    return true;
  }
  Operation *a = first.getDefiningOp(), *b = second.getDefiningOp();
  return a && b && depth < maxDepth && a->getNumRegions() == 0 &&
         a->getNumResults() == 1 && !isa<AccessOp>(a) &&
         isMemoryEffectFree(a) &&
         OperationEquivalence::isEquivalentTo(
             a, b, OperationEquivalence::ignoreValueEquivalence, nullptr,
             OperationEquivalence::IgnoreLocations) &&
         llvm::equal(
             a->getOperands(), b->getOperands(),
             [&](Value x, Value y) {
               return isSameFormula(x, y, dims, depth + 1);
             });
}

bool scop::isFormula(Value value) {
  SmallVector<std::pair<int, int>> dims;
  return isSameFormula(value, value, dims);
}

namespace {
struct HolderSearch {
  void visit(Value value, StmtOp owner, const isl::map &instances,
             unsigned steps);
  /// `witness` moved the value in `instances`, { At[i] -> Witness[j] }.
  void consider(AccessOp witness, isl::map instances);

  Model &model;
  AccessOp at;
  function_ref<bool(StorageOp)> accepts;
  unsigned maxSteps;
  SmallVector<Holder> holders;
};
} // namespace

void HolderSearch::consider(AccessOp witness, isl::map instances) {
  instances = instances.intersect(model.getOrder(witness, at).reverse());
  if (!instances.is_empty().is_false())
    return;
  isl::map elements = keepUnclobbered(model, witness, at, instances.coalesce())
                          .apply_range(model.getRelation(witness));
  if (elements.is_empty().is_false())
    holders.push_back({witness.getStorage(), elements.coalesce()});
}

void HolderSearch::visit(Value value, StmtOp owner, const isl::map &instances,
                         unsigned steps) {
  auto isWitness = [&](AccessOp access) {
    return access.isCertain() && isSameValue(access.getValue(), value) &&
           accepts(access.getStorage());
  };
  // A write is no witness for itself, but may be for a later instance.
  for (AccessOp access : owner.getAccesses())
    if (isWitness(access) && !(access == at && at.isWrite() && steps == 0))
      consider(access, instances);

  // Other statements may have computed it too.
  for (StmtOp other : model.getRegion().getStatements())
    for (AccessOp write : other.getAccesses()) {
      SmallVector<std::pair<int, int>> dims;
      if (other == owner || !write.isCertain() ||
          !accepts(write.getStorage()) ||
          !isSameFormula(value, write.getValue(), dims))
        continue;
      isl::map equal = isl::map::from_domain_and_range(model.getDomain(owner),
                                                       model.getDomain(other));
      for (auto [own, others] : dims)
        equal = equal.equate(isl::dim::in, own, isl::dim::out, others);
      for (Link &last : findNearestInTime(model, at, Direction::Earlier, write))
        consider(write, last.instances.intersect(instances.apply_range(equal)));
    }

  auto read = dyn_cast_if_present<AccessOp>(value.getDefiningOp());
  if (!read || steps == maxSteps || !movesOneElement(read) ||
      (steps > 0 && !isa<ScalarOp>(read.getStorage())))
    return;
  for (auto &[write, flow] : findSources(model, read).links) {
    if (!write.isCertain() || write.getValue().getType() != value.getType())
      continue;
    isl::map earlier = instances.apply_range(flow);
    if (earlier.is_empty().is_false())
      visit(write.getValue(), write.getStatement(), earlier, steps + 1);
  }
}

SmallVector<Holder> scop::findHolders(Model &model, AccessOp at, Value value,
                                      StmtOp owner, const isl::map &instances,
                                      function_ref<bool(StorageOp)> accepts) {
  HolderSearch search{model, at, accepts, maxCopySteps, {}};
  search.visit(value, owner, instances, 0);
  return search.holders;
}

static isl::map findElementsWithin(Model &model, AccessOp access,
                                   StorageOp storage, unsigned maxSteps) {
  StmtOp statement = access.getStatement();
  auto accepts = [&](StorageOp other) { return other == storage; };
  HolderSearch search{model, access, accepts, maxSteps, {}};
  search.visit(access.getValue(), statement,
               getIdentity(model.getDomain(statement)), 0);
  isl::map elements;
  for (Holder &holder : search.holders)
    accumulate(elements, holder.elements);
  return elements;
}

isl::map scop::findElementsHolding(Model &model, AccessOp access,
                                   StorageOp storage) {
  return findElementsWithin(model, access, storage, maxCopySteps);
}

isl::set scop::findRedundantInstances(Model &model, AccessOp write) {
  isl::map relation = model.getRelation(write);
  isl::set redundant = isl::set::empty(relation.space().domain());
  if (write.getAddress())
    return redundant;
  Value value = write.getValue();
  if (!isInvariant(value)) {
    // Following copies is dear, so first look within the instance. Between
    // scalars it is not worth it: they are coalesced instead.
    StorageOp storage = write.getStorage();
    for (unsigned steps : {0u, maxCopySteps}) {
      isl::map held = findElementsWithin(model, write, storage, steps);
      if (!held.is_null())
        redundant = held.intersect(relation).domain().coalesce();
      if (isa<ScalarOp>(storage) || !value.getDefiningOp<ReadOp>() ||
          !relation.domain().is_subset(redundant).is_false())
        break;
    }
    return redundant;
  }

  // Any write of an invariant value leaves it there, in whichever instance.
  auto storesValue = [&](AccessOp other) {
    return other.isWrite() && movesOneElement(other) &&
           isSameValue(other.getValue(), value);
  };
  auto comesFirst = [&](AccessOp other) {
    return other != write && storesValue(other) &&
           getConflicts(model, other, write).is_empty().is_false();
  };
  if (llvm::none_of(getAccesses(model, write.getStorage()), comesFirst))
    return redundant;
  for (Link &source : findSources(model, write).links)
    if (storesValue(source.other))
      redundant = redundant.unite(source.instances.domain());
  return redundant.coalesce();
}
