// Branches and loops within a statement, for one lane or for many.

#include "CopyEmitter.h"
#include "ScopDialect/Analysis/OpCost.h"
#include "Structured.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::scop;

/// The first arm of a choice between values, if lanes cannot share it.
static bool isSlowPath(Block *block) {
  auto branch = dyn_cast<scf::IfOp>(block->getParentOp());
  return branch && branch.thenBlock() == block && branch.elseBlock() &&
         !fitsInLanes(*block);
}

bool scop::canSkipSlowPaths(const Node &loop) {
  bool hasSlowPath = false, isHarmless = !loop.getCalls().empty();
  for (Operation *statement : loop.statements)
    cast<StmtOp>(statement).getBody()->walk<WalkOrder::PreOrder>(
        [&](Operation *op) {
          if (isSlowPath(op->getBlock())) {
            hasSlowPath = true;
            return WalkResult::skip();
          }
          // After a skipped path values are wrong, so they must not reach
          // memory.
          if (auto access = dyn_cast<AccessOp>(op))
            isHarmless &=
                access.isCertain() &&
                (!access.isWrite() || isa<ScalarOp>(access.getStorage()));
          else
            isHarmless &= isa<scf::IfOp>(op) || (op->getNumRegions() == 0 &&
                                                 isPure(op) && !mayTrap(op));
          return WalkResult::advance();
        });
  return hasSlowPath && isHarmless;
}

/// With one lane, inner branches and loops stay what they are.
void CopyEmitter::emitControlFlow(Operation *op) {
  llvm::SaveAndRestore inside(reusesLoads, false);
  Operation *shell = op->cloneWithoutRegions();
  shell->setOperands(lookupAll(op->getOperands()));
  emitter.insert(shell);
  for (auto [from, to] : llvm::zip(op->getRegions(), shell->getRegions())) {
    for (Block &block : from) {
      Block &twin = to.emplaceBlock();
      values.map(&block, &twin);
      for (BlockArgument argument : block.getArguments())
        values.map(argument,
                   twin.addArgument(argument.getType(), argument.getLoc()));
    }
    if (from.empty())
      continue;
    for (Block *block : getBlocksSortedByDominance(from)) {
      Emitter::Scope scope(emitter, values.lookup(block));
      emitOps(*block, {});
    }
  }
  values.map(op->getResults(), shell->getResults());
}

/// Runs `arm` for one lane, and puts what it yields into that lane of
/// `results`.
SmallVector<Value> CopyEmitter::emitArmInLane(Block &arm, Value lane,
                                              ValueRange results) {
  CopyEmitter single(lowering, call, copy);
  visitUsedValuesDefinedAbove(*arm.getParent(), [&](OpOperand *use) {
    Value value = lookup(use->get());
    if (isVector(value) && !isVector(use->get()))
      value = vector::ExtractOp::create(emitter, value, OpFoldResult(lane));
    single.values.map(use->get(), value);
  });
  llvm::SaveAndRestore oneLane(emitter.lanes, 1u);
  single.emitOps(arm.without_terminator(), {});
  SmallVector<Value> updated;
  for (auto [value, all] :
       llvm::zip(arm.getTerminator()->getOperands(), results))
    updated.push_back(vector::InsertOp::create(emitter, single.lookup(value),
                                               all, OpFoldResult(lane)));
  return updated;
}

/// Whether running `arm` for no lane costs more than a branch. It may well be
/// rare, as within the cut-off of a force. A branch that all lanes take alike
/// also spares them their masks.
static bool isWorthSkipping(Block &arm, bool isUniform, const Target &target) {
  constexpr size_t maxOps = 24;
  size_t count = 0;
  bool isSlow = false, writesScalar = false;
  arm.walk([&](Operation *op) {
    ++count;
    auto access = dyn_cast<AccessOp>(op);
    isSlow |= !isCheap(op) ||
              (isUniform && access && !isa<ScalarOp>(access.getStorage()) &&
               !target.canMask(getByteSize(op, access.getValue().getType())));
    auto write = dyn_cast<WriteOp>(op);
    writesScalar |= write && write.getHandle().getDefiningOp<ScalarOp>();
  });
  return (isSlow || count > maxOps) && !writesScalar;
}

/// Whether a lane runs. Calling that rare keeps the registers for other code.
static Value isRarelyAny(Emitter &emitter, const Mask &mask) {
  return LLVM::ExpectOp::create(emitter, mask.any(emitter),
                                emitter.constant(0, emitter.getI1Type()));
}

