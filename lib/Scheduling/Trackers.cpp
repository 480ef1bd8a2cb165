// A scalar that follows the values of a table, such as its best score, goes
// through every iteration and so forbids any other order. In a statement of its
// own it can follow later.

#include "Forms.h"
#include "Pieces.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::scop;

using Ops = llvm::SetVector<Operation *>;

/// Whether it computes elements of an array from others.
static bool fillsTable(StmtOp statement) {
  for (AccessOp write : statement.getAccesses())
    for (AccessOp read : statement.getAccesses())
      if (write.isWrite() && read.getHandle() == write.getHandle() &&
          isa<ArrayOp>(read.getStorage()) &&
          read.getRelationAttr() != write.getRelationAttr())
        return true;
  return false;
}

/// The accesses to the scalars that `statement` carries through all its loops,
/// and what depends on them. Empty if any of that is more than arithmetic.
static Ops findTracking(Model &model, StmtOp statement) {
  DenseSet<Value> carried;
  for (auto write : statement.getBody()->getOps<WriteOp>())
    if (auto scalar = write.getHandle().getDefiningOp<ScalarOp>();
        scalar && getPrivateDepth(model, scalar) + 2 <=
                      model.getCommonDepth(statement, statement))
      carried.insert(scalar);
  Ops tracking;
  auto visit = [&](Operation *op) {
    auto access = dyn_cast<AccessOp>(op);
    bool isOwn = access && carried.contains(access.getHandle());
    if (!isOwn && llvm::none_of(op->getOperands(), [&](Value operand) {
          return tracking.contains(operand.getDefiningOp());
        }))
      return WalkResult::advance();
    tracking.insert(op);
    return op->getParentOp() == statement && op->getNumRegions() == 0 &&
                   (isOwn || isPure(op))
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  return statement.getBody()->walk(visit).wasInterrupted() ? Ops() : tracking;
}

/// For `best = y > best ? y : best` with `y = max(x, c)`, LLVM compares `x` if
/// `best` starts at `c` or above. Compares `y` again, which the table holds.
static void restoreComparison(LLVM::SelectOp update) {
  auto test = update.getCondition().getDefiningOp<LLVM::ICmpOp>();
  auto clamp = update.getTrueValue().getDefiningOp<LLVM::SMaxOp>();
  auto old = update.getFalseValue().getDefiningOp<ReadOp>();
  APInt floor, start;
  if (!test || !clamp || !old || !old.getHandle().getDefiningOp<ScalarOp>() ||
      test.getPredicate() != LLVM::ICmpPredicate::sgt ||
      test.getLhs() != clamp.getA() || test.getRhs() != old ||
      !matchPattern(clamp.getB(), m_ConstantInt(&floor)) ||
      clamp->getBlock() != test->getBlock() || !clamp->isBeforeInBlock(test))
    return;
  if (llvm::all_of(old.getHandle().getUsers(), [&](Operation *user) {
        auto write = dyn_cast<WriteOp>(user);
        return !write || write.getValue() == update ||
               (matchPattern(write.getValue(), m_ConstantInt(&start)) &&
                start.sge(floor));
      }))
    test.getLhsMutable().assign(clamp);
}

/// The last write of `statement` to some array, if it always stores `value`.
static AccessOp findStore(Model &model, StmtOp statement, Value value) {
  DenseSet<Value> overwritten;
  SmallVector<AccessOp> accesses = statement.getAccesses();
  for (AccessOp write : llvm::reverse(accesses))
    if (write.isWrite() && overwritten.insert(write.getHandle()).second &&
        write.getValue() == value && isa<ArrayOp>(write.getStorage()) &&
        write.getStorage().getElementType() == value.getType() &&
        model.isPlain(write))
      return write;
  return nullptr;
}

LogicalResult scop::detachTrackers(Draft &draft) {
  Model &model = draft.model;
  StmtOp table = draft.statement;
  if (!fillsTable(table) || table.hasEffects())
    return failure();
  llvm::for_each(table.getBody()->getOps<LLVM::SelectOp>(), restoreComparison);
  Ops tracking = findTracking(model, table);
  if (tracking.empty())
    return failure();

  std::string name = model.getFreshName("Track");
  auto rename = [&](const isl::map &map) { return withDomainName(map, name); };
  StmtOp tracker = model.createStatement(
      table.getLoc(), withName(model.getDomain(table), name));
  auto builder = OpBuilder::atBlockEnd(tracker.getBody());
  IRMapping mapping;
  mapping.map(table.getBody()->getArguments(),
              tracker.getBody()->getArguments());
  // Values come from the table if it has them, or else through new scalars.
  auto fetch = [&](this auto &fetch, Value value) -> void {
    Operation *op = value.getDefiningOp();
    if (mapping.contains(value) || value.getParentBlock() != table.getBody())
      return;
    AccessOp store = findStore(model, table, value);
    if (!store && op->getNumRegions() == 0 && op->getNumOperands() <= 1 &&
        isPure(op) && !isa<LLVM::FreezeOp>(op)) {
      for (Value operand : op->getOperands())
        fetch(operand);
      builder.clone(*op, mapping);
      return;
    }
    if (!store) {
      auto atEnd = OpBuilder::atBlockEnd(table.getBody());
      store = model.createWrite(atEnd, value.getLoc(), value,
                                model.createScalar(value.getLoc(), "tracked",
                                                   value.getType(), false));
    }
    mapping.map(value,
                model
                    .createRead(builder, value.getLoc(), store.getStorage(),
                                rename(model.getRelation(store)))
                    .getValue());
  };
  for (Operation *op : tracking) {
    llvm::for_each(op->getOperands(), fetch);
    if (auto copy = dyn_cast<AccessOp>(builder.clone(*op, mapping))) {
      copy.setOriginalAttr(nullptr);
      model.setRelation(copy, rename(model.getRelation(cast<AccessOp>(op))));
    }
  }
  for (Operation *op : llvm::reverse(tracking))
    op->erase();
  eraseUnused(table);

  ScheduleNode root = model.getSchedule();
  root.insertAfter(table, tracker, name);
  model.setSchedule(root);
  return success();
}
