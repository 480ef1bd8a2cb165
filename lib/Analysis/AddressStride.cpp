#include "ScopDialect/Analysis/AddressStride.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::scop;

namespace {
/// How much values grow with one counter; nothing where that is no constant.
/// The arithmetic wraps.
struct Slopes {
  using Slope = std::optional<uint64_t>;

  Slope get(Value value) {
    if (!known.contains(value)) {
      Slope slope = compute(value);
      known[value] = slope;
    }
    return known[value];
  }
  Slope compute(Value value);

  Model &model;
  StmtOp statement;
  unsigned dim;
  DenseMap<Value, Slope> known = DenseMap<Value, Slope>();
};
} // namespace

Slopes::Slope Slopes::compute(Value value) {
  if (!statement.getCode().isAncestor(value.getParentRegion()))
    return 0;
  if (auto argument = dyn_cast<BlockArgument>(value))
    return argument.getOwner() == statement.getBody()
               ? Slope(argument.getArgNumber() == dim)
               : std::nullopt;
  Operation *op = value.getDefiningOp();
  if (auto read = dyn_cast<ReadOp>(op); read && !read.getAddress()) {
    bool moves =
        !read.getRelationAttr() || !model.parse(read.getRelationAttr())
                                        .involves_dims(isl::dim::in, dim, 1)
                                        .is_false();
    return moves ? std::nullopt : Slope(0);
  }
  SmallVector<uint64_t> slopes;
  for (Value operand : op->getOperands()) {
    Slope slope = get(operand);
    if (!slope || op->getNumRegions() != 0)
      return std::nullopt;
    slopes.push_back(*slope);
  }

  if (llvm::all_of(slopes, [](uint64_t slope) { return slope == 0; }))
    return 0;
  if (isa<LLVM::AddOp, arith::AddIOp>(op))
    return slopes[0] + slopes[1];
  if (isa<LLVM::SExtOp, LLVM::ZExtOp, LLVM::TruncOp, arith::ExtSIOp,
          arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp>(op))
    return slopes[0];
  if (APInt factor; isa<LLVM::MulOp, arith::MulIOp>(op) &&
                    matchPattern(op->getOperand(1), m_ConstantInt(&factor)))
    return slopes[0] * factor.getLimitedValue();
  auto step = dyn_cast<LLVM::GEPOp>(op);
  if (step && step.getIndices().size() == 1)
    return slopes[0] + (slopes.size() > 1
                            ? slopes[1] * getByteSize(op, step.getElemType())
                            : 0);
  return std::nullopt;
}

SmallVector<unsigned> scop::guessContiguousDims(Model &model, AccessOp access) {
  SmallVector<unsigned> dims;
  StmtOp statement = access.getStatement();
  uint64_t size = getByteSize(access, access.getValue().getType());
  for (unsigned dim = 0; dim < statement.getBody()->getNumArguments(); ++dim)
    if (Slopes{model, statement, dim}.get(access.getAddress()) == size)
      dims.push_back(dim);
  return dims;
}
