// Chooses the elements that scalars are mapped onto; `mapScalar` checks them.
// The idea is that of Kruse and Grosser, "DeLICM: Scalar Dependence Removal at
// Zero Memory Cost" (CGO 2018).

#include "ScopDialect/Transforms/Remapping.h"
#include "Support.h"
#include "Widening.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPDELICM
#include "ScopDialect/Transforms/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;
using llvm::formatv;

/// The scalars that `store`'s value is computed from, the nearest first.
static SmallVector<ScalarOp> findFeedingScalars(Model &model, AccessOp store) {
  SetVector<Operation *> scalars;
  SetVector<Value> values;
  values.insert(store.getValue());
  for (unsigned next = 0; next < values.size(); ++next) {
    Operation *op = values[next].getDefiningOp();
    if (!op || isInvariant(values[next]))
      continue;
    op->walk(
        [&](Operation *inner) { values.insert_range(inner->getOperands()); });
    auto read = dyn_cast<AccessOp>(op);
    if (read && isa<ScalarOp>(read.getStorage()) &&
        scalars.insert(read.getStorage()))
      for (AccessOp write : getWrites(model, read.getStorage()))
        values.insert(write.getValue());
  }
  return llvm::map_to_vector(scalars, llvm::CastTo<ScalarOp>);
}

/// Whether one iteration of the outer `depth` loops stores several elements.
static bool variesWithin(Model &model, AccessOp store, unsigned depth) {
  isl::map counters = model.getCounters(store.getStatement());
  return getRangeRank(counters) > depth &&
         !model.getRelation(store)
              .apply_domain(sliceRange(counters, 0, depth))
              .is_single_valued()
              .is_true();
}

/// The loops around both a store and a write of the scalar.
static unsigned getSharedDepth(Model &model, ScalarOp scalar,
                               ArrayRef<AccessOp> stores) {
  unsigned shared = 0;
  for (AccessOp write : getWrites(model, scalar))
    for (AccessOp store : stores)
      shared = std::max(shared, model.getCommonDepth(store.getStatement(),
                                                     write.getStatement()));
  return shared;
}

/// Whether one iteration of the outer `depth` loops has several independent
/// values in `scalar`, which a single element would tie together.
static bool isPrivateWithin(Model &model, ScalarOp scalar, unsigned depth) {
  SmallVector<AccessOp> accesses = getAccesses(model, scalar);
  return model.getCommonDepth(accesses.front().getStatement(),
                              accesses.back().getStatement()) > depth &&
         getPrivateDepth(model, scalar) > depth;
}

/// Whether an iteration of the outer `depth` loops has a value of its own in
/// `scalar` but none of `stores`, so that it would borrow another's element.
static bool skipsStores(Model &model, ScalarOp scalar,
                        ArrayRef<AccessOp> stores, unsigned depth) {
  auto getIterations = [&](AccessOp access) {
    return model.getCounters(access.getStatement(), depth).range();
  };
  if (depth == 0 || llvm::any_of(stores, [&](AccessOp store) {
        return getRangeRank(model.getCounters(store.getStatement())) < depth;
      }))
    return false;
  return llvm::any_of(getReads(model, scalar),
                      [&](AccessOp read) {
                        if (model.getCommonDepth(
                                read.getStatement(),
                                AccessOp(stores.front()).getStatement()) <
                            depth)
                          return false;
                        isl::set skipping = getIterations(read);
                        for (AccessOp store : stores)
                          skipping = skipping.subtract(getIterations(store));
                        return !skipping.is_empty().is_true();
                      }) &&
         getPrivateDepth(model, scalar) >= depth;
}

namespace {
class Mapper {
public:
  Mapper(Model &model, bool mixesTypes, bool usesShadows)
      : model(model), mixesTypes(mixesTypes), usesShadows(usesShadows) {}
  void run();

private:
  void mapOntoStores();
  /// Maps `scalar` onto the element of `target` that has the subscripts of the
  /// next of `stores`.
  std::optional<Conflict> mapOnto(ScalarOp scalar, ArrayRef<AccessOp> stores,
                                  StorageOp target);
  /// Likewise, onto a buffer that stands in for the stored array.
  bool mapOntoShadow(ScalarOp scalar, ArrayRef<AccessOp> stores);
  /// { Write[i] -> A[a] }
  isl::map findNextElement(AccessOp write, ArrayRef<AccessOp> stores);
  /// Makes one scalar of two that hold the same value, or only of those that
  /// are `mutual` copies.
  void coalesceCopies(bool mutual);
  std::optional<Conflict> coalesce(ScalarOp scalar, ScalarOp target);

