// Emits loop code for several copies at once.
//
// A marked loop multiplies the copies, and everything inside it is emitted once
// for all of them: that is unroll-and-jam, and with lanes it is vectorization
// of an outer loop. Where copies or lanes disagree on a bound or a condition,
// masks tell them apart. The range on which all agree gets a loop without
// masks, which is what isolates the full tiles.

#include "Bounds.h"
#include "ScopDialect/Analysis/Target.h"
#include "Structured.h"
#include "Transpose.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::scop;
using Copies = SmallVector<Copy, 1>;

/// The most loops that are nested in `node`.
static unsigned countLoops(const Node &node) {
  unsigned inner = 0;
  for (const Node &child : node.children)
    inner = std::max(inner, countLoops(child));
  return inner + (node.kind == Node::Kind::Loop);
}

namespace {
/// One of the loops that together cover the range of a node.
struct Phase {
  Index begin, end;
  /// The iterations that one trip covers.
  unsigned lanes = 1, copies = 1;
  /// Whether each copy tests its own range.
  bool isRagged = false;
  bool isEdge = true;
  /// Iterations that one trip runs one after the other, to transpose.
  unsigned columns = 1;
  /// Whether the last vector of an edge may be partial.
  bool isMasked = true;
};

class LoopEmitter {
public:
  explicit LoopEmitter(Lowering &lowering)
      : lowering(lowering), emitter(lowering.emitter),
        depth(countLoops(lowering.program.root)) {}

  void emit(const Node &node, Copies &copies);

private:
  void emitBranch(const Node &branch, Copies &copies);
  void emitEither(const Node &node, Copies &copies, Value condition,
                  function_ref<void(unsigned, Copies &)> emitArm);
  void shareOccupancy(Copies &copies);
  void emitLoop(const Node &loop, Copies &copies);
  void emitOptimistically(const Node &loop, Copies &copies,
                          ArrayRef<Bounds> ranges);
  void emitRanges(const Node &loop, Copies &copies, ArrayRef<Bounds> ranges);
  void emitPhase(const Node &loop, Copies &copies, ArrayRef<Bounds> ranges,
                 const Phase &phase, int64_t step);
  void enterIteration(Copy &copy, const Node &loop, const Index &counter,
                      const Bounds &range, const Phase &phase, int64_t step);

  void annotate(scf::ForOp loop, const Node &node, bool isReplicated);

  SmallVector<Value> getCarried(const Node &node, const Copies &copies);
  void setCarried(const Node &node, Copies &copies, ValueRange values);

  Lowering &lowering;
  Emitter &emitter;
  /// Of the deepest loop.
  unsigned depth;
  /// Whether the code being emitted is for the edge of a tile.
  bool inEdge = false;
};
} // namespace

SmallVector<Value> LoopEmitter::getCarried(const Node &node,
                                           const Copies &copies) {
  SmallVector<Value> values;
  for (const Copy &copy : copies)
    for (Operation *scalar : node.changedScalars)
      values.push_back(emitter.broadcast(copy.getScalar(emitter, scalar)));
  if (lowering.slowLanes)
    values.push_back(lowering.slowLanes);
  return values;
}

void LoopEmitter::setCarried(const Node &node, Copies &copies,
                             ValueRange values) {
  auto next = values.begin();
  for (Copy &copy : copies)
    for (Operation *scalar : node.changedScalars)
      copy.scalars[scalar] = *next++;
  if (lowering.slowLanes)
    lowering.slowLanes = *next;
}

void LoopEmitter::emit(const Node &node, Copies &copies) {
  if (!node.statements.empty())
    emitter.setLoc(node.statements.front()->getLoc());
  switch (node.kind) {
  case Node::Kind::Block:
    for (const Node &child : node.children)
      emit(child, copies);
    return;
  case Node::Kind::Branch:
    return emitBranch(node, copies);
  case Node::Kind::Loop:
    return emitLoop(node, copies);
  case Node::Kind::Call:
    return emitCall(lowering, node, copies);
  }
}

