#include "Hoister.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

static constexpr llvm::StringLiteral useALocal =
    "copy sizes and data pointers to local variables before the nest";

Hoister::Hoister(Nest &nest, SetUp &setUp, Domains &domains)
    : nest(nest), setUp(setUp), domains(domains) {
  nest.getBody().walk([&](Operation *op) {
    positions.try_emplace(op, positions.size());
    if (isa<LLVM::LoadOp>(op))
      if (std::optional<Symbol> symbol = nest.evaluator.getHoisted(op))
        occurrences[*symbol].emplace_back(op);
  });
  setUp.hoist = [this](Symbol symbol) { return hoist(symbol); };
}

bool Hoister::hasHoistedAll(const Formula &formula) const {
  auto isDone = [&](const Polynomial &value) {
    return llvm::all_of(nest.symbols.getLeaves(value), [&](Symbol leaf) {
      return nest.symbols[leaf].kind != SymbolKind::Hoisted ||
             values.count(leaf);
    });
  };
  return isDone(formula.value) &&
         llvm::all_of(formula.obligations, [&](const Obligation &obligation) {
           return isDone(obligation.value);
         });
}

Block *Hoister::getArm(Operation *op) {
  while (op->getBlock() != &nest.getBody() &&
         !isa<scf::IfOp>(op->getParentOp()))
    op = op->getParentOp();
  return op->getBlock() == &nest.getBody() ? nullptr : op->getBlock();
}

Operation *Hoister::choose(Symbol symbol) {
  if (!nest.symbols[symbol].isLoad)
    return nest.symbols[symbol].getValue().getDefiningOp();
  for (MemoryOp load : occurrences[symbol])
    if (!getArm(load.get()))
      return load.get();
  for (MemoryOp load : occurrences[symbol])
    if (Block *arm = getArm(load.get());
        domains.isReady(arm) && domains.getScope(arm).isExact)
      return load.get();
  for (MemoryOp load : occurrences[symbol])
    if (isOfKnownObject(symbol, load))
      return load.get();
  return nullptr;
}

void Hoister::addDependences(const Polynomial &value,
                             Dependences &dependences) {
  for (Symbol leaf : nest.symbols.getLeaves(value))
    if (nest.symbols[leaf].kind == SymbolKind::Hoisted && hoist(leaf))
      dependences.insert(sources[leaf].begin(), sources[leaf].end());
}

LogicalResult Hoister::ensure(const Obligation &obligation, Operation *op,
                              Dependences &dependences) {
  // That a later load repeats a value has no bearing on the first iteration.
  for (Symbol leaf : nest.symbols.getLeaves(obligation.value))
    if (nest.symbols[leaf].isLoad && obligation.min == obligation.max &&
        !occurrences[leaf].empty() &&
        positions[occurrences[leaf].front().get()] >= positions[op])
      return success();
  addDependences(obligation.value, dependences);
  return domains.discharge(obligation, op->getBlock());
}

LogicalResult Hoister::ensureGuards(Operation *op, Dependences &dependences) {
  for (unsigned guard : nest.guardsAround.lookup(op))
    if (failed(ensure(nest.guards[guard], op, dependences)))
      return failure();
  setUp.emitAssumptions();
  return success();
}

LogicalResult Hoister::ensureAssertions(Operation *until,
                                        Dependences &dependences) {
  for (const auto &[assertion, obligation] : nest.assertions) {
    if (until && positions[assertion] > positions[until])
      break;
    if (!domains.isReady(obligation.block))
      return failure();
    addDependences(obligation.value, dependences);
    if (failed(domains.discharge(obligation, obligation.block)))
      return failure();
    setUp.emitRangeChecks();
  }
  return success();
}

void Hoister::addAllSources(Dependences &dependences) {
  for (const auto &entry : sources)
    dependences.insert(entry.second.begin(), entry.second.end());
}

LogicalResult Hoister::ensureRuns(Operation *op, Dependences &dependences,
                                  bool inAnyIteration) {
  if (failed(ensureGuards(op, dependences)))
    return failure();
  Block *arm = getArm(op);
  if (arm) {
    if (!domains.isReady(arm) || !domains.getScope(arm).isExact ||
        domains.neverRuns(arm))
      return failure();
    setUp.assume(domains.getScope(arm).domain.params());
    inAnyIteration |= !domains.runsFirst(arm);
  }
  Operation *until = inAnyIteration ? nullptr : op;
  if (failed(ensureAssertions(until, dependences)) || failed(takeCensus(until)))
    return failure();
  if (arm || inAnyIteration || !censused.empty()) {
    setUp.emitRangeChecks();
    addAllSources(dependences);
  }
  setUp.emitAssumptions();
  return ensureUnchanged(op, dependences, inAnyIteration);
}

