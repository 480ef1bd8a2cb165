#include "Transpose.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::scop;

static Value concatenate(Emitter &emitter, ArrayRef<Value> parts) {
  if (parts.size() == 1)
    return parts.front();
  Value low = concatenate(emitter, parts.take_front(parts.size() / 2));
  Value high = concatenate(emitter, parts.drop_front(parts.size() / 2));
  int64_t length = cast<VectorType>(low.getType()).getNumElements();
  return vector::ShuffleOp::create(emitter, low, high,
                                   llvm::to_vector(llvm::seq(2 * length)));
}

/// Vector `r` starts with the rows `r`, `r + width`, ... side by side, so that
/// each square is turned within its own segment: the cheapest shuffles there
/// are.
static SmallVector<Value> loadBlock(Emitter &emitter, const Layout &layout,
                                    const Address &address, Type type,
                                    unsigned width) {
  SmallVector<Value> vectors;
  for (unsigned first = 0; first < width; ++first) {
    SmallVector<Value> rows;
    for (unsigned lane = first; lane < emitter.lanes; lane += width) {
      Value row = offsetPointer(emitter, emitter.getLane(address.pointer, lane),
                                address.laneBytes * lane);
      rows.push_back(
          load(emitter, layout, {row, 0}, VectorType::get(width, type), {}));
    }
    vectors.push_back(concatenate(emitter, rows));
  }

  // Interleaving the first half of the vectors with the second, log2(width)
  // times over, is a transposition.
  auto interleave = [&](Value a, Value b, unsigned start) -> Value {
    SmallVector<int64_t> order;
    for (unsigned lane = 0; lane < emitter.lanes; ++lane)
      order.push_back(lane - lane % width + start + lane % width / 2 +
                      lane % 2 * emitter.lanes);
    return vector::ShuffleOp::create(emitter, a, b, order);
  };
  for (unsigned round = 1; round < width; round *= 2) {
    SmallVector<Value> next;
    for (unsigned i = 0; i < width / 2; ++i)
      for (unsigned start : {0u, width / 2})
        next.push_back(interleave(vectors[i], vectors[i + width / 2], start));
    vectors = next;
  }
  return vectors;
}

Value scop::loadColumn(Emitter &emitter, const Layout &layout,
                       const Address &address, Type type, unsigned width,
                       unsigned column, Emitter::Key key) {
  auto getKey = [&](unsigned index) {
    Emitter::Key own = key;
    own.push_back(index);
    return own;
  };
  return emitter.reuse(getKey(column), [&] {
    SmallVector<Value> columns =
        loadBlock(emitter, layout, address, type, width);
    for (auto [index, value] : llvm::enumerate(columns))
      emitter.reuse(getKey(index), [&] { return value; });
    return columns[column];
  });
}
