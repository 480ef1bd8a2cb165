// Copies of tiles of tables, laid out as the loops walk them.

#include "Coordinates.h"
#include "Copies.h"
#include "Pieces.h"
#include "ScopDialect/Analysis/ValueFlow.h"
#include "ScopDialect/Scheduling/Locality.h"

#include "ScopDialect/Support/Relations.h"

#include <isl/aff.h>

using namespace mlir;
using namespace mlir::scop;

static constexpr int64_t maxTileElements = 1 << 18;

namespace {
/// The scope is the pair of loops; "outer" are the `depth` loops around it.
class Transposer {
public:
  Transposer(Model &model, StmtOp statement, unsigned depth,
             const Target &target)
      : model(model), statement(statement), target(target), depth(depth) {}

  /// Returns the copy, or null.
  StorageOp transpose(AccessOp seed);

private:
  bool isInScope(AccessOp access) {
    return model.getCommonDepth(access.getStatement(), statement) > depth;
  }
  isl::map getLiveOut(AccessOp write, ArrayRef<Lifetime> lifetimes);
  isl::multi_aff getLayout(AccessOp seed);
  SmallVector<AccessOp> findGroup(AccessOp seed, isl::map &touched);
  void addCopy(const isl::map &elements, bool copiesIn);

  Model &model;
  StmtOp statement;
  const Target &target;
  unsigned depth;
  StorageOp table, buffer;
  /// { A[a] -> [step, lane] }, up to a constant the counters that access it.
  isl::multi_aff layout;
  /// { [outer, step, lane] -> buffer[s, l] }
  isl::multi_aff slots;
};
} // namespace

/// Null unless `seed` moves along rows with one loop and across with the other.
isl::multi_aff Transposer::getLayout(AccessOp seed) {
  isl::multi_aff counters = getCounterFunction(model, statement);
  isl::multi_aff subscripts =
      findSingleFunction(model.parse(seed.getRelationAttr()));
  if (counters.is_null() || subscripts.is_null())
    return {};
  // How the subscripts move with the two counters, whatever the outer ones are.
  isl::multi_aff inner = dropOutputs(counters, 0, depth);
  isl::map linear = isl::map::from_multi_aff(inner);
  for (unsigned dim : llvm::seq(getDomainRank(linear)))
    if (!linear.involves_dims(isl::dim::in, dim, 1).is_true())
      linear = linear.fix_si(isl::dim::in, dim, 0);
  linear = linear.reverse().apply_range(isl::map::from_multi_aff(subscripts));

  isl::multi_aff backward = findSingleFunction(linear.reverse());
  if (backward.is_null() || backward.involves_locals().is_true())
    return {};
  return backward;
}

/// The accesses in the scope that share elements with `seed`, directly or not;
/// empty if one of them cannot use a copy.
SmallVector<AccessOp> Transposer::findGroup(AccessOp seed, isl::map &touched) {
  SmallVector<AccessOp> group, others = getAccesses(model, table);
  llvm::erase_if(others, [&](AccessOp access) { return !isInScope(access); });
  touched = model.getTouched(seed, depth);
  for (auto *next = others.begin(); next != others.end();) {
    isl::map own = model.getTouched(*next, depth);
    if (own.is_disjoint(touched).is_true()) {
      ++next;
      continue;
    }
    if (!next->isCertain() ||
        next->getValue().getType() != table.getElementType() ||
        getCounterFunction(model, next->getStatement()).is_null())
      return {};
    accumulate(touched, own);
    group.push_back(*next);
    others.erase(next);
    next = others.begin();
  }
  return group;
}

/// Whether `points`, { [outer] -> [step, lane] }, fit in a box of constant
/// size, and if so its sides.
static SmallVector<int64_t> getSides(const isl::map &points) {
  isl::fixed_box box = points.range_simple_fixed_box_hull();
  if (!box.is_valid().is_true())
    return {};
  return {toInteger(box.size().at(0)).value_or(maxTileElements),
          toInteger(box.size().at(1)).value_or(maxTileElements)};
}

/// Each piece gets loops that write whole vectors, and read along rows.
///   elements: { [outer] -> A[a] }
void Transposer::addCopy(const isl::map &elements, bool copiesIn) {
  unsigned lanes = std::min<unsigned>(
      target.vectorBits / 8 / getByteSize(table, table.getElementType()),
      maxLanes);
  for (const isl::set &part : getConvexParts(elements.wrap())) {
    isl::map piece = part.unwrap();
    // { [[outer] -> A[a]] -> [outer, step, lane] }
    isl::map toElement = piece.range_map();
    isl::map toPoint = piece.domain_map().flat_range_product(
        toElement.apply_range(isl::map::from_multi_aff(layout)));
    Side inTable{table, toElement.apply_domain(toPoint)},
        inBuffer{buffer, isl::map::from_multi_aff(slots)};
    StmtOp copy =
        createCopy(model, statement.getLoc(), copiesIn ? "CopyIn" : "CopyOut",
                   toPoint.range(), copiesIn ? inTable : inBuffer,
                   copiesIn ? inBuffer : inTable);
    isl::multi_aff counters = findSingleFunction(getPoints(model, copy));
    isl::aff step = counters.at(depth), lane = counters.at(depth + 1);
    SmallVector<int64_t> sides =
        getSides(piece.apply_range(isl::map::from_multi_aff(layout)));
    bool isThin =
        sides.empty() || *llvm::min_element(sides) < 2 * transposedColumns;
    if (copiesIn || isThin)
      counters = counters.set_at(depth, lane).set_at(depth + 1, step);
    ScheduleNode nest = ScheduleNode::loop(
        {ScheduleNode::loop(
            {ScheduleNode::leaf(copy, isl::map::from_multi_aff(counters))})},
        {isThin ? 1 : lanes});
    (copiesIn ? insertBefore : insertAfter)(model, {statement, depth}, nest);
  }
}

