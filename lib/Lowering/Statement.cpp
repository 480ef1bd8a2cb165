#include "Statement.h"

#include "ScopDialect/Analysis/Target.h"
#include "Transpose.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::scop;

Value Copy::getScalar(Emitter &emitter, Operation *scalar) const {
  Value value = scalars.lookup(scalar);
  return value ? value
               : emitter.getUndefined(cast<ScalarOp>(scalar).getElementType());
}

void Copy::narrow(Emitter &emitter, Value condition) {
  mask = mask.narrow(emitter, condition);
  keepsIdleLanes = true;
}

/// How much `expr` grows with the counter at `depth`, if that is a constant.
/// `coordinates` are the expressions of a call.
static std::optional<int64_t> getSlope(const Expr &expr, unsigned depth,
                                       ArrayRef<Expr> coordinates) {
  if (expr.kind == Expr::Kind::Coordinate)
    return getSlope(coordinates[expr.value], depth, {});
  if (expr.kind != Expr::Kind::Op)
    return expr.kind == Expr::Kind::Counter && expr.value == depth;
  SmallVector<int64_t> slopes;
  for (const Expr &arg : expr.args) {
    std::optional<int64_t> slope = getSlope(arg, depth, coordinates);
    if (!slope)
      return std::nullopt;
    slopes.push_back(*slope);
  }
  if (llvm::count(slopes, 0) == int64_t(slopes.size()))
    return 0;
  switch (expr.op) {
  case isl_ast_expr_op_add:
    return slopes[0] + slopes[1];
  case isl_ast_expr_op_sub:
    return slopes[0] - slopes[1];
  case isl_ast_expr_op_minus:
    return -slopes[0];
  default:
    return std::nullopt;
  }
}

/// Whether each iteration of `loop` makes `read` take the next element of a row
/// that the loop does not write, in a different row for each lane.
static bool walksAlongRows(Lowering &lowering, const Node &loop,
                           const Node &call, AccessOp read,
                           unsigned laneDepth) {
  if (read.isWrite() || !read.isCertain() || isa<ScalarOp>(read.getStorage()))
    return false;
  const Subscripts &subscripts = lowering.program.subscripts.at(read);
  const Layout &layout = lowering.layouts.at(read.getStorage());
  Type type = read.getValue().getType();
  int64_t size = getByteSize(read, type);
  bool isWritten =
      llvm::any_of(read.getHandle().getUsers(), [&](Operation *user) {
        return isa<WriteOp>(user) &&
               loop.statements.contains(user->getParentOfType<StmtOp>());
      });
  if (subscripts.condition || isWritten || !type.isIntOrFloat())
    return false;

  Index along, across;
  for (auto [dim, subscript] : llvm::enumerate(subscripts.values)) {
    std::optional<int64_t> step = getSlope(subscript, loop.depth, call.exprs);
    std::optional<int64_t> lane = getSlope(subscript, laneDepth, call.exprs);
    if (!step || !lane || (dim == 0 && layout.hasRows && *step != 0))
      return false;
    along = along + layout.strides[dim] * *step;
    across = across + layout.strides[dim] *
                          (dim == 0 && layout.hasRows ? *lane << 20 : *lane);
  }
  return along == Index(size) &&
         (!across.isConstant() ||
          std::abs(across.constant) > maxShuffledStride * size);
}

/// The body of a loop that holds only calls; otherwise nothing.
static ArrayRef<Node> getCalls(const Node &loop) {
  const Node &body = loop.children.front();
  ArrayRef<Node> calls =
      body.kind == Node::Kind::Block ? ArrayRef(body.children) : body;
  auto isCall = [](const Node &node) { return node.kind == Node::Kind::Call; };
  return llvm::all_of(calls, isCall) ? calls : ArrayRef<Node>();
}

/// The depth of the loop that goes across the lanes.
static unsigned getLaneDepth(const Copy &copy) {
  return llvm::find_if(
             copy.bindings.counters,
             [](const Index &counter) { return counter.laneStep != 0; }) -
         copy.bindings.counters.begin();
}

bool scop::readsAlongRows(Lowering &lowering, const Node &loop,
                          const Copy &copy) {
  if (lowering.emitter.lanes < transposedColumns || loop.step != 1)
    return false;
  return llvm::any_of(getCalls(loop), [&](const Node &call) {
    return llvm::any_of(StmtOp(call.statement).getAccesses(),
                        [&](AccessOp access) {
                          return walksAlongRows(lowering, loop, call, access,
                                                getLaneDepth(copy));
                        });
  });
}

