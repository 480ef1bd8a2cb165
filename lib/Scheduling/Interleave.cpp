// Independent problems that each work in a row of their own, such as the
// right-hand sides of a solve. Lanes would lie a row apart, so a strip of rows
// moves into a buffer in which the problems are adjacent.

#include "Coordinates.h"
#include "Copies.h"
#include "Forms.h"
#include "ScopDialect/Analysis/ValueFlow.h"

using namespace mlir;
using namespace mlir::scop;

/// A strip is as wide as a register tile.
static constexpr int64_t vectorsPerStrip = 4;
/// A problem may have more than a row only if it is known to be this small.
static constexpr double maxProblemElements = 4096;

namespace {
/// The iterations of the loop at `depth` differ in `subscript` of `array`.
struct Batch {
  ArrayOp array;
  unsigned depth, subscript;
  /// Those within the loop.
  SmallVector<AccessOp> accesses;
};
} // namespace

static bool isSmall(const isl::set &elements) {
  double count = 1;
  for (unsigned dim : llvm::seq(getRank(elements)))
    count *= 1.0 + getConstantMax(elements, dim).value_or(INT32_MAX) -
             getConstantMin(elements, dim).value_or(INT32_MIN);
  return getRank(elements) == 1 || count <= maxProblemElements;
}

/// Finds the outermost loop in each iteration of which `read` uses the elements
/// of one row, or else column, again and again.
static std::optional<Batch> findBatch(Model &model, AccessOp read,
                                      bool takesColumns) {
  StmtOp statement = read.getStatement();
  auto array = read.getHandle().getDefiningOp<ArrayOp>();
  if (!array || array.getRank() < 2 || read.isWrite())
    return std::nullopt;
  unsigned loops = model.getCommonDepth(statement, statement);
  for (unsigned depth = 0; depth + array.getRank() < loops; ++depth) {
    Batch batch{array, depth, 0, getAccesses(model, array)};
    llvm::erase_if(batch.accesses, [&](AccessOp access) {
      return model.getCommonDepth(access.getStatement(), statement) <= depth;
    });
    // What the loop only reads can stay where it is.
    isl::map written;
    for (AccessOp access : batch.accesses)
      if (access.isWrite())
        accumulate(written, model.getTouched(access, depth));
    if (written.is_null())
      return std::nullopt;
    llvm::erase_if(batch.accesses, [&](AccessOp access) {
      return model.getTouched(access, depth).is_disjoint(written).is_true();
    });
    if (!llvm::is_contained(batch.accesses, read))
      return std::nullopt;
    isl::map touched;
    for (AccessOp access : batch.accesses) {
      if (!access.isCertain() ||
          access.getValue().getType() != array.getElementType())
        return std::nullopt;
      accumulate(touched, model.getTouched(access, depth + 1));
    }

    for (; batch.subscript + !takesColumns < array.getRank();
         ++batch.subscript) {
      // { [outer, counter] -> [outer, subscript] }
      isl::map rows =
          sliceRange(getIdentity(touched.domain()), 0, depth)
              .flat_range_product(sliceRange(touched, batch.subscript, 1));
      if (rows.is_bijective().is_true() &&
          isSmall(
              touched.range().project_out(isl::dim::set, batch.subscript, 1)))
        return batch;
    }
  }
  return std::nullopt;
}

namespace {
class Interleaver {
public:
  Interleaver(Model &model, Batch batch, int64_t width)
      : model(model), batch(std::move(batch)), depth(this->batch.depth + 2),
        width(width) {}

  void run();

private:
  /// iteration: { p -> [outer, strip, counter] }    element: { p -> A[a] }
  /// result: { p -> [a without its row, position in the strip] }
  isl::map getSlot(const isl::map &iteration, const isl::map &element);
  /// elements: { [outer, strip, counter] -> A[a] }
  void addCopy(const isl::map &elements, bool copiesIn);

