#include "Statement.h"

#include "CopyEmitter.h"
#include "ScopDialect/Analysis/Target.h"
#include "Transpose.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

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

/// Whether it only brings elements of arrays into a tile's registers or
/// buffers. It then visits many rows briefly, which the processor does not
/// foresee.
static bool fillsTile(StmtOp statement) {
  return llvm::all_of(statement.getAccesses(), [](AccessOp access) {
    return access.isCertain() &&
           access.isWrite() != isa<ArrayOp>(access.getStorage());
  });
}

/// Whether the innermost loop takes a narrow tile down the rows. Too few loads
/// are then under way at once to hide their misses.
bool CopyEmitter::visitsRowBriefly(const Address &address,
                                   ArrayRef<Index> subscripts, int64_t size) {
  constexpr size_t maxVectors = 2;
  const Index &gap = address.laneBytes,
              &counter = copy.bindings.counters.back();
  if (lowering.copies > maxVectors || subscripts.empty() ||
      counter.terms.empty() || !gap.isConstant() || gap.constant <= 0 ||
      gap.constant > maxShuffledStride * size)
    return false;
  return llvm::any_of(subscripts.drop_back(), [&](const Index &row) {
    return llvm::is_contained(llvm::make_first_range(row.terms),
                              counter.terms.front().first);
  });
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
  SmallVector<Index> indices;
  if (access.getAddress()) {
    address.pointer = lookup(access.getAddress());
    address.seemsContiguous =
        llvm::any_of(subscripts.contiguousDims, [&](unsigned dim) {
          return copy.bindings.coordinates[dim].laneStep == 1;
        });
  } else {
    indices = llvm::map_to_vector(subscripts.values, [&](const Expr &e) {
      return emitter.evaluate(e, copy.bindings);
    });
    address = locate(emitter, layout, indices, mask);
  }

  int64_t step = copy.unrolled ? getStepAlongRows(lowering, *copy.unrolled,
                                                  call, access, copy)
                               : 0;
  Type type = access.getValue().getType();
  int64_t lanes = emitter.lanes, size = getByteSize(access, type);
  if (step == 0 && lanes > 1 && !mask.active && layout.strides.size() > 1 &&
      ((!access.isWrite() && address.laneBytes == Index(size) &&
        fillsTile(call.statement)) ||
       (isa<ArrayOp>(storage) && visitsRowBriefly(address, indices, size))))
    prefetchAlongRow(emitter, address);
  if (access.isWrite()) {
    ++writes[storage];
    if (step == 0)
      return store(emitter, layout, address, lookup(access.getValue()), mask);
    SmallVector<Value> &columns = copy.pending[access];
    columns.push_back(emitter.broadcast(lookup(access.getValue())));
    if (columns.size() == transposedColumns)
      storeBlock(emitter, layout, address, step, std::exchange(columns, {}));
    return;
  }
  if (step != 0) {
    // The first of the iterations loads the block, and the others find it.
    Value &start = copy.blocks[access];
    if (copy.column == 0)
      start = address.pointer;
    return values.map(
        access.getValue(),
        loadColumn(emitter, layout, address, type, step, copy.column,
                   Emitter::makeKey<LLVM::LoadOp>(
                       start, emitter.materialize(address.laneBytes), type)));
  }
  int64_t offset = llvm::mod(subscripts.offsetFromWrite, lanes);
  if (offset == 0 || mask.active || address.laneBytes != Index(size) ||
      lanes * size > bufferMargin)
    return values.map(access.getValue(), emitLoad(access, address, mask));
  // A load that straddles two recent stores would wait until they reach the
  // cache. These are forwarded from them.
  auto loadAt = [&](int64_t distance) {
    SmallVector<Index> moved = indices;
    moved.back() = moved.back() + distance;
    return emitLoad(access, locate(emitter, layout, moved, mask), mask);
  };
  Value low = loadAt(-offset), high = loadAt(lanes - offset);
  values.map(access.getValue(),
             vector::ShuffleOp::create(
                 emitter, low, high,
                 llvm::to_vector(llvm::seq(offset, offset + lanes))));
}

Value CopyEmitter::emitLoad(AccessOp read, const Address &address,
                            const Mask &mask) {
  Operation *storage = read.getStorage();
  Type type = read.getValue().getType();
  auto build = [&] {
    return load(emitter, lowering.layouts.at(storage), address, type, mask);
  };
  // Copies are independent, so none writes what two of them read.
  Emitter::Key key = Emitter::makeKey<ReadOp>(
      storage, address.pointer, emitter.materialize(address.laneBytes), type,
      address.isUniform() ? mask.any(emitter) : mask.active, lowering.calls,
      writes[storage]);
  return reusesLoads ? emitter.reuse(key, build) : build();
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

SmallVector<Value> CopyEmitter::emitOp(Operation *op, const Mask &mask) {
  SmallVector<Value> operands = lookupAll(op->getOperands());
  bool isUniform = emitter.lanes == 1 || llvm::none_of(operands, isVector);
  if (!isUniform && isSquareRootCall(op))
    return {emitSquareRoot(op, operands.front(), mask)};
  if (isa<DotOp>(op))
    return {emitDot(operands[0], operands[1])};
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
  auto build = [&]() -> Operation * {
    // Reordering makes sums of what were none, and they must stay fused.
    if (auto sum = dyn_cast<LLVM::FMulAddOp>(op);
        sum && emitter.target.unfusesSums &&
        isa<Float32Type, Float64Type>(sum.getType()))
      return LLVM::FMAOp::create(emitter, operands[0], operands[1], operands[2],
                                 sum.getFastmathFlags());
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

/// In the shape that LLVM's backends know.
Value CopyEmitter::emitDot(Value lhs, Value rhs) {
  int64_t lanes = emitter.lanes;
  auto getHalves = [&](Value pairs) {
    Value halves = emitter.pure<LLVM::BitcastOp>(
        Type(VectorType::get(2 * lanes, emitter.getI16Type())),
        emitter.broadcast(pairs));
    return emitter.pure<arith::ExtSIOp>(
        Type(VectorType::get(2 * lanes, emitter.getI32Type())), halves);
  };
  Value left = getHalves(lhs), right = getHalves(rhs);
  Value products = arith::MulIOp::create(emitter, left, right);
  auto sides = vector::DeinterleaveOp::create(emitter, products);
  Value sums = arith::AddIOp::create(emitter, sides.getRes1(), sides.getRes2());
  return lanes > 1 ? sums : emitter.getLane(sums, 0);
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
  lowering.copies = copies.size();
  // Row by row, so that what a row broadcasts needs a register only meanwhile.
  auto ordered = llvm::to_vector(llvm::make_pointer_range(copies));
  llvm::sort(ordered, [](Copy *a, Copy *b) {
    return std::pair(a->row, a) < std::pair(b->row, b);
  });
  for (Copy &copy : llvm::make_pointee_range(ordered)) {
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
