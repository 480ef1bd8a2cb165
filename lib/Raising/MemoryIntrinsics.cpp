// `memset`, `memcpy` and `memmove` as loops over typed elements.

#include "Memory.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

namespace {
/// An intrinsic and the loop that is to replace it.
struct Expansion {
  Operation *op;
  Type element;
  uint64_t alignment;
  bool runsBackwards = false;

  bool isSet() const { return isa<LLVM::MemsetOp>(op); }
  ValueRange getPointers() const {
    return op->getOperands().take_front(isSet() ? 1 : 2);
  }
};
} // namespace

static uint64_t getAlignment(Operation *op, unsigned pointers) {
  auto attrs = op->getAttrOfType<ArrayAttr>("arg_attrs");
  uint64_t least = UINT64_MAX;
  for (unsigned i = 0; i < pointers; ++i) {
    auto align = attrs && i < attrs.size()
                     ? cast<DictionaryAttr>(attrs[i]).getAs<IntegerAttr>(
                           LLVM::LLVMDialect::getAlignAttrName())
                     : nullptr;
    least = std::min<uint64_t>(least, align ? align.getInt() : 1);
  }
  return least;
}

/// The type of other accesses to the same memory, or else an integer.
static Type chooseElement(Nest &nest, const Expansion &expansion) {
  Operation *op = expansion.op;
  int64_t granule = nest.evaluator.get(op->getOperand(2)).value.getContent();
  if (granule == 0 ||
      (expansion.isSet() && !matchPattern(op->getOperand(1), m_Constant())))
    granule = 1;
  for (Value pointer : expansion.getPointers())
    for (MemoryOp other : MemoryOp::collect(nest)) {
      Type type = other.getType();
      int64_t size = getByteSize(op, type);
      std::optional<Symbol> base = findBase(nest, pointer);
      if ((type.isF32() || type.isF64() || type.isSignlessInteger()) &&
          type.getIntOrFloatBitWidth() == 8 * size &&
          llvm::isPowerOf2_64(size) && granule % size == 0 && base &&
          base == findBase(nest, other.getAddress()))
        return type;
    }
  uint64_t size =
      llvm::MinAlign(llvm::MinAlign(granule, 8), expansion.alignment);
  return IntegerType::get(op->getContext(), 8 * size);
}

/// Between different bases, the test that arrays are disjoint covers overlap.
static LogicalResult chooseDirection(Nest &nest, Expansion &move) {
  Polynomial to = nest.evaluator.get(move.op->getOperand(0)).value;
  Polynomial from = nest.evaluator.get(move.op->getOperand(1)).value;
  if (std::optional<int64_t> distance = (to - from).asConstant()) {
    move.runsBackwards = *distance > 0;
    return success();
  }
  std::optional<Symbol> a = nest.symbols.getBase(to);
  std::optional<Symbol> b = nest.symbols.getBase(from);
  if (a && b && a != b &&
      (nest.symbols.isInvariant(Polynomial(*a) + *b) || nest.isTemporary(a) ||
       nest.isTemporary(b)))
    return success();
  return nest.refuse(move.op->getLoc(),
                     "a 'memmove' may overlap in either direction",
                     "use 'memcpy' if the ranges are apart");
}

static Value getFill(OpBuilder &builder, Location loc, Value byte, Type type) {
  APInt bits;
  if (!matchPattern(byte, m_ConstantInt(&bits)))
    return byte;
  bits = APInt::getSplat(type.getIntOrFloatBitWidth(), bits);
  if (auto real = dyn_cast<FloatType>(type))
    return arith::ConstantFloatOp::create(
        builder, loc, real, APFloat(real.getFloatSemantics(), bits));
  return arith::ConstantOp::create(builder, loc, IntegerAttr::get(type, bits));
}

static void expand(const Expansion &expansion) {
  Operation *op = expansion.op;
  Type element = expansion.element;
  int64_t size = getByteSize(op, element);
  unsigned alignment = llvm::MinAlign(expansion.alignment, size);
  OpBuilder builder(op);
  Location loc = op->getLoc();
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, loc, value, 64);
  };
  Value count = op->getOperand(2);
  if (!count.getType().isInteger(64))
    count = arith::ExtUIOp::create(builder, loc, builder.getI64Type(), count);
  if (size > 1)
    count = arith::ShRUIOp::create(builder, loc, count,
                                   number(llvm::Log2_64(size)));
  Value zero = number(0), one = number(1);
  auto loop = scf::ForOp::create(builder, loc, zero, count, one);

  builder.setInsertionPointToStart(loop.getBody());
  Value position = loop.getInductionVar();
  if (expansion.runsBackwards)
    position = arith::SubIOp::create(
        builder, loc, arith::SubIOp::create(builder, loc, count, one),
        position);
  auto getAddress = [&](Value pointer) -> Value {
    return LLVM::GEPOp::create(builder, loc, pointer.getType(), element,
                               pointer, position);
  };
  ArrayAttr tags = cast<LLVM::AliasAnalysisOpInterface>(op).getTBAATagsOrNull();
  Value value = op->getOperand(1);
  if (expansion.isSet()) {
    value = getFill(builder, loc, value, element);
  } else {
    auto load = LLVM::LoadOp::create(builder, loc, element, getAddress(value),
                                     alignment);
    load.setTBAATags(tags);
    value = load;
  }
  LLVM::StoreOp::create(builder, loc, value, getAddress(op->getOperand(0)),
                        alignment)
      .setTBAATags(tags);
  op->erase();
  Loop::rotate(loop);
}

LogicalResult raising::expandMemoryIntrinsics(Nest &nest) {
  SmallVector<Expansion> expansions;
  nest.getBody().walk([&](Operation *op) {
    if (isa<LLVM::MemsetOp, LLVM::MemcpyOp, LLVM::MemmoveOp>(op))
      expansions.push_back({op, nullptr, 1});
  });
  for (Expansion &expansion : expansions) {
    expansion.alignment =
        getAlignment(expansion.op, expansion.getPointers().size());
    expansion.element = chooseElement(nest, expansion);
    if (isa<LLVM::MemmoveOp>(expansion.op) &&
        failed(chooseDirection(nest, expansion)))
      return failure();
  }
  llvm::for_each(expansions, expand);
  return success();
}
