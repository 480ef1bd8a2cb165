// From accesses to memrefs to accesses through pointers.

#include "Nest.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

namespace {
/// Sizes, strides and the offset count elements.
struct View {
  Value pointer, offset;
  SmallVector<Value> sizes, strides;
};

class MemRefLowering {
public:
  explicit MemRefLowering(Nest &nest) : nest(nest) {}

  LogicalResult lower(Operation *op);

private:
  FailureOr<View> getView(Value memref);
  FailureOr<View> describeOuter(Value memref);
  FailureOr<View> describeSubView(memref::SubViewOp op);
  FailureOr<View> describeTemporary(Operation *op);
  FailureOr<Value> getAddress(OpBuilder &builder, Location loc, Value memref,
                              ValueRange indices);

  Nest &nest;
  DenseMap<Value, View> views;
};
} // namespace

static Value addProducts(OpBuilder &builder, Location loc, Value sum,
                         ValueRange indices, ValueRange strides) {
  for (auto [index, stride] : llvm::zip(indices, strides))
    sum = arith::AddIOp::create(
        builder, loc, sum, arith::MulIOp::create(builder, loc, index, stride));
  return sum;
}

static bool isSupported(MemRefType type) {
  return type.isStrided() && !type.getMemorySpace();
}

/// The set-up takes apart a memref from before the nest.
FailureOr<View> MemRefLowering::describeOuter(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  Location loc = memref.getLoc();
  if (!type || !isSupported(type))
    return nest.refuse(loc, "a memref is not strided, or has a memory space");
  OpBuilder builder(nest.region.getBody().getTerminator());
  auto metadata =
      memref::ExtractStridedMetadataOp::create(builder, loc, memref);
  auto choose = [&](int64_t known, Value found) -> Value {
    return ShapedType::isDynamic(known)
               ? found
               : arith::ConstantIndexOp::create(builder, loc, known);
  };
  auto [strides, offset] = type.getStridesAndOffset();
  Value address = arith::IndexCastOp::create(
      builder, loc, builder.getI64Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(builder, loc, memref));
  View view{LLVM::IntToPtrOp::create(builder, loc,
                                     builder.getType<LLVM::LLVMPointerType>(),
                                     address),
            choose(offset, metadata.getOffset()),
            {},
            {}};
  for (int64_t dim = 0; dim < type.getRank(); ++dim) {
    view.sizes.push_back(
        choose(type.getDimSize(dim), metadata.getSizes()[dim]));
    view.strides.push_back(choose(strides[dim], metadata.getStrides()[dim]));
  }
  return view;
}

FailureOr<View> MemRefLowering::describeSubView(memref::SubViewOp op) {
  FailureOr<View> source = getView(op.getSource());
  if (failed(source))
    return failure();
  OpBuilder builder(op);
  Location loc = op.getLoc();
  auto get = [&](ArrayRef<OpFoldResult> values) {
    return getValueOrCreateConstantIndexOp(builder, loc, values);
  };
  View view{source->pointer,
            addProducts(builder, loc, source->offset, get(op.getMixedOffsets()),
                        source->strides),
            {},
            {}};
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [dim, size, step, stride] : llvm::enumerate(
           get(op.getMixedSizes()), get(op.getMixedStrides()), source->strides))
    if (!dropped[dim]) {
      view.sizes.push_back(size);
      view.strides.push_back(arith::MulIOp::create(builder, loc, step, stride));
    }
  return view;
}

FailureOr<View> MemRefLowering::describeTemporary(Operation *op) {
  auto type = cast<MemRefType>(op->getResultTypes()[0]);
  if (!isSupported(type) || !type.getLayout().isIdentity())
    return failure();
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  View view{createTemporary(nest, op->getLoc()),
            arith::ConstantIndexOp::create(builder, 0),
            getValueOrCreateConstantIndexOp(
                builder, op->getLoc(),
                getMixedValues(type.getShape(), op->getOperands(), builder)),
            {}};
  Value stride = arith::ConstantIndexOp::create(builder, 1);
  for (Value size : llvm::reverse(view.sizes)) {
    view.strides.insert(view.strides.begin(), stride);
    stride = arith::MulIOp::create(builder, stride, size);
  }
  return view;
}

