// Copies the source of a nest, or of a sequence of regions, in structured form.

#include "Structurizer.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;
using namespace mlir::scop::raising::structuring;

static int64_t getAllowance(ArrayRef<Block *> blocks) {
  int64_t size = 0;
  for (Block *block : blocks)
    size += block->getOperations().size();
  return 4 * size + 256;
}

LogicalResult Shared::copy(OpBuilder &builder, IRMapping &mapping,
                           Operation &op) {
  auto region = dyn_cast<RegionOp>(op);
  if (!region)
    return success(builder.clone(op, mapping));
  Region &original = region.getFallback();
  Block *last = (*original.getOps<YieldOp>().begin())->getBlock();
  if (!original.hasOneBlock()) {
    auto blocks = llvm::to_vector(llvm::make_pointer_range(original));
    llvm::erase(blocks, last);
    allowance += getAllowance(blocks);
    DominanceInfo dominance;
    CFGLoopInfo loops(dominance.getDomTree(&original));
    auto exits = Structurizer(*this, treatAsLoop(blocks, loops))
                     .emitLoop(builder, mapping, {});
    if (failed(exits))
      return failure();
    mapping.map(last->getArguments(), exits->front().operands);
  }
  for (Operation &inner : last->without_terminator())
    builder.clone(inner, mapping);
  for (auto [result, value] :
       llvm::zip(region.getResults(), last->back().getOperands()))
    mapping.map(result, mapping.lookupOrDefault(value));
  return success();
}

static Shared startCopy(Nest &nest, OpBuilder &builder) {
  Operation *anchor = arith::ConstantIntOp::create(
      builder, nest.region.getLoc(), int64_t(0), 1);
  return {nest, OpBuilder(anchor), 0, {}};
}

LogicalResult raising::structurize(Nest &nest, OpBuilder &builder,
                                   ArrayRef<Operation *> ops) {
  Shared shared = startCopy(nest, builder);
  IRMapping mapping;
  return success(llvm::all_of(ops, [&](Operation *op) {
    return succeeded(shared.copy(builder, mapping, *op));
  }));
}

FailureOr<SmallVector<Value>>
raising::structurize(Nest &nest, OpBuilder &builder, CFGLoop &loop,
                     const LoopBoundary &boundary, ValueRange initial) {
  Location loc = nest.region.getLoc();
  Shared shared = startCopy(nest, builder);
  shared.allowance = getAllowance(loop.getBlocks());
  shared.failures = boundary.getFailures();
  IRMapping mapping;
  auto exits = Structurizer(shared, loop).emitLoop(builder, mapping, initial);
  if (failed(exits))
    return failure();

  Values results;
  for (const Edge &exit : *exits)
    results.append(exit.operands);
  for (Block *failure : boundary.getFailures())
    for (Type type : failure->getArgumentTypes())
      results.push_back(shared.getUndefined(loc, type));
  for (Value value : boundary.liveOuts)
    results.push_back(boundary.reported.contains(value)
                          ? shared.getUndefined(loc, value.getType())
                          : mapping.lookup(value));
  if (boundary.exits.size() == 1)
    return results;
  Value taken = shared.getInteger(loc, exits->size() - 1, 32);
  for (auto [position, exit] : llvm::enumerate(ArrayRef(*exits).drop_back()))
    taken =
        arith::SelectOp::create(builder, loc, exit.condition,
                                shared.getInteger(loc, position, 32), taken);
  results.push_back(taken);
  return results;
}