/// Returns what the arm yields, which is undefined in idle lanes.
SmallVector<Value> CopyEmitter::emitArm(Block &arm, const Mask &mask) {
  if (fitsInLanes(arm)) {
    emitOps(arm.without_terminator(), mask);
    return lookupAll(arm.getTerminator()->getOperands());
  }
  auto undefined = llvm::map_to_vector(
      arm.getTerminator()->getOperandTypes(), [&](Type type) {
        return emitter.getUndefined(emitter.getVectorType(type));
      });
  return emitter.when(
      isRarelyAny(emitter, mask), undefined, [&]() -> SmallVector<Value> {
        Type index = emitter.getIndexType();
        Value zero = emitter.constant(0, index),
              one = emitter.constant(1, index);
        auto loop = scf::ForOp::create(
            emitter, zero, emitter.constant(emitter.lanes, index), one,
            undefined, [](OpBuilder &, Location, Value, ValueRange) {});
        keepRolled(loop);
        Emitter::Scope scope(emitter, loop.getBody());
        Value lane = loop.getInductionVar();
        Value runs = vector::ExtractOp::create(
            emitter, emitter.broadcast(mask.active), OpFoldResult(lane));
        SmallVector<Value> results(loop.getRegionIterArgs());
        scf::YieldOp::create(emitter, emitter.when(runs, results, [&] {
          return emitArmInLane(arm, lane, results);
        }));
        return loop.getResults();
      });
}

/// Runs until the last lane is done. It carries which lanes still run, their
/// arguments, and the results that the others left with.
void CopyEmitter::emitDivergentLoop(scf::WhileOp loop, const Mask &mask) {
  llvm::SaveAndRestore inside(reusesLoads, false);
  Type bit = emitter.getI1Type();
  SmallVector<Value> initial = {mask.active ? mask.active
                                            : emitter.constant(1, bit)};
  initial.append(lookupAll(loop.getInits()));
  for (Type type : loop.getResultTypes())
    initial.push_back(emitter.getUndefined(type));
  for (Value &value : initial)
    value = emitter.broadcast(value);
  auto twin = scf::WhileOp::create(emitter, ValueRange(initial).getTypes(),
                                   initial, nullptr, nullptr);
  {
    Emitter::Scope scope(emitter, twin.getBeforeBody());
    Value goesOn = Mask{twin.getBeforeArguments().front(), false}.any(emitter);
    scf::ConditionOp::create(emitter, goesOn, twin.getBeforeArguments());
  }

  Emitter::Scope scope(emitter, twin.getAfterBody());
  ValueRange carried = twin.getAfterArguments();
  Mask running{carried.front(), true};
  values.map(loop.getBeforeArguments(), carried.drop_front());
  emitOps(loop.getBeforeBody()->without_terminator(), running);
  SmallVector<Value> forwarded = lookupAll(loop.getConditionOp().getArgs());
  Mask staying =
      running.narrow(emitter, lookup(loop.getConditionOp().getCondition()));
  values.map(loop.getAfterArguments(), forwarded);
  emitOps(loop.getAfterBody()->without_terminator(), staying);

  SmallVector<Value> next = {staying.active};
  for (Value value : lookupAll(loop.getYieldOp().getOperands()))
    next.push_back(emitter.broadcast(value));
  for (auto [now, before] :
       llvm::zip(forwarded, carried.take_back(forwarded.size())))
    next.push_back(emitter.select(running.active, now, before));
  scf::YieldOp::create(emitter, next);
  values.map(loop.getResults(), twin.getResults().take_back(forwarded.size()));
}

void CopyEmitter::emitPredicated(scf::IfOp branch, const Mask &mask) {
  Value condition = lookup(branch.getCondition());
  if (lowering.slowLanes && isSlowPath(branch.thenBlock())) {
    lowering.slowLanes = emitter.binary<arith::OrIOp>(
        lowering.slowLanes, emitter.both(mask.active, condition));
    return values.map(branch.getResults(), emitArm(*branch.elseBlock(), mask));
  }
  auto getMask = [&](bool side) {
    return mask.narrow(emitter, side ? condition : emitter.negate(condition));
  };
  auto emitSide = [&](bool side) {
    Region &arm = branch->getRegion(!side);
    return arm.empty() ? SmallVector<Value>()
                       : emitArm(arm.front(), getMask(side));
  };
  auto isSkipped = [&](Block *arm) {
    return arm && !lowering.slowLanes && fitsInLanes(*arm) &&
           isWorthSkipping(*arm, !isVector(condition), emitter.target);
  };
  // The arms have no lane in common, so the costly one can come last.
  bool last = isSkipped(branch.thenBlock());
  SmallVector<Value> results = emitSide(!last);
  auto emitLast = [&] {
    SmallVector<Value> merged = emitSide(last);
    for (auto [value, other] : llvm::zip(merged, results))
      value =
          emitter.select(condition, last ? value : other, last ? other : value);
    return merged;
  };
  if (!last && !isSkipped(branch.elseBlock()))
    return values.map(branch.getResults(), emitLast());
  for (Value &result : results)
    result = emitter.broadcast(result);
  Mask takers = getMask(last);
  Value isTaken =
      isVector(condition) ? isRarelyAny(emitter, takers) : takers.any(emitter);
  values.map(branch.getResults(), emitter.when(isTaken, results, emitLast));
}