FailureOr<View> MemRefLowering::getView(Value memref) {
  if (auto known = views.find(memref); known != views.end())
    return known->second;
  FailureOr<View> view = failure();
  if (!nest.contains(memref))
    view = describeOuter(memref);
  else if (auto subView = memref.getDefiningOp<memref::SubViewOp>())
    view = describeSubView(subView);
  else if (allocatesInLoop(memref.getDefiningOp()))
    view = describeTemporary(memref.getDefiningOp());
  else if (auto cast = memref.getDefiningOp<memref::CastOp>())
    view = getView(cast.getSource());
  else if (auto global = memref.getDefiningOp<memref::GetGlobalOp>())
    view = getView(OpBuilder(nest.region.getBody().getTerminator())
                       .clone(*global)
                       ->getResult(0));
  if (failed(view))
    return nest.refuse(memref.getLoc(), "a memref is chosen inside the nest",
                       "define it before the nest, or as a subview");
  return views[memref] = *view;
}

FailureOr<Value> MemRefLowering::getAddress(OpBuilder &builder, Location loc,
                                            Value memref, ValueRange indices) {
  FailureOr<View> view = getView(memref);
  if (failed(view))
    return failure();
  Type element = getElementTypeOrSelf(memref);
  Value position = arith::IndexCastOp::create(
      builder, loc, builder.getI64Type(),
      addProducts(builder, loc, view->offset, indices, view->strides));
  return LLVM::GEPOp::create(builder, loc, view->pointer.getType(),
                             element.isIndex() ? builder.getI64Type() : element,
                             view->pointer, position)
      .getResult();
}

LogicalResult MemRefLowering::lower(Operation *op) {
  IRRewriter rewriter(op);
  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    FailureOr<Value> address =
        getAddress(rewriter, op->getLoc(), load.getMemRef(), load.getIndices());
    if (succeeded(address))
      rewriter.replaceOpWithNewOp<LLVM::LoadOp>(op, load.getType(), *address);
    return address;
  }
  if (auto store = dyn_cast<memref::StoreOp>(op)) {
    FailureOr<Value> address = getAddress(
        rewriter, op->getLoc(), store.getMemRef(), store.getIndices());
    if (succeeded(address))
      rewriter.replaceOpWithNewOp<LLVM::StoreOp>(op, store.getValue(),
                                                 *address);
    return address;
  }
  auto dim = cast<memref::DimOp>(op);
  std::optional<int64_t> index = dim.getConstantIndex();
  FailureOr<View> view = getView(dim.getSource());
  if (succeeded(view) && index && size_t(*index) < view->sizes.size())
    rewriter.replaceOp(op, view->sizes[*index]);
  return view;
}

/// A size that was asked for before the nest must be the same parameter as one
/// that is asked for within it.
static void repeatSizeQueries(Nest &nest) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(nest.region.getFallback(), captured);
  OpBuilder builder = OpBuilder::atBlockBegin(&nest.getBody());
  for (Value value : captured)
    if (auto query = value.getDefiningOp<memref::DimOp>()) {
      auto type = dyn_cast<MemRefType>(query.getSource().getType());
      std::optional<int64_t> dim = query.getConstantIndex();
      if (type && isSupported(type) && dim &&
          size_t(*dim) < type.getShape().size())
        replaceAllUsesInRegionWith(value, builder.clone(*query)->getResult(0),
                                   nest.region.getFallback());
    }
}

/// Once their accesses are lowered, nothing else may need them.
static LogicalResult dropAllocations(Nest &nest) {
  SmallVector<Operation *> ops;
  nest.getBody().walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : llvm::reverse(ops)) {
    bool isOwnRelease = isa<memref::DeallocOp>(op) &&
                        nest.contains(op->getOperand(0)) &&
                        allocatesInLoop(op->getOperand(0).getDefiningOp());
    if (isOwnRelease ||
        (op->use_empty() &&
         (allocatesInLoop(op) || isa<memref::SubViewOp, memref::CastOp>(op))))
      nest.discard(op);
    else if (allocatesInLoop(op))
      return nest.refuse(op->getLoc(),
                         "memory that the nest allocates needs an address",
                         "allocate it before the outermost loop");
  }
  return success();
}

LogicalResult raising::lowerMemRefs(Nest &nest) {
  repeatSizeQueries(nest);
  SmallVector<Operation *> ops;
  nest.getBody().walk([&](Operation *op) {
    if (isa<memref::LoadOp, memref::StoreOp, memref::DimOp>(op))
      ops.push_back(op);
  });
  MemRefLowering lowering(nest);
  for (Operation *op : ops)
    if (failed(lowering.lower(op)))
      return failure();
  return dropAllocations(nest);
}