/// A real branch, on a condition that is the same for all.
void LoopEmitter::emitEither(const Node &node, Copies &copies, Value condition,
                             function_ref<void(unsigned, Copies &)> emitArm) {
  SmallVector<Value> before = getCarried(node, copies);
  auto op = scf::IfOp::create(emitter, ValueRange(before).getTypes(), condition,
                              /*addThenBlock=*/true, /*addElseBlock=*/true);
  for (auto [arm, region] : llvm::enumerate(op->getRegions())) {
    Emitter::Scope scope(emitter, &region.front());
    Copies inner = copies;
    emitArm(arm, inner);
    scf::YieldOp::create(emitter, getCarried(node, inner));
  }
  setCarried(node, copies, op.getResults());
}

/// Lets the vectors of each row test once for all whether any lane runs.
void LoopEmitter::shareOccupancy(Copies &copies) {
  std::map<unsigned, Value> rows;
  for (Copy &copy : copies)
    if (!copy.mask.isOccupied) {
      Value &active = rows[copy.row];
      active = active ? emitter.binary<arith::OrIOp>(active, copy.mask.active)
                      : copy.mask.active;
    }
  for (Copy &copy : copies)
    if (!copy.mask.isOccupied)
      copy.mask.isRowOccupied = Mask{rows[copy.row], false}.any(emitter);
}

static bool hasLoop(const Node &node) {
  return node.kind == Node::Kind::Loop || llvm::any_of(node.children, hasLoop);
}

/// Whether it writes a buffer. The load that soon follows would wait for a
/// masked store to reach the cache.
static bool feedsNextTrip(const Node &node) {
  if (node.kind != Node::Kind::Call)
    return llvm::any_of(node.children, feedsNextTrip);
  return llvm::any_of(StmtOp(node.statement).getAccesses(), [](AccessOp write) {
    return write.isWrite() && isa<BufferOp>(write.getStorage());
  });
}

void LoopEmitter::emitBranch(const Node &branch, Copies &copies) {
  auto conditions = llvm::map_to_vector(copies, [&](const Copy &copy) {
    return emitter.evaluateCondition(branch.exprs.front(), copy.bindings);
  });

  if (llvm::all_equal(conditions) && !isVector(conditions.front()))
    return emitEither(branch, copies, conditions.front(),
                      [&](unsigned arm, Copies &inner) {
                        if (arm < branch.children.size())
                          emit(branch.children[arm], inner);
                      });

  auto emitMasked = [&](Copies &outer) {
    for (auto [arm, child] : llvm::enumerate(branch.children)) {
      Copies inner = outer;
      for (auto [copy, condition] : llvm::zip(inner, conditions))
        copy.narrow(emitter, arm == 0 ? condition : emitter.negate(condition));
      shareOccupancy(inner);
      emit(child, inner);
      setCarried(branch, outer, getCarried(branch, inner));
    }
  };
  const Node &guarded = branch.children.front();
  if (inEdge || !(hasLoop(guarded) || feedsNextTrip(guarded)))
    return emitMasked(copies);

  // Most tiles lie wholly within such a guard, and need no masks there.
  Value all;
  for (Value condition : conditions)
    all = emitter.both(all, condition);
  if (isVector(all))
    all = vector::ReductionOp::create(emitter, vector::CombiningKind::AND, all);
  emitEither(branch, copies, all, [&](unsigned arm, Copies &inner) {
    llvm::SaveAndRestore edge(inEdge, arm != 0);
    arm == 0 ? emit(branch.children.front(), inner) : emitMasked(inner);
  });
}

