#include "Signature.h"

#include "ScopDialect/Analysis/Model.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::python;

std::string Number::describe() const {
  return (isFloat ? "float" : "int") + std::to_string(bits);
}

static Number toNumber(Type type) {
  if (type.isIndex())
    return {false, 64};
  if (type.isF32() || type.isF64() ||
      (type.isInteger() && type.getIntOrFloatBitWidth() <= 64))
    return {!type.isInteger(), type.getIntOrFloatBitWidth()};
  return {};
}

BlockArgument python::findArgument(Value address) {
  while (Operation *op = address.getDefiningOp()) {
    if (op->getNumOperands() == 0 || !isMemoryEffectFree(op) ||
        op->getNumRegions() != 0)
      return nullptr;
    address = op->getOperand(0);
  }
  auto argument = cast<BlockArgument>(address);
  bool isMemory = isa<LLVM::LLVMPointerType, MemRefType>(argument.getType());
  return isMemory && argument.getOwner()->isEntryBlock() &&
                 isa<FunctionOpInterface>(argument.getOwner()->getParentOp())
             ? argument
             : nullptr;
}

namespace {
/// What a function does with the memory behind an argument.
struct Uses {
  explicit Uses(BlockArgument argument);

  llvm::SmallSetVector<Type, 2> types;
  bool mayWrite = false;
};
} // namespace

Uses::Uses(BlockArgument argument) {
  argument.getOwner()->getParent()->walk([&](ArrayOp array) {
    if (findArgument(array.getBase()) != argument)
      return;
    mayWrite |= llvm::any_of(array->getUsers(), llvm::IsaPred<WriteOp>);
    // Otherwise the original code tells, where `memset` has not made it bytes.
    if (array.getParentOp().getFallback().empty())
      types.insert(array.getElementType());
  });

  llvm::SetVector<Value> aliases;
  aliases.insert(argument);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      if (isa<LLVM::GEPOp, LLVM::SelectOp, ViewLikeOpInterface>(user)) {
        aliases.insert(user->getResult(0));
      } else if (auto branch = dyn_cast<BranchOpInterface>(user)) {
        if (auto phi = branch.getSuccessorBlockArgument(use.getOperandNumber()))
          aliases.insert(*phi);
      } else if (auto load = dyn_cast<LLVM::LoadOp>(user)) {
        types.insert(getElementTypeOrSelf(load.getType()));
      } else if (auto store = dyn_cast<LLVM::StoreOp>(user)) {
        types.insert(getElementTypeOrSelf(store.getValue().getType()));
        mayWrite = true;
      } else if (!isa<ArrayOp, AccessOp>(user) && !isMemoryEffectFree(user)) {
        mayWrite |= !isa<MemoryEffectOpInterface>(user) ||
                    hasEffect<MemoryEffects::Write>(user, use.get());
      }
    }
}

static FailureOr<Parameter> getParameter(FunctionOpInterface function,
                                         BlockArgument argument) {
  auto has = [&](StringRef name) {
    return bool(function.getArgAttr(argument.getArgNumber(), name));
  };
  Parameter parameter;
  if (auto memref = dyn_cast<MemRefType>(argument.getType())) {
    parameter.kind = Parameter::Kind::MemRef;
    parameter.type = toNumber(memref.getElementType());
    parameter.isWritten = Uses(argument).mayWrite;
    parameter.shape = llvm::to_vector(memref.getShape());
    parameter.isDense = memref.getLayout().isIdentity();
    if (failed(memref.getStridesAndOffset(parameter.strides, parameter.offset)))
      return failure();
  } else if (isa<LLVM::LLVMPointerType>(argument.getType())) {
    Uses uses(argument);
    parameter.kind = Parameter::Kind::Pointer;
    parameter.isWritten = uses.mayWrite && !has("llvm.readonly");
    if (has("llvm.byval") ||
        llvm::any_of(uses.types, llvm::IsaPred<LLVM::LLVMPointerType>))
      return failure();
    if (uses.types.size() == 1)
      parameter.type = toNumber(uses.types.front());
    parameter.isReference =
        parameter.type.bits && !parameter.isWritten &&
        llvm::any_of(argument.getUsers(), llvm::IsaPred<LLVM::LoadOp>) &&
        llvm::all_of(argument.getUsers(),
                     llvm::IsaPred<LLVM::LoadOp, LLVM::PtrToIntOp, ArrayOp>);
    return parameter;
  } else {
    parameter.type = toNumber(argument.getType());
  }
  if (!parameter.type.bits)
    return failure();
  return parameter;
}

FailureOr<Signature> python::getSignature(FunctionOpInterface function) {
  Signature signature;
  for (BlockArgument argument : function.getArguments()) {
    FailureOr<Parameter> parameter = getParameter(function, argument);
    if (failed(parameter))
      return emitError(function.getLoc(), "parameter ")
             << argument.getArgNumber() + 1 << " of " << function.getName()
             << " is neither a number nor an array of numbers";
    signature.parameters.push_back(*parameter);
  }
  for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
    Number &result = signature.results.emplace_back(toNumber(type));
    if (!result.bits)
      return emitError(function.getLoc(), function.getName())
             << " returns " << type << ", which is no number";
    result.isUnsigned = bool(function.getResultAttr(index, "llvm.zeroext"));
  }
  return signature;
}

