#include "Coordinates.h"
#include "Copies.h"
#include "Plan.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "ScopDialect/Scheduling/Locality.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

#include <isl/aff.h>

using namespace mlir;
using namespace mlir::scop;

namespace {
class Packer {
public:
  Packer(Model &model, ArrayRef<Value> values, unsigned depth)
      : model(model), values(values), depth(depth),
        statement(dyn_cast<StmtOp>(
            Value(values.front()).getParentBlock()->getParentOp())) {}

  LogicalResult run(int contiguousDim, unsigned lanes);

private:
  LogicalResult collect(Value value);
  isl::multi_aff getCounters() { return getCounterFunction(model, statement); }
  SmallVector<unsigned> getUsedLoops(int contiguousDim);
  std::optional<unsigned> findPanelLoop(int contiguousDim);
  isl::map getLoopPoints(ArrayRef<unsigned> loops);

  Model &model;
  ArrayRef<Value> values;
  unsigned depth;
  StmtOp statement;
  /// What the values are computed from, operands first.
  llvm::SetVector<Operation *> slice;
  SmallVector<AccessOp> reads;
};
} // namespace

LogicalResult Packer::collect(Value value) {
  Operation *op = value.getDefiningOp();
  if (value.getParentBlock() != statement.getBody() || slice.contains(op))
    return success();
  if (auto read = dyn_cast_if_present<ReadOp>(op)) {
    AccessOp access = read;
    if (!access.isCertain() || model.isPartial(access) ||
        isWrittenWithin(model, access, depth, Moment::Before))
      return failure();
    reads.push_back(access);
  } else if (!op || op->getNumRegions() != 0 ||
             !(isMemoryEffectFree(op) || op->hasAttr(unorderedAttrName))) {
    return failure();
  }
  for (Value operand : op->getOperands())
    if (failed(collect(operand)))
      return failure();
  slice.insert(op);
  return success();
}

/// The loops from `depth` inward that the reads move with, as the buffer orders
/// them.
SmallVector<unsigned> Packer::getUsedLoops(int contiguousDim) {
  isl::multi_aff counters = getCounters();
  SmallVector<unsigned> loops, last;
  for (unsigned loop = depth; loop < countOf(counters.size()); ++loop) {
    isl::aff counter = counters.at(loop);
    if (counter.involves_locals().is_true())
      continue;
    for (int dim = 0; dim < int(statement.getBody()->getNumArguments()); ++dim)
      if (isl_aff_involves_dims(counter.get(), isl_dim_in, dim, 1) &&
          llvm::any_of(reads, [&](AccessOp read) {
            return read.getRelationAttr() &&
                   model.parse(read.getRelationAttr())
                       .involves_dims(isl::dim::in, dim, 1)
                       .is_true();
          })) {
        (dim == contiguousDim ? last : loops).push_back(loop);
        break;
      }
  }
  loops.append(last);
  return loops;
}

/// A loop from `depth` inward over strips of the contiguous dimension.
std::optional<unsigned> Packer::findPanelLoop(int contiguousDim) {
  isl::multi_aff counters = getCounters();
  for (unsigned loop = depth; loop < countOf(counters.size()); ++loop)
    if (isl::aff counter = counters.at(loop);
        contiguousDim >= 0 && counter.involves_locals().is_true() &&
        Loop::get(0, counter).dim == contiguousDim)
      return loop;
  return std::nullopt;
}

/// { S[i] -> [outer counters, counters of `loops`] }, not restricted to S.
isl::map Packer::getLoopPoints(ArrayRef<unsigned> loops) {
  isl::multi_aff all = getCounters();
  isl::map points =
      isl::map::from_domain(isl::set::universe(all.space().domain()));
  SmallVector<unsigned> chosen = llvm::to_vector(llvm::seq(depth));
  llvm::append_range(chosen, loops);
  for (unsigned loop : chosen)
    points = points.flat_range_product(isl::map::from_aff(all.at(loop)));
  return points;
}

LogicalResult Packer::run(int contiguousDim, unsigned lanes) {
  if (!statement || depth >= model.getCommonDepth(statement, statement) ||
      getCounters().is_null())
    return failure();
  for (Value value : values)
    if (value.getParentBlock() != statement.getBody() ||
        !getByteSize(statement, value.getType()) || failed(collect(value)))
      return failure();
  SmallVector<unsigned> loops = getUsedLoops(contiguousDim);
  if (loops.empty())
    return failure();
  std::optional<unsigned> panel = findPanelLoop(contiguousDim);
  if (panel)
    loops.insert(loops.begin(), *panel);

  std::string name = model.getFreshName("Pack");
  isl::map toPoints = withRangeName(getLoopPoints(loops), name);
  isl::set points = model.getDomain(statement).apply(toPoints).coalesce();
  SmallVector<isl::map> sources;
  for (AccessOp read : reads) {
    sources.push_back(model.getRelation(read).apply_domain(toPoints));
    if (!sources.back().is_single_valued().is_true())
      return failure();
  }

  StmtOp copy = model.createStatement(statement.getLoc(), points);
  auto builder = OpBuilder::atBlockEnd(copy.getBody());
  IRMapping mapping;
  for (Operation *op : slice)
    builder.clone(*op, mapping);
  for (auto [read, source] : llvm::zip(reads, sources)) {
    auto twin = mapping.lookup(read.getValue()).getDefiningOp<AccessOp>();
    twin.setOriginalAttr(nullptr);
    model.setRelation(twin, source);
  }
  insertBefore(model, {statement, depth},
               nestPoints(model, copy, depth, {lanes}));
  // With the lanes outside, a copy that transposes loads whole blocks.
  if (unsigned last = depth + loops.size() - 1;
      loops.size() > (panel ? 2 : 1) && lanes > 1 &&
      llvm::all_of(Workload(model, copy).walks, [&](const Walk &walk) {
        return !walk.isContiguous(last) && walk.getStride(last - 1).has_value();
      }))
    primitives::reorder(model, {{copy, last}, {copy, last - 1}});

  exposeStrips(model, statement, panel ? *panel + 1 : depth);
  isl::multi_aff slots = getWindowSlots(withName(points, ""), depth);
  if (panel)
    slots = isl::multi_aff(slots.at(0))
                .flat_range_product(
                    getWindowSlots(withName(points, ""), depth + 1));
  isl::map fromCopy = withDomainName(isl::map::from_multi_aff(slots), name);
  isl::map fromUser = isl::map::from_multi_aff(
      slots.pullback(findSingleFunction(getLoopPoints(loops))));
  for (Value value : values) {
    Location loc = value.getLoc();
    BufferOp buffer =
        model.createBuffer(loc, "packed", value.getType(), loops.size());
    builder.setInsertionPointToEnd(copy.getBody());
    model.createWrite(builder, loc, mapping.lookup(value), buffer,
                      withRangeName(fromCopy, buffer.getName()));
    builder.setInsertionPointAfterValue(value);
    value.replaceAllUsesWith(model.createRead(
        builder, loc, buffer, withRangeName(fromUser, buffer.getName())));
  }
  for (Operation *op : llvm::reverse(slice))
    if (op->use_empty())
      op->erase();
  return success();
}

LogicalResult scop::packValues(Model &model, ArrayRef<Value> values,
                               unsigned depth, int contiguousDim,
                               unsigned lanes) {
  return Packer(model, values, depth).run(contiguousDim, lanes);
}