  Model &model;
  bool mixesTypes, usesShadows;
  unsigned mapped = 0, shadowed = 0, coalesced = 0;
  /// The stores whose elements some scalar has been mapped onto.
  DenseSet<Operation *> taken;
  /// For each array.
  DenseMap<Operation *, SmallVector<BufferOp>> shadows;
  /// The first refusal of each scalar, by name.
  llvm::StringMap<Conflict> refusals;
  /// Mapping one scalar leaves those of the others as they are.
  llvm::StringMap<SmallVector<Lifetime>> lifetimes;
};
} // namespace

isl::map Mapper::findNextElement(AccessOp write, ArrayRef<AccessOp> stores) {
  for (AccessOp store : stores)
    if (store.getStatement() == write.getStatement())
      return model.getRelation(store);
  isl::map elements = isl::map::empty(
      isl::map::from_domain_and_range(model.getDomain(write.getStatement()),
                                      model.getRelation(stores[0]).range())
          .space());
  for (auto &[store, instances] :
       findNearestInTime(model, write, Direction::Later, stores))
    elements = elements.unite(instances.apply_range(model.getRelation(store)));
  return elements;
}

std::optional<Conflict>
Mapper::mapOnto(ScalarOp scalar, ArrayRef<AccessOp> stores, StorageOp target) {
  if (scalar.escapes())
    return Conflict{"its value is used after the region"};
  SmallVector<AccessOp> writes = getWrites(model, scalar);
  if (writes.empty())
    return Conflict{"nothing writes it"};
  if (!mixesTypes && llvm::any_of(stores, [&](AccessOp store) {
        return store.getStorage() == target &&
               store.getValue().getType() != scalar.getElementType();
      }))
    return Conflict{
        formatv("{0} holds values of another type", target.getName())};

  unsigned shared = getSharedDepth(model, scalar, stores);
  // The first element of a row would be accessed unlike the rest.
  if (llvm::all_of(stores, [&](AccessOp store) {
        return variesWithin(model, store, shared);
      }))
    return Conflict{
        formatv("it feeds many elements of {0}, and belongs to none",
                target.getName())};
  if (isPrivateWithin(model, scalar, shared) ||
      skipsStores(model, scalar, stores, shared))
    return Conflict{formatv("independent values would share an element of {0}",
                            target.getName())};

  auto [entry, isNew] = lifetimes.try_emplace(scalar.getName());
  if (isNew)
    entry->second = computeLifetimes(model, scalar);
  ArrayRef<Lifetime> own = entry->second;

  // Only values that are read need an element.
  isl::union_map elements = isl::union_map::empty(model.getIsl().get());
  llvm::MapVector<Operation *, isl::map> relations;

  for (AccessOp write : writes) {
    isl::map next =
        withRangeName(findNextElement(write, stores), target.getName());
    for (const Lifetime &lifetime : own) {
      if (lifetime.write != write)
        continue;
      accumulate(relations[write],
                 next.intersect_domain(lifetime.instances.range()));
      accumulate(relations[lifetime.read],
                 lifetime.instances.apply_range(next));
    }
    if (relations.contains(write))
      elements = elements.unite(relations[write].to_union_map());
  }
  for (auto &[access, relation] : relations)
    if (!relation.is_empty().is_true() &&
        findSingleFunction(relation).is_null())
      return Conflict{formatv("{0} would need piecewise subscripts of {1}",
                              getDomainName(relation), target.getName())};
  return mapScalar(model, scalar, target, elements, own);
}

bool Mapper::mapOntoShadow(ScalarOp scalar, ArrayRef<AccessOp> stores) {
  AccessOp store = stores.front();
  StorageOp array = store.getStorage();
  Type type = scalar.getElementType();
  int64_t size = getByteSize(scalar, type);
  if (size == 0 || scalar.escapes() || array.getRank() == 0 ||
      (size <= getByteSize(scalar, store.getValue().getType()) &&
       !taken.contains(store)))
    return false;
  // Partial sums need an element each.
  if (isPrivateWithin(model, scalar, getSharedDepth(model, scalar, stores)))
    return expand(model, scalar).empty();
  for (BufferOp shadow : shadows[array])
    if (shadow.getElementType() == type && !mapOnto(scalar, stores, shadow))
      return true;
  BufferOp shadow =
      model.createBuffer(scalar.getLoc(), (array.getName() + "_shadow").str(),
                         type, array.getRank());
  if (mapOnto(scalar, stores, shadow)) {
    shadow.erase();
    return false;
  }
  shadows[array].push_back(shadow);
  return true;
}

/// Each store alone, then those to one array together: a branch may have given
/// each side its own.
static SmallVector<SmallVector<AccessOp>>
getChoices(ArrayRef<AccessOp> stores) {
  SmallVector<SmallVector<AccessOp>> choices;
  llvm::MapVector<Operation *, SmallVector<AccessOp>> byStorage;
  for (AccessOp store : stores) {
    choices.push_back({store});
    byStorage[store.getStorage()].push_back(store);
  }
  for (auto &[storage, group] : byStorage)
    if (group.size() > 1)
      choices.push_back(group);
  return choices;
}

