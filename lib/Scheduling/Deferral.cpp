// For steps that each update a whole matrix from their pivot's row and column,
// as in Gauss-Jordan elimination and in shortest paths. Later steps overwrite
// that row and column, so no order of the loops lets an element take several
// updates at once. With copies of them, it can.

#include "Coordinates.h"
#include "Copies.h"
#include "Forms.h"
#include "Pieces.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "ScopDialect/Support/Relations.h"
#include "Thresholds.h"

#include <map>

using namespace mlir;
using namespace mlir::scop;

/// The steps in a block. Its rows and columns still take them one by one, so
/// the matrix must be several times as large.
static constexpr int64_t blockSize = 12, minBlocks = 4,
                         minBlocksForVectors = 12;

/// The depths of the loops, once the steps are in blocks.
enum : unsigned { BlockLoop, StepLoop, RowLoop, ColumnLoop, LoopCount };

namespace {
/// Defers the updates that one statement makes outside the block's rows and
/// columns.
class Deferrer {
public:
  Deferrer(Model &model, StmtOp statement)
      : model(model), statement(statement), times(model.getCounters(statement)),
        counters(getIdentityFunction(model.getIsl().get(), LoopCount)) {}

  /// Returns a statement for each quadrant around the block, which reads copies
  /// of the pivot's values.
  SmallVector<StmtOp> run();

private:
  /// The instances for which `loop` is before (-1), in (0) or after (1) the
  /// block.
  isl::set getSide(unsigned loop, int side);
  void readFromCopy(AccessOp read, unsigned index);
  BufferOp addCopy(unsigned index, unsigned along, Moment moment);
  /// { [counters] -> [slot] } for a value that changes `along` one loop.
  isl::multi_aff getSlots(unsigned along);

  Model &model;
  StmtOp statement;
  /// { S[i] -> [counters] }
  isl::map times;
  isl::multi_aff counters;
  /// For each access of the statement: its storage, and { [counters] -> A[a] }.
  SmallVector<Side> operands;
  std::map<std::pair<unsigned, Moment>, BufferOp> copies;
};
} // namespace

static unsigned getOtherLoop(unsigned loop) {
  return loop == RowLoop ? ColumnLoop : RowLoop;
}

isl::set Deferrer::getSide(unsigned loop, int side) {
  isl::aff start = counters.at(BlockLoop).scale(blockSize);
  return times
      .intersect_range(
          getSideOfBlock(counters.at(loop), start, blockSize, side))
      .domain();
}

isl::multi_aff Deferrer::getSlots(unsigned along) {
  isl::multi_aff step =
      getPositionInStrip(counters.ctx(), LoopCount, BlockLoop, blockSize);
  isl::multi_aff place = counters.at(along);
  return along == RowLoop ? place.flat_range_product(step)
                          : step.flat_range_product(place);
}

BufferOp Deferrer::addCopy(unsigned index, unsigned along, Moment moment) {
  unsigned across = getOtherLoop(along);
  auto narrow = [&](const isl::map &map) {
    return map.project_out(isl::dim::in, across, 1);
  };
  Side from{operands[index].storage, narrow(operands[index].elements)};
  Location loc = from.storage.getLoc();
  BufferOp buffer =
      model.createBuffer(loc, "pivot", from.storage.getElementType(), 2);
  StmtOp copy =
      createCopy(model, loc, "Keep", from.elements.domain().coalesce(), from,
                 {buffer, narrow(isl::map::from_multi_aff(getSlots(along)))});
  (moment == Moment::Before ? insertBefore : insertAfter)(
      model, {statement, across}, nestPoints(model, copy, across));
  return buffer;
}

/// What stays in place along rows or columns is copied before that loop, or
/// else after it.
void Deferrer::readFromCopy(AccessOp read, unsigned index) {
  if (read.isWrite() || !model.isPlain(read) ||
      !getByteSize(read, read.getValue().getType()) ||
      llvm::none_of(read.getHandle().getUsers(), llvm::IsaPred<WriteOp>))
    return;
  for (unsigned along : {RowLoop, ColumnLoop}) {
    unsigned across = getOtherLoop(along);
    if (!operands[index]
             .elements.project_out(isl::dim::in, across, 1)
             .is_single_valued()
             .is_true())
      continue;
    for (Moment moment : {Moment::Before, Moment::After}) {
      if (isWrittenWithin(model, read, across, moment))
        continue;
      BufferOp &buffer = copies[{index, moment}];
      if (!buffer)
        buffer = addCopy(index, along, moment);
      isl::multi_aff slots = getSlots(along).pullback(
          getCounterFunction(model, read.getStatement()));
      return model.redirect(
          read, buffer,
          withRangeName(isl::map::from_multi_aff(slots), buffer.getName()));
    }
  }
}

