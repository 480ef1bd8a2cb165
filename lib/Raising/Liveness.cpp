#include "Liveness.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// Longer chains are passed on in a scalar.
static constexpr unsigned maxRecomputedChain = 64;

static Operation *getOwner(Value value) {
  Operation *op = value.getDefiningOp();
  return op ? op : value.getParentBlock()->getParentOp();
}

Liveness::Liveness(Nest &nest, Domains &domains, Hoister &hoister,
                   Arrays &arrays)
    : nest(nest), domains(domains), hoister(hoister), arrays(arrays) {
  nest.getBody().walk([&](Operation *op) {
    bool isRoot = isa<LLVM::StoreOp, LLVM::CallOp>(op) ||
                  (isa<scf::WhileOp>(op) && !domains.isModelled(op));
    if (isRoot && !nest.refusal && !domains.neverRuns(op->getBlock()))
      visit(op);
  });
  liveValues.insert_range(nest.getBody().getTerminator()->getOperands());
  for (size_t i = 0; i < liveValues.size() && !nest.refusal; ++i)
    visit(liveValues[i]);
}

const Polynomial *Liveness::getClosedForm(Value value) const {
  auto found = closedForms.find(value);
  return found != closedForms.end() && found->second ? &*found->second
                                                     : nullptr;
}

bool Liveness::findClosedForm(Value value) {
  if (auto known = closedForms.find(value); known != closedForms.end())
    return known->second.has_value();
  closedForms[value] = std::nullopt;
  Operation *owner = getOwner(value);
  if (!getWidth(value.getType()) ||
      !(isa<LLVM::LoadOp>(owner) || domains.isModelled(owner)))
    return false;
  Formula formula = nest.evaluator.get(value);
  Symbols &symbols = nest.symbols;
  auto isPlain = [&](Symbol symbol) {
    return symbols[symbol].kind == SymbolKind::Counter ||
           symbols.isInvariant(symbol);
  };
  if (!formula.value.isValid() ||
      !llvm::all_of(formula.value.getSymbols(), isPlain) ||
      (isa<LLVM::LLVMPointerType>(value.getType()) &&
       !symbols.getBase(symbols.getInvariantPart(formula.value))) ||
      !hoister.hasHoistedAll(formula) ||
      failed(domains.discharge(formula, value.getParentBlock())))
    return false;
  closedForms[value] = formula.value;
  return true;
}

bool Liveness::findRecomputed(Value value) {
  auto find = [&](this auto &find, Value part, unsigned depth) -> bool {
    if (!nest.contains(part))
      return true;
    if (auto known = recomputed.find(part); known != recomputed.end())
      return known->second;
    Operation *op = part.getDefiningOp();
    bool result =
        findClosedForm(part) ||
        (op && op->getNumRegions() == 0 && op->getNumResults() == 1 &&
         isMemoryEffectFree(op) && depth < maxRecomputedChain &&
         domains.getScope(op->getBlock()).isExact &&
         llvm::all_of(
             op->getOperands(),
             [&](Value operand) { return find(operand, depth + 1); }));
    return recomputed[part] = result;
  };
  return find(value, 0);
}

std::optional<Liveness::Accumulation> Liveness::findAccumulation(Value value) {
  auto result = dyn_cast<OpResult>(value);
  if (!result || !nest.contains(value) ||
      !domains.isModelled(result.getOwner()))
    return std::nullopt;
  Operation *op = result.getOwner();
  unsigned index = result.getResultNumber();
  if (auto whileOp = dyn_cast<scf::WhileOp>(op)) {
    Loop loop = whileOp;
    for (BlockArgument argument : loop.getBody()->getArguments())
      if (loop.getNext(argument) == loop.getForwarded()[index] &&
          !findClosedForm(argument))
        return Accumulation{argument, loop.getInitial(argument), op};
    return std::nullopt;
  }
  auto getYielded = [&](bool side) {
    return op->getRegion(side).front().getTerminator()->getOperand(index);
  };
  for (bool side : {false, true}) {
    if (getYielded(side).getParentRegion() != &op->getRegion(side))
      continue;
    std::optional<Accumulation> inner = findAccumulation(getYielded(side));
    if (inner && inner->initial == getYielded(!side))
      return Accumulation{inner->argument, inner->initial, op};
  }
  return std::nullopt;
}

void Liveness::visit(Value value) {
  if (findRecomputed(value))
    return;
  Operation *owner = getOwner(value);
  visit(owner);
  if (!domains.isModelled(owner))
    return;
  merges.insert(value);
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    Loop loop(argument.getOwner());
    liveValues.insert(loop.getInitial(argument));
    liveValues.insert(loop.getNext(argument));
    return;
  }
  unsigned index = cast<OpResult>(value).getResultNumber();
  if (std::optional<Accumulation> accumulation = findAccumulation(value))
    liveValues.insert(accumulation->argument);
  else if (auto loop = dyn_cast<scf::WhileOp>(owner))
    liveValues.insert(Loop(loop).getForwarded()[index]);
  else
    for (Region &arm : owner->getRegions())
      liveValues.insert(arm.front().getTerminator()->getOperand(index));
}

void Liveness::visit(Operation *op) {
  if (op == nest.region || !liveOps.insert(op).second)
    return;
  visit(op->getParentOp());
  if (MemoryOp::matches(op)) {
    MemoryOp access(op);
    if (arrays.add(access).needsAddress)
      liveValues.insert(access.getAddress());
    if (access.isWrite())
      liveValues.insert(op->getOperand(0));
  } else if (!domains.isModelled(op)) {
    liveValues.insert_range(op->getOperands());
    // The second region of a loop only passes values on.
    for (Region &region : op->getRegions().drop_back(isa<scf::WhileOp>(op)))
      if (!region.empty())
        visit(region.front().getTerminator());
  }
}
