// A loop that runs over a whole grid as if it were one row, as a copy or a
// clear does, becomes a loop over the rows around one over the columns. All
// accesses to the grid then have the same dimensions. So does a loop that
// divides its counter to find the row and the column.

#include "Memory.h"
#include "Opcode.h"
#include "SetUp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <set>

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// A shorter constant row is not worth a loop.
static constexpr int64_t minRowLength = 16;
/// Each split may lead to another, for grids of more dimensions.
static constexpr unsigned maxRounds = 3;

namespace {
/// The trips of `loop` are `rows` times `length`.
struct Split {
  Loop loop;
  Formula last;
  Polynomial rows, length;
  /// What the symbols in those two are at the loop.
  std::map<Symbol, Value> values = {};
  /// The quotients and remainders of its count by `length`.
  SmallVector<Operation *> divisions = {};
};

class FlatLoopFinder {
public:
  explicit FlatLoopFinder(Nest &nest);
  /// Refuses the nest if the loop crosses rows but cannot be split.
  std::optional<Split> find(Loop loop);

private:
  /// How far an address moves with the counter of a loop; zero if that varies.
  Polynomial getStep(const Polynomial &address, Loop loop);
  /// How the rest of the nest walks the written arrays that a loop steps along.
  struct Grids {
    /// In iterations of that loop.
    std::set<Polynomial> rowLengths;
    /// What the strides and the bounds are made of.
    std::set<Symbol> sizes;
    /// Whether the loop's own accesses select a row.
    bool hasRow = false;
  };
  Grids findGrids(Loop loop);
  void addWalk(Grids &grids, MemoryOp access, int64_t unit);
  std::optional<Split> findByDivisions(Loop loop, const Formula &last);
  /// Fills in the rest of `split`, if its length divides the trip count.
  bool complete(Split &split);
  bool findValues(Split &split);
  /// What is linear in the counter need only hold at both ends.
  bool makeObligationsInvariant(Split &split);

  Nest &nest;
  Symbols &symbols;
  SmallVector<MemoryOp, 8> accesses;
  std::set<Symbol> written;
};
} // namespace

FlatLoopFinder::FlatLoopFinder(Nest &nest)
    : nest(nest), symbols(nest.symbols), accesses(MemoryOp::collect(nest)) {
  for (MemoryOp access : accesses)
    if (std::optional<Symbol> base = findBase(nest, access.getAddress());
        base && access.isWrite())
      written.insert(*base);
}

Polynomial FlatLoopFinder::getStep(const Polynomial &address, Loop loop) {
  Symbol counter = symbols.getLoopSymbol(SymbolKind::Counter, loop.getBody());
  Polynomial step = address.replace(counter, 1) - address.replace(counter, 0);
  if (step == 0 || !symbols.isInvariant(step))
    return 0;
  return step.getLeadingTerm().second < 0 ? -step : step;
}

void FlatLoopFinder::addWalk(Grids &grids, MemoryOp access, int64_t unit) {
  Polynomial address = nest.evaluator.get(access.getAddress()).value;
  for (Symbol leaf : symbols.getLeaves(address)) {
    if (symbols[leaf].kind != SymbolKind::Counter) {
      grids.sizes.insert(leaf);
      continue;
    }
    Loop loop(symbols[leaf].getLoopBody());
    if (std::optional<Formula> last = nest.evaluator.getTripCount(loop).last)
      for (Symbol size : symbols.getLeaves(last->value))
        grids.sizes.insert(size);
    Polynomial step = getStep(address, loop), length = step.divideFactors(unit);
    if (length * unit == step &&
        length.asConstant().value_or(minRowLength) >= minRowLength)
      grids.rowLengths.insert(length);
  }
}

FlatLoopFinder::Grids FlatLoopFinder::findGrids(Loop loop) {
  Grids grids;
  auto isInside = [&](MemoryOp op) {
    return loop.getOp()->isAncestor(op.get());
  };
  std::set<std::pair<Symbol, int64_t>> walks;
  for (MemoryOp access : llvm::make_filter_range(accesses, isInside)) {
    Polynomial address = nest.evaluator.get(access.getAddress()).value;
    std::optional<Symbol> base = symbols.getBase(address);
    int64_t unit = getStep(address, loop).asConstant().value_or(0);
    if (!base || !written.count(*base) || unit == 0)
      continue;
    walks.emplace(*base, unit);
    grids.hasRow |= address.withoutConstant().getTerms().size() > 2;
  }
  for (auto [base, unit] : walks)
    for (MemoryOp other : accesses)
      if (!isInside(other) && findBase(nest, other.getAddress()) == base)
        addWalk(grids, other, unit);
  return grids;
}

