// Loops in the set-up that look at all that one load of the nest will read.

#include "Hoister.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

std::optional<Hoister::Sweep> Hoister::findSweep(MemoryOp load) {
  Symbols &symbols = nest.symbols;
  Block *block = load->getBlock();
  if (getArm(load.get()) || !domains.isReady(block) ||
      !domains.getScope(block).isExact)
    return std::nullopt;
  Formula address = nest.evaluator.get(load.getAddress());
  Sweep sweep{address.value, {}};
  for (Symbol counter : llvm::reverse(domains.getScope(block).counters)) {
    Polynomial rest = symbols.substitute(sweep.first, counter, 0);
    Polynomial step = symbols.substitute(sweep.first, counter, 1) - rest;
    if (rest + step * counter != sweep.first)
      return std::nullopt;
    if (step == 0)
      continue;
    Loop loop(symbols[counter].getLoopBody());
    Polynomial count = nest.evaluator.getCount(loop);
    Polynomial trips = nest.evaluator.getTripCount(loop).last->value + 1;
    int64_t direction = count.getFactor({counter});
    if (!symbols.isInvariant(step) || !symbols.isInvariant(trips))
      return std::nullopt;
    sweep.first = rest + step * (counter - count * direction);
    sweep.loops.insert(sweep.loops.begin(), {step * direction, trips});
  }
  if (!symbols.isInvariant(sweep.first) || !symbols.getBase(sweep.first) ||
      failed(domains.discharge(address, block)))
    return std::nullopt;
  return sweep;
}

FailureOr<std::pair<Value, Value>>
Hoister::scan(MemoryOp load, const Sweep &sweep, Dependences &dependences,
              function_ref<Value(OpBuilder &, Value)> measure) {
  Type pointer = load.getAddress().getType();
  Value first = setUp.getValue(sweep.first, pointer);
  SmallVector<Value> steps, ends;
  for (const auto &[step, trips] : sweep.loops) {
    steps.push_back(setUp.getInteger(step));
    ends.push_back(setUp.getInteger(trips));
  }
  if (nest.refusal || failed(ensureRuns(load.get(), dependences, true)))
    return failure();

  SmallVector<Value> zeros(ends.size(), setUp.getInteger(0));
  SmallVector<Value> ones(ends.size(), setUp.getInteger(1));
  SmallVector<Value> extremes{setUp.getInteger(INT64_MAX),
                              setUp.getInteger(-INT64_MAX)};
  OpBuilder outer = setUp.getBuilder();
  scf::LoopNest loops = scf::buildLoopNest(
      outer, load->getLoc(), zeros, ends, ones, extremes,
      [&](OpBuilder &builder, Location loc, ValueRange counts,
          ValueRange soFar) -> scf::ValueVector {
        Value address = first;
        for (auto [count, step] : llvm::zip(counts, steps))
          address = LLVM::GEPOp::create(
              builder, loc, pointer, builder.getI8Type(), address,
              ValueRange{arith::MulIOp::create(builder, loc, count, step)});
        Value value = measure(builder, address);
        return {arith::MinSIOp::create(builder, loc, soFar[0], value),
                arith::MaxSIOp::create(builder, loc, soFar[1], value)};
      });
  return std::pair(loops.results[0], loops.results[1]);
}

static Value reload(OpBuilder &builder, MemoryOp load, Value address) {
  Operation *twin = builder.clone(*load.get());
  twin->setOperand(0, address);
  return twin->getResult(0);
}

Value Hoister::copyRowLength(Symbol length) {
  Value endValue = nest.symbols[length].getValue();
  MemoryOp end(endValue.getDefiningOp());
  Value startValue = nest.evaluator.findRowStart(endValue);
  if (!startValue)
    return nullptr;
  MemoryOp start(startValue.getDefiningOp());
  for (MemoryOp store : MemoryOp::collect(nest))
    if (store.isWrite() && (mayAlias(nest, store, start, /*trustTags=*/true) ||
                            mayAlias(nest, store, end, /*trustTags=*/true)))
      return nullptr;
  std::optional<Sweep> sweep = findSweep(end);
  if (!sweep)
    return nullptr;
  Location loc = end->getLoc();
  auto lengths = scan(
      end, *sweep, sources[length], [&](OpBuilder &builder, Value address) {
        auto getNumber = [&](MemoryOp load, Value from) -> Value {
          return LLVM::PtrToIntOp::create(builder, loc, builder.getI64Type(),
                                          reload(builder, load, from));
        };
        Value before =
            LLVM::GEPOp::create(builder, loc, address.getType(),
                                address.getType(), address, {LLVM::GEPArg(-1)});
        Value last = getNumber(end, address);
        return arith::SubIOp::create(builder, loc, last,
                                     getNumber(start, before));
      });
  if (failed(lengths))
    return nullptr;
  OpBuilder builder = setUp.getBuilder();
  RequireOp::create(builder, loc,
                    arith::CmpIOp::create(builder, loc,
                                          arith::CmpIPredicate::eq,
                                          lengths->first, lengths->second));
  return lengths->first;
}

void Hoister::boundIndex(Symbol data, unsigned depth) {
  Symbols &symbols = nest.symbols;
  Value value = symbols[data].getValue();
  Operation *op = value.getDefiningOp();
  bool isUnsigned =
      isa_and_present<LLVM::ZExtOp, arith::ExtUIOp, arith::IndexCastUIOp>(op);
  if (isUnsigned)
    op = op->getOperand(0).getDefiningOp();
  if (!isa_and_present<LLVM::LoadOp>(op) || symbols[data].isPointer ||
      domains.translator.isBounded(data))
    return;
  // Stores to other bases are covered by the test that arrays are disjoint.
  MemoryOp load(op);
  if (domains.isWritten(findBase(nest, load.getAddress())))
    return;
  std::optional<Sweep> sweep = findSweep(load);
  if (!sweep || sweep->loops.size() >= depth)
    return;
  Dependences dependences;
  auto bounds =
      scan(load, *sweep, dependences, [&](OpBuilder &builder, Value address) {
        return widen(builder, op->getLoc(), reload(builder, load, address),
                     isUnsigned);
      });
  if (failed(bounds))
    return;
  auto getSymbol = [&](Value bound) {
    return symbols.getLeaf(SymbolKind::Parameter, bound, symbols[data].range);
  };
  domains.translator.setBounds(data, getSymbol(bounds->first),
                               getSymbol(bounds->second));
}
