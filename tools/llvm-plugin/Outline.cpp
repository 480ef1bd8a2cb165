#include "Outline.h"

#include "ScopDialect/Analysis/TinySizes.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/IR/Function.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::plugin;

/// Marks the op that stands for the original code.
static constexpr llvm::StringLiteral declinedAttrName = "declined";

/// Whether the import gives a value of this type back with the same type.
static bool survivesImport(llvm::Type *type) {
  auto *record = dyn_cast<llvm::StructType>(type);
  return (!record || record->isLiteral()) &&
         llvm::all_of(type->subtypes(), survivesImport);
}

namespace {
/// What a region uses from the function around it.
struct Captures {
  /// Values of the original function.
  llvm::SetVector<Value> arguments;
  /// Constants, and what passes have added; definitions come before uses.
  llvm::SetVector<Operation *> recomputed;

  bool add(Value value, const Imported &imported) {
    if (llvm::Value *original = imported.getOriginal(value)) {
      arguments.insert(value);
      return survivesImport(original->getType());
    }
    Operation *op = value.getDefiningOp();
    if (recomputed.contains(op))
      return true;
    if (!op || !isPure(op) || op->getNumRegions() != 0 ||
        !llvm::all_of(op->getOperands(),
                      [&](Value operand) { return add(operand, imported); }))
      return false;
    recomputed.insert(op);
    return true;
  }
};

/// Builds a function of the captures around a copy of the region.
class FunctionBuilder : public ImplicitLocOpBuilder {
public:
  FunctionBuilder(RegionOp region, const Captures &captures, StringRef suffix,
                  Type resultType);

  /// Copies the region's body up to `end`. Returns whether its checks passed.
  Value copyRegion(Block::iterator end);

  LLVM::LLVMFuncOp function;
  IRMapping mapping;

private:
  RegionOp region;
};
} // namespace

FunctionBuilder::FunctionBuilder(RegionOp region, const Captures &captures,
                                 StringRef suffix, Type resultType)
    : ImplicitLocOpBuilder(region.getLoc(), region.getContext()),
      region(region) {
  auto parent = region->getParentOfType<LLVM::LLVMFuncOp>();
  auto types =
      llvm::to_vector(ValueRange(captures.arguments.getArrayRef()).getTypes());
  function =
      LLVM::LLVMFuncOp::create(*this, (parent.getName() + suffix).str(),
                               LLVM::LLVMFunctionType::get(resultType, types));
  SymbolTable(parent->getParentOp()).insert(function);
  function.setTargetCpuAttr(parent.getTargetCpuAttr());
  function.setTargetFeaturesAttr(parent.getTargetFeaturesAttr());

  setInsertionPointToStart(function.addEntryBlock(*this));
  mapping.map(captures.arguments, function.getArguments());
  for (Operation *op : captures.recomputed)
    clone(*op, mapping);
}

Value FunctionBuilder::copyRegion(Block::iterator end) {
  auto constant = [&](bool value) {
    return LLVM::ConstantOp::create(*this, getI1Type(), value);
  };
  Value ran = LLVM::AllocaOp::create(
      *this, getType<LLVM::LLVMPointerType>(), getI1Type(),
      LLVM::ConstantOp::create(*this, getI32Type(), 1));
  LLVM::StoreOp::create(*this, constant(true), ran);

  bool isWhole = end == region.getBody().end();
  auto copy = RegionOp::create(
      *this, isWhole ? TypeRange(region.getResultTypes()) : TypeRange(),
      isWhole ? region.getSchedule() : getArrayAttr({}));
  mapping.map(region.getResults(), copy.getResults());

  createBlock(&copy.getModel());
  for (Operation &op : llvm::make_range(region.getBody().begin(), end))
    clone(op, mapping);
  if (!isWhole)
    YieldOp::create(*this, ValueRange());

  createBlock(&copy.getFallback());
  LLVM::StoreOp::create(*this, constant(false), ran)
      ->setAttr(declinedAttrName, getUnitAttr());
  YieldOp::create(*this,
                  llvm::map_to_vector(copy.getResultTypes(), [&](Type type) {
                    return Value(LLVM::PoisonOp::create(*this, type));
                  }));

  setInsertionPointAfter(copy);
  return LLVM::LoadOp::create(*this, getI1Type(), ran);
}

