// A recurrence that keeps only its last row or two gets a table of rows. Only
// values then tie one row to the next, and a wavefront can take them.

#include "Coordinates.h"
#include "Copies.h"
#include "Forms.h"

#include "Problem.h"
#include "ScopDialect/Analysis/ValueFlow.h"
#include "ScopDialect/Transforms/Merge.h"

using namespace mlir;
using namespace mlir::scop;

static constexpr int64_t maxAge = 2;

namespace {
/// An access, and how many rows ago its element was written.
struct Use {
  AccessOp access;
  int64_t age;
};

/// A cell is a row's counter with the last subscript of an element.
class Tabulator {
public:
  Tabulator(Model &model, StmtOp statement, unsigned level)
      : model(model), statement(statement), level(level) {}
  LogicalResult run(int64_t rows);

private:
  SmallVector<AccessOp> getInside(StorageOp storage);
  SmallVector<Use> findUses(StorageOp array);
  /// { S[i] -> [outer counters, strip, row - age] }
  isl::map getRow(Use use);
  /// { S[i] -> [outer counters, strip, row - age, a] }
  isl::map getVersion(Use use) {
    return getRow(use).flat_range_product(
        withRangeName(model.getRelation(use.access), ""));
  }
  /// { [outer counters, strip, row, a] -> [row in the strip, last of a] }
  isl::map getCell(unsigned rank);
  LogicalResult tabulate(ArrayRef<Use> uses);

  Model &model;
  StmtOp statement;
  /// The depth of the loop over rows, and then of that over their strips.
  unsigned level;
  int64_t stripRows = 0;
  /// Each table, with the cells in use: { [outer counters, strip] -> [cell] }.
  SmallVector<std::pair<BufferOp, isl::map>> tables;
};
} // namespace

SmallVector<AccessOp> Tabulator::getInside(StorageOp storage) {
  return llvm::filter_to_vector(
      getAccesses(model, storage), [&](AccessOp access) {
        return model.getCommonDepth(access.getStatement(), statement) > level;
      });
}

/// Empty unless rows overwrite `array`, and each read has one age.
SmallVector<Use> Tabulator::findUses(StorageOp array) {
  SmallVector<AccessOp> inside = getInside(array);
  auto getOuter = [&](AccessOp access, unsigned first, unsigned count) {
    return sliceRange(model.getCounters(access.getStatement()), first, count);
  };
  auto getVersionOf = [&](AccessOp access) {
    return getOuter(access, 0, level + 1)
        .flat_range_product(model.getRelation(access));
  };
  SmallVector<AccessOp> writes =
      llvm::filter_to_vector(inside, std::mem_fn(&AccessOp::isWrite));
  if (llvm::all_of(writes, [&](AccessOp write) {
        return getOuter(write, 0, level)
            .flat_range_product(model.getRelation(write))
            .is_injective()
            .is_true();
      }))
    return {};
  SmallVector<Use> uses;
  for (AccessOp access : inside) {
    if (!model.isPlain(access))
      return {};
    isl::set ages = isl::set::empty(isl::space(model.getIsl().get(), 0, 1));
    isl::map unfed = getVersionOf(access);
    if (!access.isWrite())
      for (Link link :
           findNeighbours(model, access, Direction::Earlier, writes).links) {
        isl::map pairs = link.instances.intersect(model.getTogether(
            access.getStatement(), link.other.getStatement(), level));
        unfed = subtractDomain(unfed, pairs.domain());
        ages = ages.unite(pairs.reverse()
                              .apply_domain(getOuter(link.other, level, 1))
                              .apply_range(getOuter(access, level, 1))
                              .deltas());
      }
    std::optional<int64_t> age = getConstantMax(ages, 0);
    // What a row reads before it writes it would need two cells.
    if (age == 0 && llvm::any_of(writes, [&](AccessOp write) {
          return !unfed.range()
                      .is_disjoint(getVersionOf(write).range())
                      .is_true();
        }))
      return {};
    if (access.isWrite())
      uses.push_back({access, 0});
    else if (age && *age <= maxAge && age == getConstantMin(ages, 0))
      uses.push_back({access, *age});
    else if (!ages.is_empty().is_true())
      return {};
  }
  return uses;
}

isl::map Tabulator::getRow(Use use) {
  isl::multi_aff counters =
      getCounterFunction(model, use.access.getStatement());
  counters =
      dropOutputs(counters, level + 2, countOf(counters.size()) - level - 2);
  return isl::map::from_multi_aff(counters.set_at(
      level + 1, counters.at(level + 1).add_constant(-use.age)));
}