/// Whether LLVM has taken the tag off a load of a pointer from an object, in
/// moving it, and `store` is of a number that cannot stand for a pointer.
static bool differInKind(MemoryOp store, MemoryOp load) {
  Value object = load.getAddress();
  while (auto member = object.getDefiningOp<LLVM::GEPOp>())
    object = member.getBase();
  Type stored = store.getType();
  return !load.getTag() && isa<LLVM::LLVMPointerType>(load.getType()) &&
         getDereferenceableBytes(object) > 0 && store.getTag() &&
         (stored.isFloat() || stored.isInteger(16) || stored.isInteger(32));
}

/// The tests for aliasing come last. Until then, a store might have changed
/// what the set-up has loaded by the time that the source gets to `op`.
LogicalResult Hoister::ensureUnchanged(Operation *op,
                                       const Dependences &dependences,
                                       bool inAnyIteration) {
  for (MemoryOp store : MemoryOp::collect(nest)) {
    if (!store.isWrite() ||
        (!inAnyIteration && positions[store.get()] > positions[op]))
      continue;
    for (Symbol source : dependences)
      for (MemoryOp load : occurrences[source])
        if (mayAlias(nest, store, load, /*trustTags=*/true) &&
            !differInKind(store, load))
          return nest.refuse(store->getLoc(),
                             "the store may change a size or a pointer that "
                             "the nest goes on to use",
                             useALocal);
  }
  return success();
}

bool Hoister::isOfKnownObject(Symbol symbol, MemoryOp load) {
  Symbols &symbols = nest.symbols;
  const Polynomial &address = symbols[symbol].operands.front();
  std::optional<Symbol> base = address.withoutConstant().asSymbol();
  if (!base || symbols[*base].kind != SymbolKind::Parameter)
    return false;
  int64_t offset = address.getConstantTerm();
  if (offset >= 0 &&
      offset <= getDereferenceableBytes(symbols[*base].getValue()) -
                    getByteSize(load.get(), load.getType()))
    return true;

  // Another load has been from the same place, or from the same structure.
  auto vouches = [&](MemoryOp other) {
    Polynomial known = nest.evaluator.get(other.getAddress()).value;
    LLVM::TBAATagAttr a = load.getTag(), b = other.getTag();
    if (a && b && a.getBaseType() == b.getBaseType())
      return known - b.getOffset() == address - a.getOffset();
    return known == address && other.getType() == load.getType();
  };
  if (std::optional<Symbol> first = nest.evaluator.getFirstLoad(symbol))
    if (auto earlier = symbols[*first].getValue().getDefiningOp<LLVM::LoadOp>())
      if (vouches(MemoryOp(earlier)))
        return true;
  return llvm::any_of(loads, [&](const Load &other) {
    return vouches(other.originals.front());
  });
}

Value Hoister::copy(Symbol symbol, Operation *op) {
  Dependences dependences;
  SmallVector<Value> operands;
  for (Value operand : op->getOperands()) {
    if (!nest.contains(operand)) {
      operands.push_back(operand);
      continue;
    }
    Formula formula = nest.evaluator.get(operand);
    for (const Obligation &obligation : formula.obligations)
      if (failed(ensure(obligation, op, dependences)))
        return nullptr;
    addDependences(formula.value, dependences);
    operands.push_back(setUp.getValue(formula.value, operand.getType()));
  }
  if (isa<LLVM::LoadOp>(op) && isOfKnownObject(symbol, MemoryOp(op))) {
    if (failed(ensureGuards(op, dependences)))
      return nullptr;
  } else if (mayFault(op) && failed(ensureRuns(op, dependences, false))) {
    return nullptr;
  }

  Operation *twin = setUp.getBuilder().clone(*op);
  twin->setOperands(operands);
  if (isa<LLVM::LoadOp>(op)) {
    // What held where the source loads it need not hold here.
    cast<LLVM::LoadOp>(twin).removeDereferenceableAttr();
    dependences.insert(symbol);
    loads.push_back({operands.front(), occurrences[symbol]});
  }
  sources[symbol] = dependences;
  return twin->getResult(0);
}

Value Hoister::hoist(Symbol symbol) {
  auto [entry, isNew] = values.try_emplace(symbol);
  Operation *op = isNew && !nest.refusal ? choose(symbol) : nullptr;
  if (op)
    entry->second = nest.symbols[symbol].isRowLength ? copyRowLength(symbol)
                                                     : copy(symbol, op);
  if (entry->second)
    return entry->second;
  if (!op && !occurrences[symbol].empty())
    op = occurrences[symbol].front().get();
  (void)nest.refuse(op ? op->getLoc() : nest.region.getLoc(),
                    "a size or a pointer is only computed under a condition",
                    useALocal, /*invitesCaution=*/true);
  return nullptr;
}