SmallVector<StmtOp> Deferrer::run() {
  for (AccessOp access : statement.getAccesses())
    operands.push_back(
        {access.getStorage(), model.getRelation(access).apply_domain(times)});
  SmallVector<isl::set> parts = {getSide(ColumnLoop, 0)};
  size_t nearCount = 0;
  for (int row : {0, -1, 1}) {
    for (int column : {-1, 1})
      if (isl::set part =
              getSide(RowLoop, row).intersect(getSide(ColumnLoop, column));
          part.is_empty().is_false())
        parts.push_back(part.coalesce());
    if (row == 0)
      nearCount = parts.size();
  }

  SmallVector<StmtOp> quadrants = divide(model, statement, parts);
  statement = quadrants.front();
  quadrants.erase(quadrants.begin(),
                  quadrants.begin() + std::min(nearCount, quadrants.size()));
  for (StmtOp quadrant : quadrants)
    for (auto [index, access] : llvm::enumerate(quadrant.getAccesses()))
      readFromCopy(access, index);
  return quadrants;
}

/// Whether the outermost loop updates the same elements again and again, from
/// others that move with it and that later steps overwrite.
static bool overwritesPivots(Model &model, StmtOp statement) {
  auto movesWithSteps = [&](AccessOp access) {
    return !model.getRelation(access)
                .apply_domain(sliceRange(model.getCounters(statement), 1, 2))
                .is_single_valued()
                .is_true();
  };
  for (AccessOp write : statement.getAccesses())
    for (AccessOp read : statement.getAccesses())
      if (write.isWrite() && !read.isWrite() &&
          read.getHandle() == write.getHandle() && !movesWithSteps(write) &&
          movesWithSteps(read) &&
          !getConflicts(model, read, write)
               .is_subset(model.getTogether(statement, statement, 1))
               .is_true())
        return true;
  return false;
}

/// Whether nothing in its block must follow an instance of `deferred`, but for
/// later steps at the same row and column. Only the `sources` count: the copies
/// are right once the instances have moved.
static bool canWait(Model &model, ArrayRef<StmtOp> deferred,
                    ArrayRef<StorageOp> sources) {
  auto startsThere = [&](StmtOp source, StmtOp) {
    return llvm::is_contained(deferred, source);
  };
  return llvm::all_of(
      computeDependences(model, startsThere), [&](const Dependence &each) {
        if (each.storage && !llvm::is_contained(sources, each.storage))
          return true;
        isl::map pairs = each.instances.intersect(
            model.getTogether(each.source, each.sink, StepLoop));
        if (each.source == each.sink) {
          isl::map place =
              sliceRange(model.getCounters(each.source), RowLoop, 2);
          pairs = pairs.subtract(place.apply_range(place.reverse()));
        }
        return pairs.is_empty().is_true();
      });
}

/// Gives each a nest at the end of the block, with the steps innermost.
static void moveAfterSteps(Model &model, ArrayRef<StmtOp> deferred) {
  ScheduleNode root = model.getSchedule();
  for (StmtOp quadrant : deferred) {
    isl::multi_aff old = getCounterFunction(model, quadrant);
    isl::multi_aff stepsLast = old.set_at(1, old.at(RowLoop))
                                   .set_at(2, old.at(ColumnLoop))
                                   .set_at(3, old.at(StepLoop));
    ScheduleNode nest =
        ScheduleNode::leaf(quadrant, isl::map::from_multi_aff(stepsLast));
    for (unsigned loop = StepLoop; loop < LoopCount; ++loop)
      nest = ScheduleNode::loop({nest});
    root.children.front().erase(quadrant);
    root.children.front().children.push_back(nest);
  }
  model.setSchedule(root);
}

LogicalResult scop::deferUpdates(Draft &draft) {
  Model &model = draft.model;
  auto getDepth = [&](StmtOp statement) {
    return model.getCommonDepth(statement, statement);
  };
  if (getDepth(draft.statement) != LoopCount - 1 ||
      model.getSchedule().children.size() != 1 ||
      !overwritesPivots(model, draft.statement) ||
      (draft.mayAskForSizes &&
       failed(
           requireExtent(model, model.getCounters(draft.statement).range(), 1,
                         blockSize * (draft.rivalsVectors ? minBlocksForVectors
                                                          : minBlocks)))))
    return failure();

  SmallVector<StmtOp> members = model.getRegion().getStatements();
  primitives::tile(model, {{draft.statement, 0}}, blockSize);
  for (StmtOp member : members)
    exposeStrips(model, member, StepLoop);
  SmallVector<StorageOp> sources = model.getRegion().getStorage();
  SmallVector<StmtOp> deferred;
  for (StmtOp member : members) {
    if (getDepth(member) != LoopCount)
      continue;
    bool isMain = member == draft.statement;
    SmallVector<StmtOp> quadrants = Deferrer(model, member).run();
    if (isMain)
      draft.termsPerInstance = quadrants.size();
    deferred.append(quadrants);
  }

  if (deferred.empty() || draft.termsPerInstance == 0 ||
      !canWait(model, deferred, sources))
    return failure();
  for (StmtOp other : model.getRegion().getStatements())
    if (llvm::is_contained(deferred, other))
      other->removeAttr(borderAttrName);
    else
      other->setAttr(borderAttrName, UnitAttr::get(other.getContext()));

  moveAfterSteps(model, deferred);
  return success();
}