/// { [outer] -> A[a] }: what `write` leaves for accesses outside its scope.
isl::map Transposer::getLiveOut(AccessOp write, ArrayRef<Lifetime> lifetimes) {
  if (isa<ArrayOp>(table))
    return model.getTouched(write, depth);
  isl::set live =
      isl::set::empty(model.getDomain(write.getStatement()).space());
  for (Lifetime lifetime : lifetimes) {
    if (lifetime.write != write)
      continue;
    isl::map pairs = lifetime.instances;
    if (isInScope(lifetime.read))
      pairs = pairs.subtract(model.getTogether(lifetime.read.getStatement(),
                                               write.getStatement(), depth));
    live = live.unite(pairs.range());
  }
  return model.getElements(write)
      .intersect_domain(live.coalesce())
      .apply_domain(model.getCounters(write.getStatement(), depth));
}

StorageOp Transposer::transpose(AccessOp seed) {
  table = seed.getStorage();
  if (isa<ScalarOp>(table) || !seed.isCertain() ||
      (layout = getLayout(seed)).is_null())
    return nullptr;
  isl::map touched, toPlace = isl::map::from_multi_aff(layout);
  SmallVector<AccessOp> group = findGroup(seed, touched);
  isl::map places = touched.apply_range(toPlace);
  SmallVector<int64_t> sides = getSides(places);
  if (group.empty() || sides.empty() || sides[0] > maxTileElements / sides[1] ||
      !touched.domain_map()
           .flat_range_product(touched.range_map().apply_range(toPlace))
           .is_injective()
           .is_true())
    return nullptr;

  SmallVector<Lifetime> lifetimes;
  if (isa<BufferOp>(table))
    lifetimes = computeLifetimes(model, table);
  // What the scope reads before it writes it, and what it leaves.
  isl::map needed = isl::map::empty(touched.space()), written = needed;
  for (AccessOp access : group) {
    if (access.isWrite()) {
      accumulate(written, getLiveOut(access, lifetimes));
      continue;
    }
    isl::map unfed = model.getRelation(access);
    for (AccessOp write : group)
      if (write.isWrite())
        unfed = subtractDomain(
            unfed, getConflicts(model, write, access)
                       .intersect(model.getTogether(
                           write.getStatement(), access.getStatement(), depth))
                       .range());
    accumulate(needed, unfed.apply_domain(
                           model.getCounters(access.getStatement(), depth)));
  }

  buffer = model.createBuffer(seed.getLoc(), "transposed",
                              table.getElementType(), 2);
  // Slots count from the lanes of the main write, which are then aligned.
  auto weigh = [](AccessOp access) {
    return std::pair(access.isWrite(),
                     access.getStatement().getBody()->getNumArguments());
  };
  AccessOp main = *llvm::max_element(
      group, [&](AccessOp a, AccessOp b) { return weigh(a) < weigh(b); });
  isl::set mainPlaces =
      model.getTouched(main, depth).apply_range(toPlace).wrap().flatten();
  slots =
      getWindowSlots(mainPlaces, depth).set_range_tuple(buffer.getName().str());
  addCopy(needed, true);
  addCopy(written, false);
  for (AccessOp access : group) {
    StmtOp owner = access.getStatement();
    isl::multi_aff counters = getCounterFunction(model, owner);
    isl::map point =
        isl::map::from_multi_aff(
            dropOutputs(counters, depth, countOf(counters.size()) - depth))
            .flat_range_product(
                model.parse(access.getRelationAttr()).apply_range(toPlace));
    model.redirect(access, buffer,
                   point.apply_range(isl::map::from_multi_aff(slots)));
  }
  return buffer;
}

void scop::transposeTiles(Model &model, ArrayRef<StmtOp> statements,
                          const Target &target) {
  auto getDepth = [&](StmtOp statement) {
    return model.getCommonDepth(statement, statement) - 2;
  };
  for (StmtOp statement : statements)
    exposeStrips(model, statement, getDepth(statement));
  SmallVector<StorageOp> copies;
  for (StmtOp statement : statements)
    for (AccessOp access : statement.getAccesses())
      if (!llvm::is_contained(copies, access.getStorage()))
        if (StorageOp copy =
                Transposer(model, statement, getDepth(statement), target)
                    .transpose(access))
          copies.push_back(copy);
}