bool FlatLoopFinder::findValues(Split &split) {
  SmallVector<Symbol> needed = split.rows.getSymbols();
  needed.append(split.length.getSymbols());
  // What the trip count is computed from has been computed before the loop.
  SetVector<Value> sources;
  sources.insert(split.loop.getCondition());
  sources.insert_range(split.loop.getOp().getInits());
  for (size_t i = 0; i < sources.size(); ++i) {
    Value value = sources[i];
    Operation *op = value.getDefiningOp();
    if (op && op->getNumRegions() == 0 && nest.contains(value))
      sources.insert_range(op->getOperands());
    if (!value.getType().isSignlessInteger() || !getWidth(value.getType()) ||
        split.loop.getOp()->isAncestor(value.getParentBlock()->getParentOp()))
      continue;
    Formula formula = nest.evaluator.get(value);
    std::optional<Symbol> symbol = formula.value.asSymbol();
    if (symbol && formula.isSigned && llvm::is_contained(needed, *symbol) &&
        split.values.try_emplace(*symbol, value).second)
      split.last.inherit(formula);
  }
  for (Symbol symbol : needed)
    if (symbols[symbol].kind == SymbolKind::Parameter &&
        symbols[symbol].getValue().getType().isSignlessIntOrIndex())
      split.values[symbol] = symbols[symbol].getValue();
  return llvm::all_of(needed, [&](Symbol s) { return split.values.count(s); });
}

bool FlatLoopFinder::makeObligationsInvariant(Split &split) {
  Symbol counter =
      symbols.getLoopSymbol(SymbolKind::Counter, split.loop.getBody());
  Polynomial count = nest.evaluator.getCount(split.loop);
  int64_t direction = count.getFactor({counter});
  Polynomial first = count.replace(counter, 0) * -direction;
  Formula &last = split.last;
  for (Obligation one : std::exchange(last.obligations, {})) {
    int64_t slope = one.value.getFactor({counter});
    Polynomial rest = one.value - Polynomial(counter) * slope;
    for (const Polynomial &end : {first, first + last.value * direction}) {
      one.value = slope == 0 ? rest : rest + end * slope;
      one.block = &nest.getBody();
      if (!symbols.isInvariant(one.value))
        return false;
      last.addObligation(one);
    }
  }
  return true;
}

bool FlatLoopFinder::complete(Split &split) {
  Polynomial rest = split.last.value + 1;
  split.rows = symbols.takeQuotient(rest, split.length);
  return rest == 0 && split.rows != 0 &&
         split.rows.getLeadingTerm().second > 0 && split.rows != 1 &&
         findValues(split) && makeObligationsInvariant(split);
}

std::optional<Split> FlatLoopFinder::findByDivisions(Loop loop,
                                                     const Formula &last) {
  Split split{loop, last, 0, 0};
  Polynomial count = nest.evaluator.getCount(loop);
  loop.getBody()->walk([&](Operation *op) {
    if (!llvm::is_contained({Opcode::Div, Opcode::FloorDiv, Opcode::Rem},
                            getMeaning(op).opcode))
      return;
    unsigned width = getWidth(op->getResultTypes()[0]);
    if (width < 2)
      return;
    Formula dividend = nest.evaluator.get(op->getOperand(0));
    Formula divisor = nest.evaluator.get(op->getOperand(1));
    if (dividend.value != count || divisor.value.asConstant() ||
        !symbols.isInvariant(divisor.value) ||
        (split.length != 0 && split.length != divisor.value))
      return;
    split.length = divisor.value;
    split.divisions.push_back(op);
    split.last.inherit(dividend);
    split.last.inherit(divisor);
    // Then both operands are what their formulas say.
    split.last.addObligation({last.value, 0, llvm::maxIntN(width) - 1,
                              op->getBlock(), op->getLoc()});
  });
  return split.length != 0 && complete(split) ? std::optional(split)
                                              : std::nullopt;
}

std::optional<Split> FlatLoopFinder::find(Loop loop) {
  TripCount trips = nest.evaluator.getTripCount(loop);
  if (!trips.isExact || !symbols.isInvariant(trips.last->value))
    return std::nullopt;
  if (!nest.isCautious)
    if (std::optional<Split> split = findByDivisions(loop, *trips.last))
      return split;
  Grids grids = findGrids(loop);
  Polynomial count = trips.last->value + 1;
  bool crossesRows = false;
  // Planes come before rows, which the next round finds within them.
  SmallVector<Polynomial, 0> lengths(grids.rowLengths.begin(),
                                     grids.rowLengths.end());
  llvm::stable_sort(lengths, [](const Polynomial &a, const Polynomial &b) {
    return std::pair(a.getLeadingTerm().first.size(),
                     a.getLeadingTerm().second) >
           std::pair(b.getLeadingTerm().first.size(),
                     b.getLeadingTerm().second);
  });
  for (const Polynomial &length : lengths) {
    Split split{loop, *trips.last, 0, length};
    if (complete(split))
      return split;
    // A count that has nothing to do with the grid is that of its elements.
    bool isForeign =
        !grids.hasRow && !count.asConstant() &&
        llvm::none_of(symbols.getLeaves(count), [&](Symbol leaf) {
          return !symbols[leaf].isPointer && grids.sizes.count(leaf);
        });
    crossesRows |=
        !length.asConstant() && (isForeign || !split.rows.asConstant());
  }
  if (crossesRows)
    (void)nest.refuse(loop.getOp().getLoc(),
                      "the loop runs across the rows of a written array",
                      "bound it by the number of rows times their length");
  return std::nullopt;
}

