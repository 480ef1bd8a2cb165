// What one load or store refers to.

#include "Arrays.h"
#include "Opcode.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

LogicalResult Arrays::findBase(Access &access, Polynomial &offset) {
  Location loc = access.op->getLoc();
  Block *block = access.op->getBlock();
  std::optional<Symbol> base = symbols.getBase(offset);
  if (base)
    offset -= *base;
  while (LLVM::LoadOp load = getRowLoad(nest, base)) {
    auto loop = load->getParentOfType<scf::WhileOp>();
    if (!loop || !loop->isAncestor(access.op.get()))
      break;
    Formula slot = nest.evaluator.get(load.getAddr());
    base = symbols.getBase(slot.value);
    Polynomial entry = slot.value - (base ? Polynomial(*base) : 0);
    access.hops.insert(access.hops.begin(), {MemoryOp(load), entry});
    if (symbols.isUnknown(entry) || !domains.translator.canTranslate(entry) ||
        failed(domains.discharge(slot, block)) || !isModellable(entry, block))
      base.reset();
  }
  if (!base || !symbols.isInvariant(*base))
    return nest.refuse(loc,
                       "the array that an access goes to changes within "
                       "the nest",
                       "index one array, or one table of rows");
  access.base = *base;
  return success();
}

/// Whether `offset` has affine subscripts with bounds.
bool Arrays::isModellable(const Polynomial &offset, Block *block) {
  SmallVector<Polynomial, 0> parts{offset - getForeignTerms(offset)};
  for (const Dimension &dimension : divideByStrides(symbols, parts))
    parts.push_back(dimension.subscripts.front());
  Translator &translator = domains.translator;
  if (!llvm::all_of(parts, [&](const Polynomial &part) {
        return translator.canTranslate(part);
      }))
    return false;
  const Scope &scope = domains.getScope(block);
  for (Symbol leaf : symbols.getLeaves(offset))
    if (symbols[leaf].kind == SymbolKind::Counter &&
        !llvm::is_contained(scope.counters, leaf))
      return false;
  return (scope.isExact && !symbols.isUnknown(offset)) ||
         domains.getImage(parts, block).is_bounded().is_true();
}

bool Arrays::boundRemainder(Symbol data) {
  Operation *op = symbols[data].getValue().getDefiningOp();
  bool isExtended = isa_and_present<LLVM::ZExtOp>(op);
  if (isExtended)
    op = op->getOperand(0).getDefiningOp();
  if (!op || getMeaning(op).opcode != Opcode::Rem ||
      (isExtended && !getMeaning(op).isUnsigned))
    return false;
  Formula divisor = nest.evaluator.get(op->getOperand(1));
  if (!symbols.isInvariant(divisor.value) || !divisor.isSigned ||
      !domains.translator.canTranslate(divisor.value) ||
      failed(domains.discharge(divisor, op->getBlock())))
    return false;
  bool mayBeNegative = !getMeaning(op).isUnsigned &&
                       !nest.evaluator.get(op->getOperand(0)).isUnsigned;
  domains.translator.setBounds(data, mayBeNegative ? 1 - divisor.value : 0,
                               divisor.value - 1);
  return true;
}

bool Arrays::boundProduct(MemoryOp op, Polynomial &offset) {
  // In the loops inside, it may be affine, which is better for a written array.
  if (symbols.isUnknown(offset) ||
      (getLoopDepth(nest.getBody()) > 2 &&
       domains.isWritten(raising::findBase(nest, op.getAddress()))))
    return false;
  Polynomial fixed = symbols.getInvariantPart(offset);
  int64_t step = std::max<int64_t>((offset - fixed).getContent(), 1);
  Polynomial index = (offset - fixed).divideFactors(step);
  Polynomial min = domains.getExtreme(index, op->getBlock(), false);
  Polynomial max = domains.getExtreme(index, op->getBlock(), true);
  // Each becomes one parameter, however many terms it has.
  auto getBound = [&](const Polynomial &bound) -> Polynomial {
    if (bound.asConstant())
      return bound;
    return symbols.getLeaf(SymbolKind::Parameter, setUp.getExactInteger(bound),
                           Interval::ofSignedBits(64));
  };
  if (!min.isValid() || !max.isValid())
    return false;
  Symbol data = symbols.getSubscript(op.getAddress());
  domains.translator.setBounds(data, getBound(min), getBound(max));
  offset = fixed + Polynomial(data) * step;
  return isModellable(offset, op->getBlock());
}

bool Arrays::boundIndices(MemoryOp op, Polynomial &offset) {
  if (isNeverWritten(nest, op))
    return false;
  for (Symbol leaf : symbols.getLeaves(offset))
    if (symbols[leaf].kind == SymbolKind::Data && !boundRemainder(leaf))
      hoister.boundIndex(leaf, domains.getScope(op->getBlock()).depth);
  return isModellable(offset, op->getBlock()) || boundProduct(op, offset);
}

Polynomial Arrays::getForeignTerms(const Polynomial &offset) {
  return offset.filter([&](const Monomial &monomial) {
    Polynomial term(monomial, 1);
    return symbols.isInvariant(term) && !domains.translator.hasParameters(term);
  });
}

const Access &Arrays::add(MemoryOp op) {
  if (auto *known = accesses.find(op.get()); known != accesses.end())
    return known->second;
  Access access(op);
  Block *block = op->getBlock();
  const Scope &scope = domains.getScope(block);
  Formula address = nest.evaluator.get(op.getAddress());
  Polynomial offset = address.value;
  if (succeeded(findBase(access, offset)) &&
      (isModellable(offset, block) || boundIndices(op, offset)) &&
      succeeded(domains.discharge(address, block))) {
    access.offset = offset;
    ArrayRef<Symbol> inner = ArrayRef(scope.counters).drop_front(scope.depth);
    auto isUndetermined = [&](const Polynomial &value) {
      return llvm::any_of(symbols.getLeaves(value), [&](Symbol leaf) {
        return symbols[leaf].isUnknown() || llvm::is_contained(inner, leaf);
      });
    };
    access.needsAddress = isUndetermined(offset) ||
                          llvm::any_of(access.hops, [&](const Hop &hop) {
                            return isUndetermined(hop.offset);
                          });
  }
  return accesses.try_emplace(op.get(), access).first->second;
}

void Arrays::addUnchanged(MemoryOp load) {
  add(load);
  accesses.find(load.get())->second.mustBeUnchanged = true;
}

/// Where a stride in bytes is also used in elements, as 8 * floor(n / 8), both
/// must be one dimension.
void Arrays::unifyStrides(MutableArrayRef<Footprint> footprints) {
  std::set<Symbol> factors;
  for (const Footprint &footprint : footprints)
    for (Symbol symbol : footprint.offset.getSymbols())
      factors.insert(symbol);
  for (Symbol factor : factors) {
    const SymbolInfo &info = symbols[factor];
    std::optional<Symbol> bytes = info.kind == SymbolKind::Floor
                                      ? info.operands.front().asSymbol()
                                      : std::nullopt;
    if (!bytes)
      continue;
    Polynomial whole = info.operands.back() * factor;
    if (domains.isKnownZero(*bytes - whole))
      for (Footprint &footprint : footprints)
        footprint.offset = footprint.offset.replace(*bytes, whole);
  }
}
