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
  Sweep sweep;
  for (MemoryOp next = load;;) {
    Formula address = nest.evaluator.get(next.getAddress());
    std::optional<Symbol> base = symbols.getBase(address.value);
    LLVM::LoadOp row = getRowLoad(nest, base);
    Polynomial offset = row ? address.value - *base : address.value;
    if (!base || symbols.isUnknown(offset) ||
        (row && !isNeverWritten(nest, MemoryOp(row))) ||
        failed(domains.discharge(address, block)))
      return std::nullopt;
    sweep.hops.insert(sweep.hops.begin(), {next, offset});
    if (!row)
      break;
    next = MemoryOp(row);
  }

  for (Symbol counter : llvm::reverse(domains.getScope(block).counters)) {
    if (llvm::none_of(sweep.hops, [&](const Hop &hop) {
          return llvm::is_contained(symbols.getLeaves(hop.offset), counter);
        }))
      continue;
    Loop loop(symbols[counter].getLoopBody());
    Polynomial count = nest.evaluator.getCount(loop);
    Polynomial trips = nest.evaluator.getTripCount(loop).last->value + 1;
    Polynomial value = counter + (counter - count) * count.getFactor({counter});
    for (Hop &hop : sweep.hops)
      hop.offset = symbols.substitute(hop.offset, counter, value);
    sweep.loops.insert(sweep.loops.begin(), {counter, trips});
    if (!symbols.isInvariant(trips))
      return std::nullopt;
  }
  // What is left over belongs to a loop that has ended.
  for (const Hop &hop : sweep.hops)
    for (Symbol leaf : symbols.getLeaves(hop.offset))
      if (!hop.offset.isValid() ||
          (!symbols.isInvariant(leaf) &&
           !llvm::is_contained(llvm::make_first_range(sweep.loops), leaf)))
        return std::nullopt;
  return sweep;
}

static Value reload(OpBuilder &builder, MemoryOp load, Value address) {
  Operation *twin = builder.clone(*load.get());
  twin->setOperand(0, address);
  return twin->getResult(0);
}

FailureOr<std::pair<Value, Value>>
Hoister::scan(const Sweep &sweep, Dependences &dependences,
              function_ref<Value(OpBuilder &, Value)> measure) {
  MemoryOp load = sweep.hops.back().load;
  Type pointer = load.getAddress().getType();
  auto emitAddress = [&](OpBuilder &builder, Location loc, ValueRange counts) {
    SetUp::Counters counters;
    for (auto [loop, count] : llvm::zip(sweep.loops, counts))
      counters[loop.first] = count;
    Value address = setUp.emitVarying(builder, loc, sweep.hops.front().offset,
                                      pointer, counters);
    for (auto [row, hop] :
         llvm::zip(sweep.hops, llvm::drop_begin(sweep.hops))) {
      Value start = reload(builder, row.load, address);
      address = LLVM::GEPOp::create(
          builder, loc, pointer, builder.getI8Type(), start,
          setUp.emitVarying(builder, loc, hop.offset, builder.getI64Type(),
                            counters));
    }
    return address;
  };

  SmallVector<Value> ends;
  for (const Polynomial &trips : llvm::make_second_range(sweep.loops))
    ends.push_back(setUp.getInteger(trips));
  SmallVector<Value> zeros(ends.size(), setUp.getInteger(0));
  SmallVector<Value> ones(ends.size(), setUp.getInteger(1));
  SmallVector<Value> extremes{setUp.getInteger(INT64_MAX),
                              setUp.getInteger(-INT64_MAX)};
  // The invariants and the checks that it needs go into the set-up first.
  Block code;
  OpBuilder outer(load->getContext());
  outer.setInsertionPointToEnd(&code);
  scf::LoopNest loops = scf::buildLoopNest(
      outer, load->getLoc(), zeros, ends, ones, extremes,
      [&](OpBuilder &builder, Location loc, ValueRange counts,
          ValueRange soFar) -> scf::ValueVector {
        Value value = measure(builder, emitAddress(builder, loc, counts));
        return {arith::MinSIOp::create(builder, loc, soFar[0], value),
                arith::MaxSIOp::create(builder, loc, soFar[1], value)};
      });
  if (nest.refusal || failed(ensureRuns(load.get(), dependences, true)))
    return failure();
  nest.region.getBody().getOperations().splice(nest.region.getSetUpEnd(),
                                               code.getOperations());
  return std::pair(loops.results[0], loops.results[1]);
}

Value Hoister::copyRowLength(Symbol length) {
  Value endValue = nest.symbols[length].getValue();
  MemoryOp end(endValue.getDefiningOp());
  Value startValue = nest.evaluator.findRowStart(endValue);
  if (!startValue)
    return nullptr;
  MemoryOp start(startValue.getDefiningOp());
  if (!isNeverWritten(nest, start) || !isNeverWritten(nest, end))
    return nullptr;
  std::optional<Sweep> sweep = findSweep(end);
  if (!sweep)
    return nullptr;
  Location loc = end->getLoc();
  auto lengths =
      scan(*sweep, sources[length], [&](OpBuilder &builder, Value address) {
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
  if (!sweep || sweep->hops.size() > 1 || sweep->loops.size() >= depth)
    return;
  Dependences dependences;
  auto bounds =
      scan(*sweep, dependences, [&](OpBuilder &builder, Value address) {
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