/// Runs the loop without its slow paths, whose branches would spill the whole
/// tile, and then once more with them if a lane needed one.
void LoopEmitter::emitOptimistically(const Node &loop, Copies &copies,
                                     ArrayRef<Bounds> ranges) {
  Value never = emitter.constant(0, emitter.getI1Type());
  Copies hopeful = copies;
  lowering.slowLanes = emitter.broadcast(never);
  emitRanges(loop, hopeful, ranges);
  Mask slow{std::exchange(lowering.slowLanes, nullptr), false};
  Value mustRepeat = LLVM::ExpectOp::create(emitter, slow.any(emitter), never);
  emitEither(loop, copies, mustRepeat, [&](unsigned arm, Copies &inner) {
    llvm::SaveAndRestore edge(inEdge, true);
    if (arm == 0)
      emitRanges(loop, inner, ranges);
    else
      inner = hopeful;
  });
}

void LoopEmitter::emitLoop(const Node &loop, Copies &copies) {
  auto ranges = llvm::map_to_vector<1>(copies, [&](const Copy &copy) {
    return Bounds::get(emitter, loop.exprs[0], loop.exprs[1], copy.bindings);
  });
  if (emitter.lanes > 1 && !loop.marks.any() && canSkipSlowPaths(loop))
    return emitOptimistically(loop, copies, ranges);
  if (!loop.marks.parallel)
    return emitRanges(loop, copies, ranges);
  emitThreads(lowering, loop, ranges[0].firsts[0], ranges[0].lasts[0],
              loop.step * loop.marks.lanes * loop.marks.copies,
              [&](const Index &first, const Index &last) {
                emitRanges(loop, copies, Bounds{{first}, {last}});
              });
}

void LoopEmitter::emitRanges(const Node &loop, Copies &copies,
                             ArrayRef<Bounds> ranges) {
  Spread firsts = getFirsts(emitter, ranges), lasts = getLasts(emitter, ranges);
  bool startsRagged = firsts.least != firsts.greatest;
  bool endsRagged = lasts.least != lasts.greatest;
  Index begin = firsts.greatest, end = lasts.greatest + 1;
  unsigned lanes = loop.marks.lanes;
  bool masksEdges =
      lanes == 1 || llvm::all_of(loop.statements, [&](Operation *op) {
        return emitter.target.canMask(cast<StmtOp>(op), lanes);
      });
  unsigned edgeLanes = masksEdges ? lanes : 1;
  auto run = [&](const Phase &phase) {
    emitPhase(loop, copies, ranges, phase, loop.step);
  };

  // Copies that start apart may never meet on a strided loop.
  if (startsRagged && loop.step != 1)
    return emitPhase(loop, copies, ranges, {firsts.least, end, 1, 1, true}, 1);
  if (startsRagged)
    run({firsts.least, emitter.min(begin, end), edgeLanes, 1, true});

  int64_t width = int64_t(lanes) * loop.marks.copies;
  unsigned columns = 1;
  if (width == 1 && walksAlongRows(lowering, loop, copies.front()) &&
      llvm::none_of(copies, [](const Copy &copy) { return copy.mask.active; }))
    width = columns = transposedColumns;
  if (width == 1 && !endsRagged)
    return run({begin, end, 1, 1, false, false});
  Index common = emitter.max(lasts.least + loop.step - begin, 0);
  int64_t stride = width * loop.step;
  Index middle = begin + emitter.floorDivide(common, stride) * stride;
  run({begin, middle, lanes, loop.marks.copies, false, false, columns});
  if (unsigned narrow = std::min(lanes, maxEdgeLanes);
      !masksEdges && lanes > 1 && narrow < lanes * loop.marks.copies) {
    stride = narrow * loop.step;
    Index whole = begin + emitter.floorDivide(common, stride) * stride;
    run({.begin = std::exchange(middle, whole),
         .end = whole,
         .lanes = narrow,
         .isMasked = false});
  }
  run({middle, end, edgeLanes, 1, endsRagged});
}

