// Forms that count the same instances with other loops.

#include "Coordinates.h"
#include "Forms.h"
#include "ScopDialect/Scheduling/Primitives.h"
#include "ScopDialect/Support/Relations.h"
#include "Thresholds.h"

#include <isl/aff.h>

using namespace mlir;
using namespace mlir::scop;

LogicalResult scop::removeStrips(Draft &draft) {
  Model &model = draft.model;
  // A loop over strips has several values, which the inner counters determine.
  auto isStrip = [&](unsigned depth) {
    isl::map counters = model.getCounters(draft.statement);
    isl::map own = sliceRange(counters, depth, 1);
    return counters.project_out(isl::dim::out, depth, 1)
               .is_injective()
               .is_true() &&
           !own.apply_domain(sliceRange(counters, 0, depth))
                .is_single_valued()
                .is_true();
  };
  SmallVector<unsigned> strips;
  for (unsigned depth = 0;
       depth + 2 < model.getCommonDepth(draft.statement, draft.statement);
       ++depth)
    if (isStrip(depth))
      strips.push_back(depth);
  if (strips.empty())
    return failure();
  auto dissolveStrips = [&]() -> Violation {
    size_t kept = 0;
    for (unsigned depth : llvm::reverse(strips))
      kept += primitives::dissolve(model, {draft.statement, depth}).has_value();
    return kept < strips.size() ? Violation() : "no loop can go";
  };
  return failure(primitives::reschedule(model, dissolveStrips) ||
                 failed(adoptCounters(model)));
}

namespace {
/// Two loops whose counters add up to a subscript, or cancel in it.
struct Sum {
  unsigned outer, inner;
  bool cancels;
  /// Whether no other subscript tells the pairs with one sum apart.
  bool overlaps;
  bool isLastSubscript;
};
} // namespace

static SmallVector<Sum> findSums(Model &model, AccessOp write) {
  isl::multi_aff subscripts =
      findSingleFunction(model.getRelation(write).apply_domain(
          model.getCounters(write.getStatement())));
  SmallVector<SmallVector<int64_t>> rows;
  for (unsigned row = 0; row < countOf(subscripts.size()); ++row)
    rows.push_back(
        getFactors(subscripts.at(row)).value_or(SmallVector<int64_t>()));
  auto countUses = [&](unsigned loop) {
    return llvm::count_if(rows, [&](ArrayRef<int64_t> row) {
      return row.empty() || row[loop] != 0;
    });
  };
  SmallVector<Sum> sums;
  for (ArrayRef<int64_t> row : rows) {
    auto loops =
        llvm::filter_to_vector(llvm::seq<unsigned>(row.size()),
                               [&](unsigned loop) { return row[loop] != 0; });
    if (loops.size() == 2 &&
        std::abs(row[loops[0]]) == std::abs(row[loops[1]]) &&
        countUses(loops[0]) == 1)
      sums.push_back({loops[0], loops[1], row[loops[0]] != row[loops[1]],
                      countUses(loops[1]) == 1,
                      row.data() == rows.back().data()});
  }
  return sums;
}

LogicalResult scop::alignOutputs(Draft &draft) {
  Model &model = draft.model;
  SmallVector<Sum> sums;
  for (AccessOp access : draft.statement.getAccesses())
    if (sums.empty() && access.isWrite() && access.getRelationAttr() &&
        !model.parse(access.getRelationAttr()).is_injective().is_true())
      sums = findSums(model, access);
  if (sums.empty())
    return failure();

  // Lanes disagree on the inner loop unless the outer one is much the longer.
  constexpr int64_t longImageSide = 16, longSignal = 512;
  isl::set counters = model.getCounters(draft.statement).range();
  for (Sum sum : sums)
    if (sum.overlaps && draft.mayAskForSizes &&
        failed(requireExtent(model, counters, sum.outer,
                             sums.size() > 1 ? longImageSide : longSignal)))
      return failure();
  auto skewSums = [&] {
    Violation violation;
    for (Sum sum : sums) {
      primitives::LoopRef outer{draft.statement, sum.outer},
          inner{draft.statement, sum.inner};
      // As the outer counter rose for one sum, the inner one fell.
      if (!sum.cancels)
        primitives::reverse(model, inner);
      if (!violation)
        violation = primitives::skew(model, outer, inner, -1);
      if (!violation && !sum.overlaps && sum.isLastSubscript)
        violation = primitives::reorder(model, {inner, outer});
    }
    return violation;
  };
  return failure(primitives::reschedule(model, skewSums) ||
                 failed(adoptCounters(model)));
}

namespace {
/// An inequality `function >= 0`.
struct Bound {
  isl::aff function;
  SmallVector<int64_t> factors;
};
} // namespace