/// Whether `op` traps on some divisors, and has one that may be among them.
static bool mayTrap(Operation *op) {
  APInt divisor;
  return isa<LLVM::SDivOp, LLVM::UDivOp, LLVM::SRemOp, LLVM::URemOp,
             arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
             arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op) &&
         !(matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) &&
           divisor.isStrictlyPositive());
}

/// The first arm of a choice between values, if lanes cannot share it.
static bool isSlowPath(Block *block) {
  auto branch = dyn_cast<scf::IfOp>(block->getParentOp());
  return branch && branch.thenBlock() == block && branch.elseBlock() &&
         !fitsInLanes(*block);
}

bool scop::canSkipSlowPaths(const Node &loop) {
  bool hasSlowPath = false, isHarmless = !getCalls(loop).empty();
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

namespace {
/// Emits one copy of a statement. A value stays a scalar for as long as it is
/// the same in all lanes.
class CopyEmitter {
public:
  CopyEmitter(Lowering &lowering, const Node &call, Copy &copy)
      : lowering(lowering), emitter(lowering.emitter), call(call), copy(copy) {}

  void emitStatement() {
    emitOps(*StmtOp(call.statement).getBody(), copy.mask);
  }

private:
  Value lookup(Value value);
  SmallVector<Value> lookupAll(ValueRange range) {
    return llvm::map_to_vector(range, [&](Value v) { return lookup(v); });
  }
  void emitOps(iterator_range<Block::iterator> ops, const Mask &mask);
  SmallVector<Value> emitArm(Block &arm, const Mask &mask);
  SmallVector<Value> emitArmInLane(Block &arm, Value lane, ValueRange results);
  void emitAccess(AccessOp access, const Mask &outer);
  void emitScalarAccess(AccessOp access, Value condition);
  void emitControlFlow(Operation *op);
  void emitPredicated(scf::IfOp branch, const Mask &mask);
  void emitDivergentLoop(scf::WhileOp loop, const Mask &mask);
  SmallVector<Value> emitOp(Operation *op, const Mask &mask);
  SmallVector<Value> clone(Operation *op, ArrayRef<Value> operands);
  SmallVector<Value> cloneIf(Value condition, Operation *op,
                             ArrayRef<Value> operands);
  SmallVector<Value> emitPerLane(Operation *op, ArrayRef<Value> operands,
                                 const Mask &mask);
  Value emitSquareRoot(Operation *call, Value operand, const Mask &mask);

  Lowering &lowering;
  Emitter &emitter;
  const Node &call;
  Copy &copy;
  IRMapping values;
  /// How often each storage has been written; later loads are new ones.
  DenseMap<Operation *, int64_t> writes;
  /// Inside inner loops, even an earlier load may come after a store.
  bool reusesLoads = true;
};
} // namespace

Value CopyEmitter::lookup(Value value) {
  if (Value mapped = values.lookupOrNull(value))
    return mapped;
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && isa<StmtOp>(argument.getOwner()->getParentOp()))
    return emitter.materialize(
        copy.bindings.coordinates[argument.getArgNumber()]);
  return lowering.setUp.lookupOrDefault(value);
}

void CopyEmitter::emitOps(iterator_range<Block::iterator> ops,
                          const Mask &mask) {
  for (Operation &op : ops) {
    emitter.setLoc(op.getLoc());

    if (auto access = dyn_cast<AccessOp>(op))
      emitAccess(access, mask);
    else if (op.getNumRegions() == 0)
      values.map(op.getResults(), emitOp(&op, mask));
    else if (emitter.lanes > 1 && isa<scf::IfOp>(op))
      emitPredicated(cast<scf::IfOp>(op), mask);
    else if (emitter.lanes > 1)
      emitDivergentLoop(cast<scf::WhileOp>(op), mask);
    else
      emitControlFlow(&op);
  }
}

