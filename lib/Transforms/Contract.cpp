// Storage contraction by one modulus for each dimension, after Lefebvre and
// Feautrier, "Automatic Storage Management for Parallel Programs" (1998).

#include "ScopDialect/Transforms/Remapping.h"
#include "Support.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPCONTRACT
#include "ScopDialect/Transforms/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

/// The modulus of a dimension that stays whole.
static constexpr int64_t whole = 0;

/// Lifetimes that cover every value that a read may get. They start at the last
/// write that is certain, or at each earlier one if there is none.
static SmallVector<Lifetime> findLongestLifetimes(Model &model,
                                                  BufferOp buffer) {
  SmallVector<AccessOp> certain, uncertain;
  for (AccessOp write : getWrites(model, buffer))
    (write.isCertain() ? certain : uncertain).push_back(write);
  SmallVector<Lifetime> lifetimes;
  for (AccessOp read : getReads(model, buffer)) {
    Neighbours last = findNeighbours(model, read, Direction::Earlier, certain);
    for (Link &source : last.links)
      lifetimes.push_back({source.other, read, source.instances});
    for (AccessOp write : uncertain)
      lifetimes.push_back(
          {write, read,
           model.getElements(read)
               .intersect_domain(last.unmatched)
               .apply_range(model.getElements(write).reverse())
               .intersect(model.getOrder(write, read).reverse())});
  }
  return lifetimes;
}

/// { B[a] -> B[b] : b is written while a holds a value that is still needed }
static isl::map findOverlaps(Model &model, BufferOp buffer,
                             const isl::space &space) {
  isl::map overlaps = isl::map::empty(space.map_from_set());
  for (auto &[write, read, instances] : findLongestLifetimes(model, buffer))
    for (AccessOp other : getWrites(model, buffer)) {
      isl::map elements = model.getRelation(other);
      isl::map between =
          findBetween(model, write, read, instances, other,
                      isl::map::from_domain_and_range(instances.domain(),
                                                      elements.domain()));
      overlaps = overlaps
                     .unite(between.apply_domain(model.getRelation(read))
                                .apply_range(elements))
                     .coalesce();
    }
  return overlaps;
}

/// { B[a0, a1, ...] -> [a0 mod m0, a1 mod m1, ...] }, without the dimensions
/// whose modulus is 1.
static isl::map getFolding(const isl::space &space, ArrayRef<int64_t> moduli) {
  isl::multi_aff subscripts = isl::multi_aff::identity_on_domain(space);
  isl::map folding = isl::map::from_domain(isl::set::universe(space));
  for (auto [dim, modulus] : llvm::enumerate(moduli)) {
    if (modulus == 1)
      continue;
    isl::aff subscript = subscripts.at(dim);
    if (modulus != whole)
      subscript = subscript.mod(isl::val(space.ctx(), modulus));
    folding = folding.flat_range_product(isl::map::from_aff(subscript));
  }
  return folding;
}

/// Folds one dimension after the other, as far as the `overlaps` that no other
/// dimension keeps apart allow.
static SmallVector<int64_t> chooseModuli(const isl::map &overlaps,
                                         const isl::set &used) {
  SmallVector<int64_t> moduli(getRank(used), whole);
  // How far a dimension varies between the two elements of a pair.
  auto getReach = [](const isl::map &pairs,
                     unsigned dim) -> std::optional<int64_t> {
    isl::set deltas = pairs.deltas();
    if (deltas.is_empty().is_true())
      return 0;
    std::optional<int64_t> least = getConstantMin(deltas, dim);
    std::optional<int64_t> most = getConstantMax(deltas, dim);
    if (!least || !most || std::max(-*least, *most) == INT64_MAX)
      return std::nullopt;
    return std::max(-*least, *most);
  };
  isl::map allPairs = isl::map::from_domain_and_range(used, used);
  for (auto [dim, modulus] : llvm::enumerate(moduli)) {
    modulus = 1;
    isl::map others = getFolding(used.space(), moduli);
    auto reach =
        getReach(overlaps.intersect(others.apply_range(others.reverse())), dim);
    // Bounds that only the range of a parameter's type gives are not worth it.
    constexpr int64_t maxModulus = 1 << 16;
    bool saves = reach && *reach < maxModulus &&
                 (*reach == 0 || reach != getReach(allPairs, dim));
    modulus = saves ? *reach + 1 : whole;
  }
  return moduli;
}

std::optional<Conflict> scop::contractBuffer(Model &model, BufferOp buffer) {
  SmallVector<AccessOp> accesses = getAccesses(model, buffer);
  if (accesses.empty())
    return Conflict{"nothing accesses it"};
  isl::set used = model.getRelation(accesses.front()).range();
  for (AccessOp access : accesses)
    used = used.unite(model.getRelation(access).range());
  isl::map overlaps = findOverlaps(model, buffer, used.space());
  SmallVector<int64_t> moduli = chooseModuli(overlaps, used.coalesce());
  if (llvm::count(moduli, whole) == int64_t(moduli.size()))
    return Conflict{"elements at any distance are in use together", overlaps};

  isl::map folding = getFolding(used.space(), moduli);
  bool isScalar = llvm::count(moduli, 1) == int64_t(moduli.size());
  // Inner control flow cannot read a scalar, so it gets a single element.
  if (isScalar &&
      !llvm::all_of(accesses, [](AccessOp each) { return each.isCertain(); })) {
    if (getConstantMin(used, 0) == 0 && getConstantMax(used, 0) == 0 &&
        moduli.size() == 1)
      return Conflict{"it has a single element"};
    folding = folding.add_dims(isl::dim::out, 1).fix_si(isl::dim::out, 0, 0);
    isScalar = false;
  }
  if (model.hasFailed())
    return std::nullopt;

  std::string name = buffer.getName().str();
  SmallVector<isl::map> relations;
  for (AccessOp access : accesses)
    relations.push_back(
        withRangeName(model.getRelation(access).apply_range(folding), name));
  StorageOp target = buffer;
  if (isScalar)
    target = model.createScalar(buffer.getLoc(), name, buffer.getElementType(),
                                getWrites(model, buffer).size() > 1);
  for (auto [access, relation] : llvm::zip(accesses, relations))
    model.redirect(access, target, relation);
  if (isScalar) {
    buffer.erase();
    cast<ScalarOp>(target).setName(name);
  } else {
    buffer.setRank(getRangeRank(folding));
  }
  return std::nullopt;
}

static void contractAll(Model &model) {
  unsigned contracted = 0;
  for (BufferOp buffer :
       llvm::to_vector(model.getRegion().getBody().getOps<BufferOp>())) {
    if (std::optional<Conflict> conflict = contractBuffer(model, buffer))
      reportRefusal(model, "scop-contract", "NotContracted", buffer,
                    [&] { return conflict->describe(); });
    else
      ++contracted;
  }
  if (contracted > 0)
    clearLoopMarks(model);
  reportCounts(model, "scop-contract", {{"contracted", contracted}});
}

namespace {
struct ContractPass : scop::impl::ScopContractBase<ContractPass> {
  using Base::Base;
  void runOnOperation() override {
    transformRegions(getOperation(), "scop-contract", budget, contractAll);
  }
};
} // namespace