  Model &model;
  Batch batch;
  /// The loops down to that of the batch, once it has strips.
  unsigned depth;
  int64_t width;
  BufferOp buffer;
};
} // namespace

isl::map Interleaver::getSlot(const isl::map &iteration,
                              const isl::map &element) {
  isl::aff position =
      getPositionInStrip(iteration.ctx(), depth, depth - 2, width);
  return withRangeName(element.project_out(isl::dim::out, batch.subscript, 1),
                       "")
      .flat_range_product(iteration.apply_range(isl::map::from_aff(position)));
}

void Interleaver::addCopy(const isl::map &elements, bool copiesIn) {
  if (!elements.is_empty().is_false())
    return;
  // { [outer, strip, counter, a without its row] -> A[a] }
  isl::map toElement = elements.range_map().apply_domain(
      elements.domain_map().flat_range_product(withRangeName(
          elements.range_map().project_out(isl::dim::out, batch.subscript, 1),
          "")));
  isl::set points = toElement.domain().coalesce();
  isl::map point = getIdentity(isl::set::universe(points.space()));
  Side inArray{batch.array, toElement},
      inBuffer{buffer, getSlot(sliceRange(point, 0, depth), toElement)};
  StmtOp copy = createCopy(
      model, batch.array.getLoc(), copiesIn ? "CopyIn" : "CopyOut", points,
      copiesIn ? inArray : inBuffer, copiesIn ? inBuffer : inArray);
  ScheduleNode root = model.getSchedule();
  std::vector<ScheduleNode> &body =
      primitives::getPath(root, {batch.accesses[0].getStatement(), depth - 1})
          .back()
          ->children;
  body.insert(copiesIn ? body.begin() : body.end(),
              nestPoints(model, copy, depth));
  model.setSchedule(root);
}

void Interleaver::run() {
  cutIntoStrips(model, {batch.accesses[0].getStatement(), batch.depth}, width);
  buffer =
      model.createBuffer(batch.array.getLoc(), "interleaved",
                         batch.array.getElementType(), batch.array.getRank());
  isl::map read =
      isl::map::empty(model.getTouched(batch.accesses[0], depth).space());
  isl::map written = read;
  for (AccessOp access : batch.accesses) {
    isl::map own = model.getTouched(access, depth);
    accumulate(access.isWrite() ? written : read, own);
  }
  addCopy(read, true);
  addCopy(written, false);
  for (AccessOp access : batch.accesses) {
    isl::map iteration = sliceRange(isl::map::from_multi_aff(getCounterFunction(
                                        model, access.getStatement())),
                                    0, depth);
    model.redirect(
        access, buffer,
        withRangeName(getSlot(iteration, model.parse(access.getRelationAttr())),
                      buffer.getName()));
  }
}

int64_t scop::getStripWidth(Draft &draft) {
  int64_t bytes = 1;
  for (AccessOp access : draft.statement.getAccesses())
    bytes = std::max(bytes, getByteSize(access, access.getValue().getType()));
  return vectorsPerStrip *
         std::max<int64_t>(draft.target.vectorBits / 8 / bytes, 1);
}

static LogicalResult interleave(Draft &draft, bool takesColumns) {
  // Without masks, the last strip of bytes would take longer than all others.
  constexpr int64_t maxUnmaskedWidth = 64;
  if (!draft.target.hasMaskRegisters && getStripWidth(draft) > maxUnmaskedWidth)
    return failure();
  for (AccessOp access : draft.statement.getAccesses())
    if (auto batch = findBatch(draft.model, access, takesColumns)) {
      Interleaver(draft.model, *batch, getStripWidth(draft)).run();
      return success();
    }
  return failure();
}

LogicalResult scop::interleaveRows(Draft &draft) {
  return interleave(draft, /*takesColumns=*/false);
}

LogicalResult scop::interleavePanel(Draft &draft) {
  return interleave(draft, /*takesColumns=*/true);
}