static Value emitSize(ImplicitLocOpBuilder &builder, const Polynomial &size,
                      const Split &split) {
  Type type = builder.getI64Type();
  Value sum = arith::ConstantIntOp::create(builder, type, 0);
  for (const auto &[monomial, factor] : size.getTerms()) {
    Value term = arith::ConstantIntOp::create(builder, type, factor);
    for (Symbol symbol : monomial) {
      Value value = split.values.at(symbol);
      if (value.getType().isIndex())
        value = arith::IndexCastOp::create(builder, type, value);
      else if (value.getType() != type)
        value = arith::ExtSIOp::create(builder, type, value);
      term = arith::MulIOp::create(builder, term, value);
    }
    sum = arith::AddIOp::create(builder, sum, term);
  }
  return sum;
}

/// Runs `body` `trips` times. The loop's first argument and result is a count.
static scf::WhileOp repeat(ImplicitLocOpBuilder &builder, Value trips,
                           Block &body, SmallVector<Value> initial,
                           SmallVector<Value> forwarded) {
  Location loc = builder.getLoc();
  initial.insert(initial.begin(), arith::ConstantIntOp::create(builder, 0, 64));
  Value one = arith::ConstantIntOp::create(builder, 1, 64);
  auto atEnd = ImplicitLocOpBuilder::atBlockEnd(loc, &body);
  Value next = arith::AddIOp::create(
      atEnd, body.insertArgument(0u, one.getType(), loc), one);
  forwarded.insert(forwarded.begin(), next);
  Value continues =
      arith::CmpIOp::create(atEnd, arith::CmpIPredicate::ne, next, trips);
  return Loop::create(builder, loc, initial, body, continues, forwarded)
      .getOp();
}

static void apply(Nest &nest, Split &split) {
  scf::WhileOp op = split.loop.getOp();
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value rows = emitSize(builder, split.rows, split);
  Value length = emitSize(builder, split.length, split);

  // The trips are the same only if the old count is right and neither is empty.
  Polynomial product = split.last.value.withoutConstant();
  for (const Polynomial &size : {split.rows, split.length})
    split.last.addObligation({size - 1, 0, INT64_MAX, nullptr, op.getLoc()});
  nest.guards.append(split.last.obligations);
  // The product bounds no loop now, so it need not be a parameter.
  for (Obligation &guard : nest.guards)
    if (product != 0 && guard.value.withoutConstant() == product &&
        product.getLeadingTerm().first.size() > 1)
      guard.block = &nest.getBody();

  SmallVector<Value> forwarded = split.loop.getForwarded();
  op.getConditionOp().erase();
  Block &row = op.getAfter().emplaceBlock();
  for (Value initial : op.getInits())
    row.addArgument(initial.getType(), op.getLoc());
  auto inRow = ImplicitLocOpBuilder::atBlockEnd(op.getLoc(), &row);
  scf::WhileOp inner =
      repeat(inRow, length, *split.loop.getBody(),
             SmallVector<Value>(row.getArguments()), forwarded);
  scf::WhileOp outer = repeat(builder, rows, row, op.getInits(),
                              inner.getResults().drop_front());
  nest.evaluator.countedFromZero.insert(inner.getBeforeBody());
  for (Operation *division : split.divisions) {
    scf::WhileOp counted =
        getMeaning(division).opcode == Opcode::Rem ? inner : outer;
    builder.setInsertionPoint(division);
    division->getResult(0).replaceAllUsesWith(
        narrow(builder, division->getLoc(), counted.getBeforeArguments()[0],
               division->getResultTypes()[0]));
    nest.discard(division);
  }
  op.replaceAllUsesWith(outer.getResults().drop_front());
  nest.discard(op);
}

LogicalResult raising::splitFlatLoops(Nest &nest) {
  for (unsigned round = 0; round < maxRounds; ++round) {
    FlatLoopFinder finder(nest);
    SmallVector<Split, 0> splits;
    nest.getBody().walk<WalkOrder::PreOrder>([&](scf::WhileOp op) {
      std::optional<Split> split = finder.find(op);
      if (!split)
        return WalkResult::advance();
      splits.push_back(*split);
      return WalkResult::skip();
    });
    if (splits.empty() || nest.refusal)
      break;
    if (nest.isCautious) {
      // Without a split, constant rows merely become one dimension.
      for (Split &split : splits)
        if (!split.length.asConstant())
          return nest.refuse(split.loop.getOp().getLoc(),
                             "a loop over several rows may be empty");
      break;
    }
    for (Split &split : splits)
      apply(nest, split);
    nest.evaluator.forget();
  }
  return failure(nest.refusal.has_value());
}