/// The bounds on the counter at `depth` in terms of the outer ones.
static SmallVector<Bound> getBounds(const isl::map &counters, unsigned depth) {
  isl::basic_set hull = isl::manage(isl_set_simple_hull(
      sliceRange(counters, 0, depth + 1).range().remove_divs().release()));
  SmallVector<Bound> bounds;
  for (const isl::aff &function : getConstraints(hull))
    if (auto factors = getFactors(function); factors && factors->back() != 0)
      bounds.push_back({function, *factors});
  return bounds;
}

/// The distance between two bounds that both move `slope` times as fast as the
/// counter `outer`; null if there are none.
static isl::aff getWidth(ArrayRef<Bound> bounds, unsigned outer,
                         int64_t slope) {
  auto find = [&](int64_t side) {
    return llvm::find_if(bounds, [&](const Bound &bound) {
      return bound.factors.back() == side &&
             bound.factors[outer] == -side * slope;
    });
  };
  const Bound *lower = find(1), *upper = find(-1);
  return lower != bounds.end() && upper != bounds.end()
             ? lower->function.add(upper->function)
             : isl::aff();
}

static bool shareParam(const isl::aff &a, const isl::aff &b) {
  return llvm::any_of(
      llvm::seq(isl_aff_dim(a.get(), isl_dim_param)), [&](int dim) {
        return isl_aff_involves_dims(a.get(), isl_dim_param, dim, 1) ==
                   isl_bool_true &&
               isl_aff_involves_dims(b.get(), isl_dim_param, dim, 1) ==
                   isl_bool_true;
      });
}

/// How fast the loop at `depth` slides with the one at `outer`; 0 if it does
/// not.
static int64_t getSlope(const isl::map &counters, unsigned depth,
                        unsigned outer) {
  constexpr int64_t maxSlope = 4;
  SmallVector<Bound> bounds = getBounds(counters, depth);
  for (int64_t slope = 1; slope <= maxSlope; ++slope) {
    isl::aff moving = getWidth(bounds, outer, slope);
    if (moving.is_null())
      continue;
    // A window clamped to an array has both pairs of bounds. The array is the
    // one whose size the outer loop has too.
    isl::aff fixed = getWidth(bounds, outer, 0);
    bool isArray =
        llvm::any_of(getBounds(counters, outer), [&](const Bound &own) {
          return shareParam(moving, own.function);
        });
    if (!fixed.is_null() && fixed.is_cst().is_true())
      isArray = !moving.is_cst().is_true() ||
                moving.constant_val().ge(fixed.constant_val()).is_true();
    return fixed.is_null() || !isArray ? slope : 0;
  }
  return 0;
}

LogicalResult scop::alignWindows(Draft &draft) {
  Model &model = draft.model;
  bool changed = false;
  for (unsigned depth = 1;
       depth < model.getCommonDepth(draft.statement, draft.statement); ++depth)
    for (unsigned outer : llvm::reverse(llvm::seq(depth)))
      if (int64_t slope =
              getSlope(model.getCounters(draft.statement), depth, outer)) {
        // Shifting a loop by an outer counter keeps the order.
        primitives::skew(model, {draft.statement, depth},
                         {draft.statement, outer}, -slope);
        changed = true;
      }
  return failure(!changed || failed(adoptCounters(model)));
}

/// Whether the subscripts under `loop` that move with it move as much with the
/// loop at `outer`, and its end stays in place meanwhile.
static bool countsFrom(Model &model, ScheduleNode &loop, unsigned depth,
                       unsigned outer) {
  for (ScheduleNode *leaf : loop.getLeaves()) {
    isl::map counters = model.getCounters(leaf->statement);
    SmallVector<Bound> bounds = getBounds(counters, depth);
    if (llvm::any_of(bounds, [&](const Bound &bound) {
          return bound.factors[outer] !=
                 std::min<int64_t>(bound.factors.back(), 0);
        }))
      return false;
    for (AccessOp access : leaf->statement.getAccesses()) {
      isl::multi_aff subscripts =
          findSingleFunction(model.getRelation(access).apply_domain(counters));
      for (unsigned row : llvm::seq(countOf(subscripts.size())))
        if (auto factors = getFactors(subscripts.at(row));
            factors && (*factors)[depth] != 0 &&
            (*factors)[depth] != (*factors)[outer])
          return false;
    }
  }
  return true;
}

LogicalResult scop::alignSections(Draft &draft) {
  Model &model = draft.model;
  bool changed = false;
  auto visit = [&](this auto &visit, ScheduleNode &parent,
                   unsigned depth) -> void {
    for (ScheduleNode &loop : parent.children) {
      if (loop.getLeaves().empty() || loop.isLeaf())
        continue;
      StmtOp statement = loop.getLeaves().front()->statement;
      for (unsigned outer : llvm::seq(depth))
        if (countsFrom(model, loop, depth, outer)) {
          primitives::skew(model, {statement, depth}, {statement, outer}, 1);
          changed = true;
        }
      visit(loop, depth + 1);
    }
  };
  ScheduleNode root = model.getSchedule();
  visit(root, 0);
  return failure(!changed || failed(adoptCounters(model)));
}
