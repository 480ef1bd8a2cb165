// Calling conventions pack a complex number into a vector or an integer, and
// inlining leaves it so. Only its parts can be vectorized across iterations.

#include "Memory.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

/// The type of the parts, or null if it is no pair.
static Type getPartType(Type type) {
  auto pair = dyn_cast<VectorType>(type);
  if (!pair || pair.isScalable() || pair.getNumElements() != 2)
    return nullptr;
  Type part = pair.getElementType();
  return part.isF32() || part.isF64() ? part : nullptr;
}

static std::optional<unsigned> getIndex(Value position) {
  APInt index;
  if (!matchPattern(position, m_ConstantInt(&index)) || index.ugt(1))
    return std::nullopt;
  return index.getZExtValue();
}

namespace {
/// Where one part of the pair that an access goes to lies.
struct Place {
  Place(OpBuilder &builder, MemoryOp access, Type type, unsigned index) {
    int32_t offset = index * getByteSize(access.get(), type);
    address = LLVM::GEPOp::create(
        builder, access->getLoc(), access.getAddress().getType(),
        builder.getI8Type(), access.getAddress(), LLVM::GEPArg(offset));
    uint64_t whole = access.getAlignment();
    alignment = whole ? llvm::MinAlign(whole, offset) : 0;
    tags =
        cast<LLVM::AliasAnalysisOpInterface>(access.get()).getTBAATagsOrNull();
  }

  Value address;
  unsigned alignment;
  ArrayAttr tags;
};
} // namespace

/// One part of `pair`, had without the pair; or null.
static Value getPart(Nest &nest, Value pair, unsigned index) {
  Type type = getPartType(pair.getType());
  while (auto insert = pair.getDefiningOp<LLVM::InsertElementOp>()) {
    std::optional<unsigned> position = getIndex(insert.getPosition());
    if (!position)
      return nullptr;
    if (*position == index)
      return insert.getValue();
    pair = insert.getVector();
  }
  // A bit cast means a store and a load, whatever the order of bytes is.
  if (auto cast = pair.getDefiningOp<LLVM::BitcastOp>())
    pair = cast.getArg();
  auto load = pair.getDefiningOp<LLVM::LoadOp>();
  if (!load || !nest.contains(load))
    return nullptr;
  OpBuilder builder(load);
  Place place(builder, MemoryOp(load), type, index);
  auto part = LLVM::LoadOp::create(builder, load.getLoc(), type, place.address,
                                   place.alignment);
  part.setTBAATags(place.tags);
  return part;
}

static void split(Nest &nest, LLVM::ExtractElementOp extract) {
  std::optional<unsigned> index = getIndex(extract.getPosition());
  if (index && getPartType(extract.getVector().getType()))
    if (Value part = getPart(nest, extract.getVector(), *index))
      extract.getResult().replaceAllUsesWith(part);
}

static void split(Nest &nest, LLVM::StoreOp store) {
  Value pair = store.getValue();
  if (auto cast = pair.getDefiningOp<LLVM::BitcastOp>())
    pair = cast.getArg();
  Type type = getPartType(pair.getType());
  if (!type)
    return;
  Value parts[] = {getPart(nest, pair, 0), getPart(nest, pair, 1)};
  if (llvm::is_contained(parts, Value()))
    return;
  OpBuilder builder(store);
  for (auto [index, part] : llvm::enumerate(parts)) {
    Place place(builder, MemoryOp(store), type, index);
    LLVM::StoreOp::create(builder, store.getLoc(), part, place.address,
                          place.alignment)
        .setTBAATags(place.tags);
  }
  store.erase();
}

void raising::splitPairs(Nest &nest) {
  nest.getBody().walk([&](Operation *op) {
    if (auto extract = dyn_cast<LLVM::ExtractElementOp>(op))
      split(nest, extract);
    else if (auto store = dyn_cast<LLVM::StoreOp>(op))
      split(nest, store);
  });
  nest.getBody().walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isa<LLVM::ExtractElementOp, LLVM::InsertElementOp, LLVM::BitcastOp,
            LLVM::LoadOp>(op) &&
        op->use_empty())
      op->erase();
  });
}