/// The checks talk to the calling thread, so they cannot be on another.
static bool mayRunOnOtherThread(Operation *op) {
  while ((op = op->getParentOp()))
    if (llvm::is_contained({"omp", "async"},
                           op->getName().getDialectNamespace()))
      return true;
  return false;
}

/// Regions assume that no loop is empty, but empty arrays are fair arguments.
/// Where nothing relies on the assumptions, this is enough in their place: no
/// size is negative. Otherwise it is null.
static SetAttr relaxAssumptions(Model &model, ArrayRef<ArrayOp> arrays) {
  RegionOp region = model.getRegion();
  for (Operation &op :
       llvm::make_range(region.getBody().begin(), region.getSetUpEnd()))
    if (op.getDialect() != region->getDialect() && !isPure(&op))
      return nullptr;
  isl::set context = model.getContext();
  isl::set relaxed = isl::set::universe(context.space());
  for (unsigned param : llvm::seq(countOf(context.dim(isl::dim::param))))
    if (isl::set natural = relaxed.lower_bound_si(isl::dim::param, param, 0);
        context.is_subset(natural).is_true())
      relaxed = natural;
  for (ArrayOp array : arrays)
    if (!model.parse(array.getExtentAttr()).is_bounded().is_true())
      return nullptr;
  return model.getAttr(relaxed);
}

void python::addBoundsCheck(RegionOp region) {
  auto arrays = llvm::filter_to_vector(
      region.getBody().getOps<ArrayOp>(), [](ArrayOp array) {
        return array.getExtentAttr() && !array.getRows() &&
               findArgument(array.getBase());
      });
  if (arrays.empty() || mayRunOnOtherThread(region))
    return;

  ImplicitLocOpBuilder builder(region.getLoc(), region);
  Type i64 = builder.getI64Type(),
       pointer = builder.getType<LLVM::LLVMPointerType>();
  auto constant = [&](int64_t value) -> Value {
    return LLVM::ConstantOp::create(builder, i64, value);
  };
  auto call = [&](StringRef name, Type result, ValueRange args) {
    auto callee =
        LLVM::lookupOrCreateFn(builder, region->getParentOfType<ModuleOp>(),
                               name, llvm::to_vector(args.getTypes()), result);
    return LLVM::CallOp::create(builder, *callee, args).getResult();
  };
  call(distanceName, i64,
       {constant(-1), LLVM::ZeroOp::create(builder, pointer), constant(0)});

  // The extents hold whether or not the arrays overlap.
  auto check = RegionOp::create(builder, TypeRange(), builder.getArrayAttr({}));
  builder.createBlock(&check.getModel());
  Model model(region);
  SetAttr relaxed = relaxAssumptions(model, arrays);
  IRMapping mapping;
  for (Operation &op :
       llvm::make_range(region.getBody().begin(), region.getSetUpEnd()))
    if (op.hasTrait<OpTrait::ScopCheck>()
            ? !relaxed && isa<AssumeOp, RequireOp>(op)
            : !isa<StorageOp>(op))
      builder.clone(op, mapping);
  if (relaxed)
    AssumeOp::create(builder, relaxed);

  for (ArrayOp array : arrays) {
    SmallVector<Value> weights;
    for (OpFoldResult stride : array.getStrides())
      weights.push_back(isa<Value>(stride)
                            ? mapping.lookupOrDefault(cast<Value>(stride))
                            : constant(*getConstantIntValue(stride)));
    // The distance is the weight of one more dimension, which is always 1.
    SetAttr points =
        model.getAttr(model.parse(array.getExtentAttr())
                          .add_dims(isl::dim::set, 1)
                          .fix_si(isl::dim::set, weights.size(), 1));
    auto require = [&](bool fromEnd, int64_t min, int64_t max) {
      weights.push_back(
          call(distanceName, i64,
               {constant(findArgument(array.getBase()).getArgNumber()),
                mapping.lookupOrDefault(array.getBase()), constant(fromEnd)}));
      RequireRangeOp::create(builder, points, weights,
                             builder.getI64IntegerAttr(min),
                             builder.getI64IntegerAttr(max));
      weights.pop_back();
    };
    require(false, 0, INT64_MAX);
    require(true, -INT64_MAX, -getByteSize(array, array.getElementType()));
  }
  YieldOp::create(builder, ValueRange());

  builder.createBlock(&check.getFallback());
  auto position = region.getLoc()->findInstanceOf<FileLineColLoc>();
  call(refuseName, builder.getType<LLVM::LLVMVoidType>(),
       constant(position ? position.getLine() : 0));
  YieldOp::create(builder, ValueRange());
}