void CopyEmitter::emitAccess(AccessOp access, const Mask &outer) {
  const Subscripts &subscripts = lowering.program.subscripts.at(access);
  Value condition;
  if (subscripts.condition)
    condition = emitter.evaluateCondition(*subscripts.condition, copy.bindings);
  Operation *storage = access.getStorage();
  if (isa<ScalarOp>(storage))
    return emitScalarAccess(access, condition);

  Mask mask = outer.narrow(emitter, condition);
  const Layout &layout = lowering.layouts.at(storage);
  Address address;
  if (access.getAddress()) {
    address.pointer = lookup(access.getAddress());
    address.seemsContiguous = llvm::any_of(subscripts.contiguousDims, [&](unsigned dim) {
      return copy.bindings.coordinates[dim].laneStep == 1;
    });
  } else {
    auto indices = llvm::map_to_vector(subscripts.values, [&](const Expr &e) {
      return emitter.evaluate(e, copy.bindings);
    });
    address = locate(emitter, layout, indices, mask);
  }

  if (access.isWrite()) {
    ++writes[storage];
    return store(emitter, layout, address, lookup(access.getValue()), mask);
  }
  Type type = access.getValue().getType();
  if (copy.unrolled && walksAlongRows(lowering, *copy.unrolled, call, access,
                                      getLaneDepth(copy))) {
    // The first of the iterations loads the block, and the others find it.
    Value &start = copy.blocks[access];
    if (copy.column == 0)
      start = address.pointer;
    return values.map(
        access.getValue(),
        loadColumn(emitter, layout, address, type, transposedColumns,
                   copy.column,
                   Emitter::makeKey<LLVM::LoadOp>(
                       start, emitter.materialize(address.laneBytes), type)));
  }
  // Copies are independent, so none writes what two of them read.
  auto build = [&] { return load(emitter, layout, address, type, mask); };
  Emitter::Key key = Emitter::makeKey<ReadOp>(
      storage, address.pointer, emitter.materialize(address.laneBytes), type,
      address.isUniform() ? mask.any(emitter) : mask.active, lowering.calls,
      writes[storage]);
  values.map(access.getValue(),
             reusesLoads ? emitter.reuse(key, build) : build());
}

