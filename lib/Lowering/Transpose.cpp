#include "Transpose.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::scop;

/// How much `expr` grows with the counter at `depth`, if that is a constant.
/// `coordinates` are the expressions of a call.
static std::optional<int64_t> getSlope(const Expr &expr, unsigned depth,
                                       ArrayRef<Expr> coordinates) {
  if (expr.kind == Expr::Kind::Coordinate)
    return getSlope(coordinates[expr.value], depth, {});
  if (expr.kind != Expr::Kind::Op)
    return expr.kind == Expr::Kind::Counter && expr.value == depth;
  SmallVector<int64_t> slopes;
  for (const Expr &arg : expr.args) {
    std::optional<int64_t> slope = getSlope(arg, depth, coordinates);
    if (!slope)
      return std::nullopt;
    slopes.push_back(*slope);
  }
  if (llvm::count(slopes, 0) == int64_t(slopes.size()))
    return 0;
  switch (expr.op) {
  case isl_ast_expr_op_add:
    return slopes[0] + slopes[1];
  case isl_ast_expr_op_sub:
    return slopes[0] - slopes[1];
  case isl_ast_expr_op_minus:
    return -slopes[0];
  default:
    return std::nullopt;
  }
}

/// The depth of the loop that goes across the lanes.
static unsigned getLaneDepth(const Copy &copy) {
  return llvm::find_if(
             copy.bindings.counters,
             [](const Index &counter) { return counter.laneStep != 0; }) -
         copy.bindings.counters.begin();
}

bool scop::walksAlongRows(Lowering &lowering, const Node &loop,
                          const Node &call, AccessOp read, const Copy &copy) {
  if (read.isWrite() || !read.isCertain() || isa<ScalarOp>(read.getStorage()))
    return false;
  const Subscripts &subscripts = lowering.program.subscripts.at(read);
  const Layout &layout = lowering.layouts.at(read.getStorage());
  Type type = read.getValue().getType();
  int64_t size = getByteSize(read, type);
  bool isWritten =
      llvm::any_of(read.getHandle().getUsers(), [&](Operation *user) {
        return isa<WriteOp>(user) &&
               loop.statements.contains(user->getParentOfType<StmtOp>());
      });
  if (subscripts.condition || isWritten || !type.isIntOrFloat())
    return false;

  Index along, across;
  for (auto [dim, subscript] : llvm::enumerate(subscripts.values)) {
    std::optional<int64_t> step = getSlope(subscript, loop.depth, call.exprs);
    std::optional<int64_t> lane =
        getSlope(subscript, getLaneDepth(copy), call.exprs);
    if (!step || !lane || (dim == 0 && layout.hasRows && *step != 0))
      return false;
    along = along + layout.strides[dim] * *step;
    across = across + layout.strides[dim] *
                          (dim == 0 && layout.hasRows ? *lane << 20 : *lane);
  }
  return along == Index(size) &&
         (!across.isConstant() ||
          std::abs(across.constant) > maxShuffledStride * size);
}

bool scop::readsAlongRows(Lowering &lowering, const Node &loop,
                          const Copy &copy) {
  if (lowering.emitter.lanes < transposedColumns || loop.step != 1)
    return false;
  return llvm::any_of(loop.getCalls(), [&](const Node &call) {
    return llvm::any_of(
        StmtOp(call.statement).getAccesses(), [&](AccessOp access) {
          return walksAlongRows(lowering, loop, call, access, copy);
        });
  });
}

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
