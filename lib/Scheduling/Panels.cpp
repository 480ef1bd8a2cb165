// Panels for a triangle of steps on whole vectors, as in Gram-Schmidt and
// Householder's method. A panel of vectors first takes the steps of all earlier
// pivots, in which its members are independent, and then its own.

#include "Coordinates.h"
#include "Copies.h"
#include "Forms.h"
#include "Pieces.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "ScopDialect/Transforms/Remapping.h"

using namespace mlir;
using namespace mlir::scop;

namespace {
/// The two outer loops count the pivots and the vectors that they act on.
class PanelMaker {
public:
  PanelMaker(Model &model, StmtOp statement, unsigned pivotDepth, int64_t width)
      : model(model), statement(statement), pivotDepth(pivotDepth),
        width(width) {}

  LogicalResult run();
  /// What has most of the given statement's instances.
  StmtOp getStatement() const { return statement; }

private:
  bool isInStep(StmtOp other) {
    return model.getCommonDepth(other, statement) >= 2;
  }
  /// { [counters] -> [panel] } for a statement in so many loops.
  isl::aff getPanel(unsigned loops, bool inStep);
  void keepForEachPivot(ScalarOp scalar);
  void arrange(ArrayRef<StmtOp> early, ArrayRef<StmtOp> late);

  Model &model;
  StmtOp statement;
  unsigned pivotDepth;
  int64_t width;
};
} // namespace

isl::aff PanelMaker::getPanel(unsigned loops, bool inStep) {
  return getIdentityFunction(model.getIsl().get(), loops)
      .at(inStep ? 1 - pivotDepth : 0)
      .scale_down(width)
      .floor();
}

/// Later panels need again what a pivot has worked out for its steps.
void PanelMaker::keepForEachPivot(ScalarOp scalar) {
  SmallVector<AccessOp> accesses = getAccesses(model, scalar);
  auto isInside = [&](AccessOp access) {
    return isInStep(access.getStatement());
  };
  if (llvm::all_of(accesses, isInside) || llvm::none_of(accesses, isInside) ||
      !getByteSize(scalar, scalar.getElementType()) ||
      getPrivateDepth(model, scalar) == 0)
    return;
  moveIntoBuffer(model, scalar, accesses, 1);
}

/// `early` has the steps of earlier panels' pivots, and `late` the others.
void PanelMaker::arrange(ArrayRef<StmtOp> early, ArrayRef<StmtOp> late) {
  ScheduleNode root = model.getSchedule();
  SmallVector<ScheduleNode *> path =
      primitives::getPath(root, {early.front(), 1});
  ScheduleNode before = ScheduleNode::loop({*path[2]}), own = *path[1];
  for (StmtOp other : late)
    before.erase(other);
  for (StmtOp other : early)
    own.erase(other);

  for (ScheduleNode *part : {&before, &own})
    for (ScheduleNode *leaf : part->getLeaves()) {
      unsigned loops = getRangeRank(leaf->counters);
      isl::multi_aff old = getIdentityFunction(model.getIsl().get(), loops),
                     counters = old;
      if (part == &before && pivotDepth == 0)
        counters = old.set_at(0, old.at(1)).set_at(1, old.at(0));
      leaf->counters = leaf->counters.apply_range(
          isl::map::from_aff(getPanel(loops, isInStep(leaf->statement)))
              .flat_range_product(isl::map::from_multi_aff(counters)));
    }
  *path[1] = ScheduleNode::loop({before, own});
  model.setSchedule(root);
}

LogicalResult PanelMaker::run() {
  if (pivotDepth == 0)
    for (ScalarOp scalar :
         llvm::to_vector(model.getRegion().getBody().getOps<ScalarOp>()))
      keepForEachPivot(scalar);

  SmallVector<StmtOp> early, late;
  for (StmtOp member :
       llvm::filter_to_vector(model.getRegion().getStatements(),
                              [&](StmtOp other) { return isInStep(other); })) {
    isl::map counters = model.getCounters(member, 2);
    isl::set isEarly =
        counters
            .intersect_range(getIdentityFunction(model.getIsl().get(), 2)
                                 .at(pivotDepth)
                                 .lt_set(getPanel(2, true).scale(width)))
            .domain();
    bool isMain = member == statement;
    SmallVector<StmtOp> parts = divide(
        model, member, {isEarly, model.getDomain(member).subtract(isEarly)});
    if (parts.size() != 2 || model.hasFailed())
      return failure();
    early.push_back(parts[0]);
    late.push_back(parts[1]);
    // Its extents are known, and say how small it is.
    parts[1]->removeAttr(borderAttrName);
    if (isMain)
      statement = parts[0];
  }
  giveOwnScalars(model, early, 2);
  if (early.empty() || primitives::reschedule(model, [&] {
        arrange(early, late);
        return Violation();
      }))
    return failure();
  for (StmtOp member : model.getRegion().getStatements())
    if (model.getCommonDepth(member, statement) > 0)
      exposeStrips(model, member, 1);
  return success();
}

LogicalResult scop::makePanels(Draft &draft) {
  Model &model = draft.model;
  StmtOp statement = draft.statement;
  // With one loop in a step, the nest can be blocked as a whole.
  if (model.getCommonDepth(statement, statement) != 3 ||
      llvm::none_of(model.getRegion().getStatements(), [&](StmtOp other) {
        return model.getCommonDepth(other, statement) == 2 &&
               model.getCommonDepth(other, other) == 3;
      }))
    return failure();
  isl::multi_aff pair = getIdentityFunction(model.getIsl().get(), 2);
  isl::set ahead = model.getCounters(statement, 2)
                       .range()
                       .apply(isl::map::from_aff(pair.at(1).sub(pair.at(0))));
  auto isNear = [](std::optional<int64_t> bound) {
    return bound && std::abs(*bound) <= 1;
  };
  bool looksRight = isNear(getConstantMin(ahead, 0));
  if (!looksRight && !isNear(getConstantMax(ahead, 0)))
    return failure();
  PanelMaker maker(model, statement, looksRight ? 0 : 1, getStripWidth(draft));
  if (failed(maker.run()))
    return failure();
  draft.statement = maker.getStatement();
  return interleavePanel(draft);
}
