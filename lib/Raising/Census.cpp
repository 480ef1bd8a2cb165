// Loops in the set-up that find out how often a test on data will pass.

#include "Hoister.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

namespace {
/// Repeats the loops and branches around a presumption, with nothing in them
/// but its test. Each miss lowers a balance, and if the test need only pass
/// mostly, each hit raises it.
class Census {
public:
  Census(Nest &nest, SetUp &setUp, Domains &domains, Presumption &presumption)
      : nest(nest), setUp(setUp), domains(domains), presumption(presumption),
        loc(presumption.op->getLoc()) {}

  /// Checks that the balance is not negative.
  LogicalResult emit();

private:
  /// `path` leads to the test. These return the new balance.
  Value emitPath(OpBuilder &builder, ArrayRef<Block *> path, Value balance);
  Value emitLoop(OpBuilder &builder, ArrayRef<Block *> path, Value balance);
  Value emitIf(OpBuilder &builder, Value condition, ArrayRef<Block *> path,
               Value balance);
  Value emitValue(OpBuilder &builder, Value value);
  Value emitFormula(OpBuilder &builder, const Formula &formula, Type type,
                    Block *block);
  Value isNonNegative(OpBuilder &builder, Value balance) {
    return arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::sge,
                                 balance, setUp.getInteger(0));
  }

  Nest &nest;
  SetUp &setUp;
  Domains &domains;
  Presumption &presumption;
  Location loc;
  SetUp::Counters counters;
  DenseMap<Value, Value> copies;
  bool isValid = true;
};
} // namespace

Value Census::emitFormula(OpBuilder &builder, const Formula &formula, Type type,
                          Block *block) {
  isValid &= succeeded(domains.discharge(formula, block));
  return setUp.emitVarying(builder, loc, formula.value, type, counters);
}

Value Census::emitValue(OpBuilder &builder, Value value) {
  if (!nest.contains(value))
    return value;
  if (Value known = copies.lookup(value))
    return known;
  if (getWidth(value.getType()))
    if (Formula formula = nest.evaluator.get(value);
        !nest.symbols.isUnknown(formula.value))
      return copies[value] = emitFormula(builder, formula, value.getType(),
                                         presumption.op->getBlock());
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() != 0) {
    isValid = false;
    return value;
  }
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value each) { return emitValue(builder, each); });
  Operation *twin = builder.clone(*op);
  twin->setOperands(operands);
  if (isa<LLVM::LoadOp>(op) && !isa<LLVM::LLVMPointerType>(value.getType()))
    presumption.loads.push_back(op);
  return copies[value] = twin->getResult(0);
}

Value Census::emitIf(OpBuilder &builder, Value condition,
                     ArrayRef<Block *> path, Value balance) {
  auto branch = scf::IfOp::create(builder, loc, balance.getType(), condition,
                                  /*withElseRegion=*/true);
  OpBuilder taken = branch.getThenBodyBuilder();
  scf::YieldOp::create(taken, loc, emitPath(taken, path, balance));
  OpBuilder skipped = branch.getElseBodyBuilder();
  scf::YieldOp::create(skipped, loc, balance);
  return branch.getResult(0);
}

Value Census::emitLoop(OpBuilder &builder, ArrayRef<Block *> path,
                       Value balance) {
  Loop loop(path.front());
  Type i64 = builder.getI64Type();
  Symbol counter = domains.getScope(loop.getBody()).counters.back();
  Polynomial count = nest.evaluator.getCount(loop);
  int64_t direction = count.getFactor({counter});
  Polynomial trips = nest.evaluator.getTripCount(loop).last->value + 1;
  Value end = setUp.emitVarying(builder, loc, trips, i64, counters);
  bool isOutermost = counters.empty();
  auto emitBody = [&](OpBuilder &inner, Location, Value done, ValueRange sums) {
    // The counter is `start + direction * done`, where `count` gives `start`.
    counters[counter] = done;
    counters[counter] = setUp.emitVarying(
        inner, loc, counter + (counter - count) * direction, i64, counters);
    // Giving up early keeps the test cheap for sparse data.
    Value sum = sums.front();
    scf::YieldOp::create(
        inner, loc,
        isOutermost && path.size() > 1
            ? emitIf(inner, isNonNegative(inner, sum), path.drop_front(), sum)
            : emitPath(inner, path.drop_front(), sum));
  };
  return scf::ForOp::create(builder, loc, setUp.getInteger(0), end,
                            setUp.getInteger(1), balance, emitBody)
      .getResult(0);
}

Value Census::emitPath(OpBuilder &builder, ArrayRef<Block *> path,
                       Value balance) {
  if (path.empty())
    return arith::AddIOp::create(
        builder, loc, balance,
        arith::SelectOp::create(
            builder, loc, emitValue(builder, presumption.op->getOperand(0)),
            setUp.getInteger(!presumption.isAlways), setUp.getInteger(-1)));
  auto branch = dyn_cast<scf::IfOp>(path.front()->getParentOp());
  if (!branch)
    return emitLoop(builder, path, balance);
  Formula test = nest.evaluator.get(branch.getCondition());
  if (path.front() != branch.thenBlock())
    test.value = 1 - test.value;
  return emitIf(
      builder,
      emitFormula(builder, test, builder.getI1Type(), branch->getBlock()),
      path.drop_front(), balance);
}

LogicalResult Census::emit() {
  SmallVector<Block *> path;
  for (Block *block = presumption.op->getBlock(); block != &nest.getBody();
       block = block->getParentOp()->getBlock())
    path.insert(path.begin(), block);
  // The invariants that it needs go into the set-up first.
  Block code;
  auto builder = OpBuilder(loc.getContext());
  builder.setInsertionPointToEnd(&code);
  Value balance = emitPath(builder, path, setUp.getInteger(0));
  RequireOp::create(builder, loc, isNonNegative(builder, balance));
  setUp.emitRangeChecks();
  nest.region.getBody().getOperations().splice(nest.region.getSetUpEnd(),
                                               code.getOperations());
  return success(isValid && !nest.refusal);
}

LogicalResult Hoister::takeCensus(Operation *until) {
  for (Presumption &presumption : nest.presumptions) {
    Operation *op = presumption.op;
    if (until && positions[op] > positions[until])
      break;
    if (presumption.isChecked)
      continue;
    Dependences dependences;
    // One that is asked for a second time is waiting for itself.
    if (!censused.insert(op).second || !domains.isReady(op->getBlock()) ||
        !domains.getScope(op->getBlock()).isExact ||
        failed(ensureGuards(op, dependences)) ||
        failed(ensureAssertions(nullptr, dependences)) ||
        failed(Census(nest, setUp, domains, presumption).emit()))
      return failure();
    addAllSources(dependences);
    if (failed(ensureUnchanged(op, dependences, /*inAnyIteration=*/true)))
      return failure();
    presumption.isChecked = true;
  }
  return success();
}