isl::map Tabulator::getCell(unsigned rank) {
  isl::multi_aff point = isl::space(model.getIsl().get(), 0, level + 2 + rank)
                             .identity_multi_aff_on_domain();
  isl::map cell = isl::map::from_aff(
      point.at(level + 1).sub(point.at(level).scale(stripRows)));
  return rank == 0 ? cell
                   : cell.flat_range_product(
                         isl::map::from_aff(point.at(level + 1 + rank)));
}

LogicalResult Tabulator::tabulate(ArrayRef<Use> uses) {
  StorageOp array = Use(uses.front()).access.getStorage();
  unsigned rank = array.getRank(), depth = level + 1;
  isl::map cell = getCell(rank);
  isl::set written = isl::set::empty(cell.space().domain()), needed = written;
  for (Use use : uses) {
    isl::set &versions = use.access.isWrite() ? written : needed;
    versions = versions.unite(getVersion(use).range()).coalesce();
  }
  isl::map point = getIdentity(isl::set::universe(written.space()));
  isl::map strip = sliceRange(point, 0, depth),
           element = sliceRange(point, depth + 1, rank);
  isl::set all = written.unite(needed);
  if (!strip.flat_range_product(cell)
           .intersect_domain(all)
           .is_injective()
           .is_true())
    return failure();

  // Arrays that take turns share a table.
  isl::map cells = cell.intersect_domain(all).apply_domain(strip);
  auto *entry = llvm::find_if(tables, [&](auto &table) {
    return table.first.getElementType() == array.getElementType() &&
           table.second.is_disjoint(cells).is_true();
  });
  if (entry == tables.end())
    entry = &tables.emplace_back(
        model.createBuffer(array.getLoc(), "table", array.getElementType(), 2),
        cells);
  accumulate(entry->second, cells);
  BufferOp table = entry->first;

  isl::map holder = strip.flat_range_product(element).intersect_domain(written);
  isl::set last = holder.reverse().lexmax().range().coalesce();
  Location loc = statement.getLoc();
  if (needed = needed.subtract(written).coalesce();
      !needed.is_empty().is_true())
    insertBefore(model, {statement, depth},
                 nestPoints(model,
                            createCopy(model, loc, "CopyIn", needed,
                                       {array, element}, {table, cell}),
                            depth));
  insertAfter(model, {statement, depth},
              nestPoints(model,
                         createCopy(model, loc, "CopyOut", last, {table, cell},
                                    {array, element}),
                         depth));
  for (Use use : uses)
    model.redirect(
        use.access, table,
        withRangeName(getRow(use)
                          .flat_range_product(withRangeName(
                              model.parse(use.access.getRelationAttr()), ""))
                          .apply_range(cell),
                      table.getName()));
  return success();
}

LogicalResult Tabulator::run(int64_t rows) {
  SmallVector<SmallVector<Use>> arrays;
  SmallVector<ScalarOp> scalars;
  for (StorageOp storage : model.getRegion().getStorage())
    if (SmallVector<Use> uses;
        isa<ArrayOp>(storage) && !(uses = findUses(storage)).empty())
      arrays.push_back(uses);
  if (arrays.empty())
    return failure();
  for (ScalarOp scalar : model.getRegion().getBody().getOps<ScalarOp>())
    if (!getInside(scalar).empty() &&
        getPrivateDepth(model, scalar) == level + 1)
      scalars.push_back(scalar);

  cutIntoStrips(model, {statement, level}, stripRows = rows);
  for (ArrayRef<Use> uses : arrays)
    if (failed(tabulate(uses)))
      return failure();
  // What a row carries along is in a cell of its own.
  for (ScalarOp scalar : scalars) {
    BufferOp buffer = model.createBuffer(scalar.getLoc(), "carried",
                                         scalar.getElementType(), 1);
    for (AccessOp access : getAccesses(model, scalar))
      model.redirect(access, buffer,
                     withRangeName(getRow({access, 0})
                                       .apply_range(getCell(0))
                                       .intersect_domain(
                                           model.getRelation(access).domain()),
                                   buffer.getName()));
  }
  mergeStatements(model);
  return success();
}

LogicalResult scop::tabulateRows(Draft &draft) {
  Workload work(draft.model, draft.statement);
  isl::multi_aff counters = getCounterFunction(draft.model, draft.statement);
  unsigned depth = countOf(counters.size());
  if (depth < 2)
    return failure();
  Dims column = dimBit(Loop::get(0, counters.at(depth - 1)).dim);
  if (!work.isVectorizable ||
      llvm::none_of(work.recurrences, [&](const Recurrence &recurrence) {
        return (recurrence.dims & column) &&
               !(recurrence.accumulates && recurrence.walk >= 0);
      }))
    return failure();
  return Tabulator(draft.model, draft.statement, depth - 2)
      .run(getWavefrontRows(draft.target, work.bits));
}
