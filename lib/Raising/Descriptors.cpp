// The strides that Fortran keeps in descriptors, which are laid out as in
// ISO_Fortran_binding.h. Arrays are nearly always contiguous in their first
// dimension, and vectors need to know it.

#include "Arrays.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// From the address of the elements to the stride of the first dimension.
static constexpr int64_t firstStrideOffset = 40;

static bool readsDescriptor(Operation *op) {
  LLVM::TBAATagAttr tag =
      isa_and_present<LLVM::LoadOp>(op) ? MemoryOp(op).getTag() : nullptr;
  return tag && tag.getAccessType().getId() == "descriptor member";
}

/// The loads from a descriptor that `symbol` stands for.
static SmallVector<Operation *> getMemberLoads(Nest &nest, Symbol symbol) {
  const SymbolInfo &info = nest.symbols[symbol];
  SmallVector<Operation *> loads;
  if (info.kind == SymbolKind::Parameter)
    loads.push_back(info.getValue().getDefiningOp());
  else if (info.isLoad)
    for (MemoryOp load : MemoryOp::collect(nest))
      if (readsDescriptor(load.get()) &&
          nest.evaluator.getHoisted(load.get()) == symbol)
        loads.push_back(load.get());
  return llvm::filter_to_vector(loads, readsDescriptor);
}

/// Invalid if `symbol` is no member of a descriptor.
static Polynomial getMemberAddress(Nest &nest, Symbol symbol) {
  SmallVector<Operation *> loads = getMemberLoads(nest, symbol);
  return loads.empty() ? Polynomial::invalid()
                       : nest.evaluator.get(loads.front()->getOperand(0)).value;
}

/// Flang makes two versions of a loop over an argument, and chooses by whether
/// the first stride is the size of an element. For such a test, that size.
static std::optional<int64_t> getTestedSize(Operation *op) {
  auto test = dyn_cast_if_present<LLVM::ICmpOp>(op);
  APInt size;
  if (!test || test.getPredicate() != LLVM::ICmpPredicate::eq ||
      !readsDescriptor(test.getLhs().getDefiningOp()) ||
      !matchPattern(test.getRhs(), m_ConstantInt(&size)) || size.isZero())
    return std::nullopt;
  auto member =
      test.getLhs().getDefiningOp()->getOperand(0).getDefiningOp<LLVM::GEPOp>();
  if (!member || !member.getElemType().isInteger(8) ||
      member.getIndices().size() != 1)
    return std::nullopt;
  auto index = member.getIndices()[0];
  std::optional<int64_t> offset = isa<Value>(index)
                                      ? getConstantIntValue(cast<Value>(index))
                                      : cast<IntegerAttr>(index).getInt();
  return offset == firstStrideOffset ? std::optional(size.getSExtValue())
                                     : std::nullopt;
}

std::optional<int64_t> raising::findContiguousStride(Nest &nest,
                                                     Symbol stride) {
  for (Operation *load : getMemberLoads(nest, stride))
    for (Operation *user : load->getUsers())
      if (std::optional<int64_t> size = getTestedSize(user))
        return size;
  return std::nullopt;
}

/// The size of an element, unless the accesses show that it has members.
static std::optional<int64_t> findElementSize(Symbols &symbols,
                                              ArrayRef<Footprint> footprints) {
  int64_t size = 0;
  for (const Footprint &footprint : footprints) {
    Polynomial member = footprint.offset.filter([&](const Monomial &monomial) {
      return llvm::none_of(
          monomial, [&](Symbol symbol) { return symbols.isInvariant(symbol); });
    });
    // The parts of a complex number are accessed one by one.
    if (member != 0 && member != footprint.size)
      return std::nullopt;
    size = std::max(size, member.getConstantTerm() + footprint.size);
  }
  return size;
}

void Arrays::assumeContiguous(Symbol base,
                              MutableArrayRef<Footprint> footprints) {
  Polynomial descriptor = getMemberAddress(nest, base);
  if (!descriptor.isValid())
    return;
  std::optional<int64_t> guess = findElementSize(symbols, footprints);
  for (Footprint &footprint : footprints)
    for (Symbol leaf : symbols.getLeaves(footprint.offset)) {
      if (getMemberAddress(nest, leaf) != descriptor + firstStrideOffset)
        continue;
      int64_t size =
          findContiguousStride(nest, leaf).value_or(guess.value_or(0));
      Block *body = &nest.getBody();
      if (size != 0 &&
          succeeded(domains.discharge(Obligation{leaf - Polynomial(size), 0, 0,
                                                 body, nest.region.getLoc()},
                                      body)))
        footprint.offset = symbols.substitute(footprint.offset, leaf, size);
    }
}

/// Whether `condition` says that first strides are the size of an element.
static bool testsContiguity(Value condition) {
  Operation *op = condition.getDefiningOp();
  if (isa_and_present<LLVM::AndOp>(op))
    return llvm::all_of(op->getOperands(), testsContiguity);
  if (auto both = dyn_cast_if_present<LLVM::SelectOp>(op))
    return matchPattern(both.getFalseValue(), m_Zero()) &&
           llvm::all_of(op->getOperands().take_front(2), testsContiguity);
  return getTestedSize(op).has_value();
}

bool raising::isForStridedArrays(Block *block, const DominanceInfo &dominance) {
  for (DominanceInfoNode *node =
           dominance.getDomTree(block->getParent()).getNode(block);
       node; node = node->getIDom())
    if (Block *before = node->getBlock()->getSinglePredecessor())
      if (auto branch = dyn_cast<LLVM::CondBrOp>(before->getTerminator());
          branch && branch.getFalseDest() == node->getBlock() &&
          testsContiguity(branch.getCondition()))
        return true;
  return false;
}
