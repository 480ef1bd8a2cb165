#include "Transpose.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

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

int64_t scop::getStepAlongRows(Lowering &lowering, const Node &loop,
                               const Node &call, AccessOp access,
                               const Copy &copy) {
  if (!access.isCertain() || isa<ScalarOp>(access.getStorage()))
    return 0;
  const Subscripts &subscripts = lowering.program.subscripts.at(access);
  const Layout &layout = lowering.layouts.at(access.getStorage());
  Type type = access.getValue().getType();
  int64_t size = getByteSize(access, type);
  bool isWritten =
      llvm::any_of(access.getHandle().getUsers(), [&](Operation *user) {
        return isa<WriteOp>(user) &&
               loop.statements.contains(user->getParentOfType<StmtOp>());
      });
  if (subscripts.condition || (isWritten && !subscripts.mayBeBatched) ||
      !type.isIntOrFloat())
    return 0;

  Index along, across;
  for (auto [dim, subscript] : llvm::enumerate(subscripts.values)) {
    std::optional<int64_t> step = getSlope(subscript, loop.depth, call.exprs);
    std::optional<int64_t> lane =
        getSlope(subscript, getLaneDepth(copy), call.exprs);
    if (!step || !lane || (dim < layout.tables && *step != 0))
      return 0;
    along = along + layout.strides[dim] * *step;
    across = across +
             layout.strides[dim] * (dim < layout.tables ? *lane << 20 : *lane);
  }
  bool isApart = !across.isConstant() ||
                 std::abs(across.constant) > maxShuffledStride * size;
  return isApart && along.isConstant() && std::abs(along.constant) == size
             ? along.constant
             : 0;
}

bool scop::walksAlongRows(Lowering &lowering, const Node &loop,
                          const Copy &copy) {
  if (lowering.emitter.lanes < transposedColumns || loop.step != 1)
    return false;
  return llvm::any_of(loop.getCalls(), [&](const Node &call) {
    return llvm::any_of(
        StmtOp(call.statement).getAccesses(), [&](AccessOp access) {
          return getStepAlongRows(lowering, loop, call, access, copy) != 0;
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

/// Turns each square of `vectors` that lies in one segment of them all: the
/// cheapest shuffles there are. Vector `r` then has the rows `r`, `r + width`,
/// ... side by side in place of column `r`, or the other way round.
static SmallVector<Value> turnSquares(Emitter &emitter,
                                      SmallVector<Value> vectors) {
  // Interleaving the first half of the vectors with the second, log2(width)
  // times over, is a transposition.
  unsigned width = vectors.size();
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

/// Where the block of `address` starts in the row of `lane`.
static Address getRow(Emitter &emitter, const Address &address, unsigned lane,
                      int64_t bytes) {
  return {offsetPointer(emitter, emitter.getLane(address.pointer, lane),
                        address.laneBytes * lane + bytes),
          0};
}

static SmallVector<Value> loadBlock(Emitter &emitter, const Layout &layout,
                                    const Address &address, Type type,
                                    int64_t step) {
  constexpr unsigned width = transposedColumns;
  SmallVector<Value> vectors;
  for (unsigned first = 0; first < width; ++first) {
    SmallVector<Value> rows;
    for (unsigned lane = first; lane < emitter.lanes; lane += width)
      rows.push_back(load(emitter, layout,
                          getRow(emitter, address, lane,
                                 std::min<int64_t>(step, 0) * (width - 1)),
                          VectorType::get(width, type), {}));
    vectors.push_back(concatenate(emitter, rows));
  }
  vectors = turnSquares(emitter, vectors);
  if (step < 0)
    std::reverse(vectors.begin(), vectors.end());
  return vectors;
}

void scop::storeBlock(Emitter &emitter, const Layout &layout,
                      const Address &last, int64_t step,
                      SmallVector<Value> columns) {
  constexpr int64_t width = transposedColumns;
  if (step < 0)
    std::reverse(columns.begin(), columns.end());
  SmallVector<Value> vectors = turnSquares(emitter, columns);
  for (int64_t lane = 0; lane < emitter.lanes; ++lane) {
    Address row =
        getRow(emitter, last, lane, -std::max<int64_t>(step, 0) * (width - 1));
    Value vector = vectors[lane % width];
    int64_t start = lane - lane % width;
    Value segment = vector::ShuffleOp::create(
        emitter, vector, vector,
        llvm::to_vector(llvm::seq(start, start + width)));
    llvm::SaveAndRestore oneLane(emitter.lanes, 1u);
    store(emitter, layout, row, segment, {});
  }
}

Value scop::loadColumn(Emitter &emitter, const Layout &layout,
                       const Address &address, Type type, int64_t step,
                       unsigned column, Emitter::Key key) {
  auto getKey = [&](unsigned index) {
    Emitter::Key own = key;
    own.push_back(index);
    return own;
  };
  return emitter.reuse(getKey(column), [&] {
    SmallVector<Value> columns =
        loadBlock(emitter, layout, address, type, step);
    for (auto [index, value] : llvm::enumerate(columns))
      emitter.reuse(getKey(index), [&] { return value; });
    return columns[column];
  });
}