void CopyEmitter::emitScalarAccess(AccessOp access, Value condition) {
  Operation *scalar = access.getStorage();
  if (!access.isWrite())
    return values.map(access.getValue(), copy.getScalar(emitter, scalar));
  if (copy.keepsIdleLanes)
    condition = emitter.both(copy.mask.active, condition);
  Value value = lookup(access.getValue());
  if (condition)
    value = emitter.select(condition, value, copy.getScalar(emitter, scalar));
  copy.scalars[scalar] = value;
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
  // Such arms are mostly the slow paths of libraries, so keep registers for the
  // rest.
  Value isTaken = LLVM::ExpectOp::create(
      emitter, mask.any(emitter), emitter.constant(0, emitter.getI1Type()));
  return emitter.when(isTaken, undefined, [&]() -> SmallVector<Value> {
    Type index = emitter.getIndexType();
    Value zero = emitter.constant(0, index), one = emitter.constant(1, index);
    auto loop = scf::ForOp::create(
        emitter, zero, emitter.constant(emitter.lanes, index), one, undefined,
        [](OpBuilder &, Location, Value, ValueRange) {});
    emitter.keepRolled(loop);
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
  SmallVector<Value> taken =
      emitArm(*branch.thenBlock(), mask.narrow(emitter, condition));
  if (!branch.elseBlock())
    return;
  SmallVector<Value> others = emitArm(
      *branch.elseBlock(), mask.narrow(emitter, emitter.negate(condition)));
  for (auto [result, a, b] : llvm::zip(branch.getResults(), taken, others))
    values.map(result, emitter.select(condition, a, b));
}

SmallVector<Value> CopyEmitter::emitOp(Operation *op, const Mask &mask) {
  SmallVector<Value> operands = lookupAll(op->getOperands());
  bool isUniform = emitter.lanes == 1 || llvm::none_of(operands, isVector);
  if (!isUniform && isSquareRootCall(op))
    return {emitSquareRoot(op, operands.front(), mask)};
  bool isRepeatable = isMemoryEffectFree(op) || op->hasAttr(unorderedAttrName);
  if (isUniform && (isRepeatable || emitter.lanes == 1))
    return cloneIf(isPure(op) && !mayTrap(op) ? nullptr : mask.any(emitter), op,
                   operands);
  if (isUniform || !worksOnVectors(op))
    return emitPerLane(op, operands, mask);

  if (mask.active && mayTrap(op))
    operands[1] =
        emitter.select(mask.active, operands[1],
                       emitter.constant(1, op->getOperand(1).getType()));
  for (Value &operand : operands)
    operand = emitter.broadcast(operand);
  return clone(op, operands);
}

/// The results are vectors if the operands have become vectors.
SmallVector<Value> CopyEmitter::clone(Operation *op, ArrayRef<Value> operands) {
  auto build = [&] {
    Operation *twin = op->cloneWithoutRegions();
    twin->setOperands(operands);
    twin->removeDiscardableAttr(unorderedAttrName);
    for (BlockOperand &successor : twin->getBlockOperands())
      successor.set(values.lookup(successor.get()));
    if (emitter.lanes > 1 && llvm::any_of(operands, isVector))
      for (Value result : twin->getResults())
        result.setType(emitter.getVectorType(result.getType()));
    return emitter.insert(twin);
  };
  if (op->getNumResults() != 1 || !isMemoryEffectFree(op))
    return build()->getResults();
  Emitter::Key key = Emitter::makeKey<StmtOp>(op);
  for (Value operand : operands)
    key.push_back(Emitter::keyOf(operand));
  return {emitter.reuse(key, [&] { return build()->getResult(0); })};
}

SmallVector<Value> CopyEmitter::cloneIf(Value condition, Operation *op,
                                        ArrayRef<Value> operands) {
  SmallVector<Value> undefined;
  if (condition)
    for (Type type : op->getResultTypes())
      undefined.push_back(emitter.getUndefined(type));
  return emitter.when(condition, undefined,
                      [&] { return clone(op, operands); });
}

SmallVector<Value> CopyEmitter::emitPerLane(Operation *op,
                                            ArrayRef<Value> operands,
                                            const Mask &mask) {
  SmallVector<SmallVector<Value>> lanes(op->getNumResults());
  for (unsigned lane = 0; lane < emitter.lanes; ++lane) {
    auto own = llvm::map_to_vector(
        operands, [&](Value value) { return emitter.getLane(value, lane); });
    Value runs = mask.active ? emitter.getLane(mask.active, lane) : nullptr;
    for (auto [all, result] : llvm::zip(lanes, cloneIf(runs, op, own)))
      all.push_back(result);
  }
  return llvm::map_to_vector(lanes, [&](ArrayRef<Value> all) -> Value {
    return vector::FromElementsOp::create(
        emitter, emitter.getVectorType(all.front().getType()), all);
  });
}

/// The instruction, and one failing call for `errno` if a lane is negative.
Value CopyEmitter::emitSquareRoot(Operation *call, Value operand,
                                  const Mask &mask) {
  Type type = call->getResult(0).getType();
  auto number = [&](double value) -> Value {
    return arith::ConstantOp::create(emitter,
                                     emitter.getFloatAttr(type, value));
  };
  Value negative = arith::CmpFOp::create(emitter, arith::CmpFPredicate::OLT,
                                         operand, emitter.broadcast(number(0)));
  cloneIf(mask.narrow(emitter, negative).any(emitter), call, number(-1));
  return LLVM::SqrtOp::create(emitter, operand);
}

void scop::emitCall(Lowering &lowering, const Node &call,
                    MutableArrayRef<Copy> copies) {
  Emitter &emitter = lowering.emitter;
  ++lowering.calls;
  for (Copy &copy : copies) {
    emitter.setLoc(call.statement->getLoc());
    copy.bindings.coordinates =
        llvm::map_to_vector(call.exprs, [&](const Expr &coordinate) {
          return emitter.evaluate(coordinate, copy.bindings);
        });
    if (emitter.lanes > 1 || !copy.mask.active) {
      CopyEmitter(lowering, call, copy).emitStatement();
      continue;
    }

    // A single lane that may be idle takes a branch.
    auto getScalars = [&](const Copy &from) {
      return llvm::map_to_vector(call.changedScalars, [&](Operation *scalar) {
        return from.getScalar(emitter, scalar);
      });
    };
    auto results = emitter.when(copy.mask.active, getScalars(copy), [&] {
      Copy running{copy.bindings, copy.scalars, {}};
      CopyEmitter(lowering, call, running).emitStatement();
      return getScalars(running);
    });
    for (auto [scalar, value] : llvm::zip(call.changedScalars, results))
      copy.scalars[scalar] = value;
  }
}