void LoopEmitter::enterIteration(Copy &copy, const Node &loop,
                                 const Index &counter, const Bounds &range,
                                 const Phase &phase, int64_t step) {
  copy.bindings.counters.resize(loop.depth + 1);
  copy.bindings.counters[loop.depth] = counter;
  // The first lane is always within the phase.
  if (phase.lanes > 1 && phase.isEdge && phase.isMasked) {
    copy.mask.active = emitter.both(copy.mask.active,
                                    emitter.isAtMost(counter, phase.end - 1));
  }
  if (phase.isRagged)
    copy.narrow(emitter, range.contains(emitter, counter));
  bool isClamped = range.firsts.size() + range.lasts.size() > 2;
  copy.mask.mayOverrun |= phase.isRagged && (!loop.marks.any() || isClamped);
  if (step != loop.step) {
    Index offset = counter - range.getFirst(emitter);
    copy.narrow(emitter, emitter.isAtMost(
                             offset, emitter.floorDivide(offset, loop.step) *
                                         loop.step));
  }
  if (loop.marks.any())
    copy.keepsIdleLanes = false;
}

void LoopEmitter::emitPhase(const Node &loop, Copies &copies,
                            ArrayRef<Bounds> ranges, const Phase &phase,
                            int64_t step) {
  if (Index size = phase.end - phase.begin;
      size.isConstant() && size.constant <= 0)
    return;
  Value begin = emitter.materialize(phase.begin);
  Value end = emitter.materialize(phase.end);
  Value stride =
      emitter.constant(step * phase.lanes * phase.copies * phase.columns);
  auto op =
      scf::ForOp::create(emitter, begin, end, stride, getCarried(loop, copies),
                         [](OpBuilder &, Location, Value, ValueRange) {});
  llvm::SaveAndRestore edge(inEdge, inEdge || phase.isEdge);
  llvm::SaveAndRestore lanes(emitter.lanes,
                             std::max(emitter.lanes, phase.lanes));
  annotate(op, loop, copies.size() * phase.copies > 1);
  {
    Emitter::Scope scope(emitter, op.getBody());
    Copies inner;
    for (auto [outer, range] : llvm::zip(copies, ranges))
      for (unsigned i = 0; i < phase.copies; ++i) {
        Index counter = Index(op.getInductionVar()) + step * phase.lanes * i;
        counter.laneStep = phase.lanes > 1 ? step : 0;
        Copy &copy = inner.emplace_back(outer);
        if (phase.lanes == 1)
          copy.row = copy.row * phase.copies + i;
        enterIteration(copy, loop, counter, range, phase, step);
      }
    if (phase.isRagged)
      shareOccupancy(inner);
    setCarried(loop, inner, op.getRegionIterArgs());
    for (unsigned column = 0; column < phase.columns; ++column) {
      for (Copy &copy : phase.columns > 1 ? MutableArrayRef(inner)
                                          : MutableArrayRef<Copy>()) {
        copy.unrolled = &loop;
        copy.column = column;
        copy.bindings.counters.back() = Index(op.getInductionVar()) + column;
      }
      emit(loop.children.front(), inner);
    }
    scf::YieldOp::create(emitter, getCarried(loop, inner));
  }
  setCarried(loop, copies, op.getResults());
}

/// Keeps LLVM from unrolling what is already a register tile, or only its edge,
/// or runs far less often than the deepest loops.
void LoopEmitter::annotate(scf::ForOp loop, const Node &node,
                           bool isReplicated) {
  if (!inEdge && !isReplicated && node.depth + 2 >= depth)
    return;
  Index trips = Index(loop.getUpperBound()) - Index(loop.getLowerBound());
  constexpr int64_t fewTrips = 8;
  if (!inEdge && !node.marks.any() && trips.isConstant() &&
      trips.constant <= fewTrips)
    return;
  keepRolled(loop);
}

Copy scop::emitLoops(Lowering &lowering) {
  Copies copies(1);
  LoopEmitter(lowering).emit(lowering.program.root, copies);
  return copies.front();
}