static void buildFast(Outlined &nest, RegionOp region, const Captures &captures,
                      ValueRange results) {
  SmallVector<Type> types = {IntegerType::get(region.getContext(), 1)};
  llvm::append_range(types, results.getTypes());
  auto type = LLVM::LLVMStructType::getLiteral(region.getContext(), types);
  FunctionBuilder builder(region, captures, ".scop", type);
  SmallVector<Value> values = {builder.copyRegion(region.getBody().end())};
  for (Value result : results)
    values.push_back(builder.mapping.lookup(result));
  Value outcome = LLVM::PoisonOp::create(builder, type);
  for (auto [index, value] : llvm::enumerate(values))
    outcome = LLVM::InsertValueOp::create(builder, outcome, value,
                                          static_cast<int64_t>(index));
  LLVM::ReturnOp::create(builder, outcome);
  nest.functions.push_back(builder.function);
  nest.fastName = builder.function.getName();
}

/// A gate may pass too often, as the whole test follows it. So it needs only
/// those conditions that guard an op which could fault.
static void dropIdleConditions(RegionOp gate) {
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(gate.getBody()))) {
    if (isa<RequireOp>(op) ||
        (isa<RequireVolumeOp>(op) &&
         !op.getNextNode()->hasTrait<OpTrait::IsTerminator>()))
      op.erase();
    else if (op.getDialect() != gate->getDialect() && !isPure(&op))
      return;
  }
}

/// A function that runs the region's test as far as `threshold`. Returns its
/// copy of that op.
static RequireVolumeOp buildGate(Outlined &nest, RequireVolumeOp threshold,
                                 const Captures &captures, StringRef suffix) {
  FunctionBuilder builder(threshold.getParentOp(), captures, suffix,
                          IntegerType::get(threshold.getContext(), 1));
  LLVM::ReturnOp::create(
      builder, builder.copyRegion(std::next(threshold->getIterator())));
  RegionOp gate = *builder.function.getOps<RegionOp>().begin();
  dropIdleConditions(gate);
  nest.functions.push_back(builder.function);
  return cast<RequireVolumeOp>(gate.getBody().back().getPrevNode());
}

static void buildGates(Outlined &nest, RegionOp region,
                       const Captures &captures) {
  RequireVolumeOp highest = getHighestThreshold(region);
  if (!highest)
    return;
  buildGate(nest, highest, captures, ".scop.gate");
  nest.gateName = nest.functions.back().getName();
  // The nests of a sequence are tiny together.
  if (region->getParentOfType<RegionOp>())
    return;
  Model model(region);
  SmallVector<ParamOp> sizes = findTinySizes(model);
  if (sizes.empty())
    return;

  // The second gate tests for those sizes in place of the threshold.
  RequireVolumeOp threshold = buildGate(nest, highest, captures, ".scop.tiny");
  nest.tinyName = nest.functions.back().getName();
  SmallVector<Value> values;
  for (ParamOp copy : threshold->getBlock()->getOps<ParamOp>())
    if (llvm::any_of(sizes, [&](ParamOp size) {
          return size.getName() == copy.getName();
        }))
      values.push_back(copy.getValue());
  ImplicitLocOpBuilder builder(threshold.getLoc(), threshold);
  RequireOp::create(builder,
                    emitAreBelow(builder, values, getTinyLimit(region)));
  threshold.erase();
}

FailureOr<Outlined> plugin::outline(RegionOp region, const Imported &imported,
                                    llvm::LoopInfo &loops, bool wantsGate) {
  Outlined nest;
  if (failed(locate(nest, region, imported, loops)))
    return emitError(region.getLoc(), "the nest has no single way in and out");

  Operation *branch = region->getNextNode();
  llvm::SetVector<Value> used;
  getUsedValuesDefinedAbove(region.getModel(), used);
  for (Value value : branch->getOperands())
    if (value.getDefiningOp() != region)
      used.insert(value);
  Captures captures;
  if (!llvm::all_of(
          used, [&](Value value) { return captures.add(value, imported); }) ||
      !llvm::all_of(nest.exits, [](llvm::BasicBlock *exit) {
        return llvm::all_of(exit->phis(), [](llvm::PHINode &phi) {
          return survivesImport(phi.getType());
        });
      }))
    return emitError(region.getLoc(),
                     "the nest uses a value that a call cannot pass");
  for (Value argument : captures.arguments)
    nest.arguments.push_back(imported.getOriginal(argument));

  buildFast(nest, region, captures, branch->getOperands());
  if (wantsGate)
    buildGates(nest, region, captures);
  return nest;
}

bool Outlined::eraseIfRestored() {
  LLVM::LLVMFuncOp fast = functions.front();
  if (llvm::none_of(fast.getOps(), [&](Operation &op) {
        return op.hasAttr(declinedAttrName);
      }))
    return false;
  for (LLVM::LLVMFuncOp function : functions)
    function.erase();
  return true;
}