void Mapper::mapOntoStores() {
  // The stores that each scalar feeds, taken before mapping adds more.
  llvm::MapVector<Operation *, SmallVector<AccessOp>> consumers;
  for (StmtOp statement : model.getRegion().getStatements())
    for (AccessOp store : statement.getAccesses())
      if (getKind(store) == AccessKind::MustWrite &&
          !isa<ScalarOp>(store.getStorage()))
        for (ScalarOp scalar : findFeedingScalars(model, store))
          consumers[scalar].push_back(store);

  Widening widening(model);
  for (auto &[op, stores] : consumers) {
    auto scalar = cast<ScalarOp>(op);
    auto fits = [&](AccessOp store) {
      return getByteSize(op, store.getValue().getType()) ==
             getByteSize(op, scalar.getElementType());
    };
    if (mixesTypes && llvm::none_of(stores, fits))
      widening.widen(scalar, stores.front().getValue().getType());
  }

  consumers.remove_if([&](auto &entry) {
    auto scalar = cast<ScalarOp>(entry.first);
    for (SmallVector<AccessOp> &choice : getChoices(entry.second)) {
      if (model.hasFailed())
        break;
      std::optional<Conflict> conflict =
          mapOnto(scalar, choice, choice.front().getStorage());
      if (!conflict) {
        taken.insert_range(choice);
        ++mapped;
        return true;
      }
      refusals.try_emplace(scalar.getName(), *conflict);
    }
    return false;
  });
  widening.finish();

  if (!usesShadows)
    return;
  for (auto &[op, stores] : consumers)
    shadowed +=
        llvm::any_of(getChoices(stores), [&](ArrayRef<AccessOp> choice) {
          return !model.hasFailed() &&
                 mapOntoShadow(cast<ScalarOp>(op), choice);
        });
}

std::optional<Conflict> Mapper::coalesce(ScalarOp scalar, ScalarOp target) {
  isl::union_map elements = isl::union_map::empty(model.getIsl().get());
  for (AccessOp write : getWrites(model, scalar))
    elements =
        elements.unite(withRangeName(model.getRelation(write), target.getName())
                           .to_union_map());
  return mapScalar(model, scalar, target, elements);
}

static bool isCopiedTo(ScalarOp from, ScalarOp to) {
  return llvm::any_of(to->getUsers(), [&](Operation *user) {
    auto write = dyn_cast<WriteOp>(user);
    auto read = write ? write.getValue().getDefiningOp<ReadOp>() : nullptr;
    return read && read.getHandle() == from.getHandle();
  });
}

void Mapper::coalesceCopies(bool mutual) {
  for (StmtOp statement : model.getRegion().getStatements()) {
    SmallVector<AccessOp> accesses = statement.getAccesses();
    // Two accesses of one value: a copy, or a value written to two scalars.
    for (auto [index, first] : llvm::enumerate(accesses))
      for (AccessOp second : llvm::drop_begin(accesses, index + 1)) {
        auto from = dyn_cast<ScalarOp>(*first.getStorage());
        auto to = dyn_cast<ScalarOp>(*second.getStorage());
        if (!from || !to || from == to || model.hasFailed() ||
            first.getValue() != second.getValue() ||
            isInvariant(first.getValue()) ||
            (mutual && !(isCopiedTo(from, to) && isCopiedTo(to, from))))
          continue;
        if (from.escapes())
          std::swap(from, to);
        bool isPhi = from.getPhi() || to.getPhi();
        if (!coalesce(from, to)) {
          to.setPhi(isPhi);
          ++coalesced;
        }
      }
  }
}

void Mapper::run() {
  auto scalars = [&] { return model.getRegion().getBody().getOps<ScalarOp>(); };
  if (!scalars().empty()) {
    // Those are one sum, which a branch skips in some iterations.
    coalesceCopies(/*mutual=*/true);
    mapOntoStores();
    coalesceCopies(/*mutual=*/false);
  }
  for (ScalarOp scalar : scalars())
    reportRefusal(model, "scop-delicm", "NotMapped", scalar, [&] {
      auto refusal = refusals.find(scalar.getName());
      if (refusal != refusals.end())
        return refusal->second.describe();
      return std::string(scalar.escapes()
                             ? "its value is used after the region"
                             : "it feeds no store that is sure to happen");
    });
  reportCounts(
      model, "scop-delicm",
      {{"mapped", mapped}, {"shadowed", shadowed}, {"coalesced", coalesced}});
}

namespace {
struct DeLICMPass : scop::impl::ScopDeLICMBase<DeLICMPass> {
  using Base::Base;
  void runOnOperation() override {
    transformRegions(getOperation(), "scop-delicm", budget, [&](Model &model) {
      Mapper(model, mixedTypes, shadows).run();
    });
  }
};
} // namespace
