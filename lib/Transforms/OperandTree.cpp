#include "OperandTree.h"

#include "ScopDialect/Analysis/OpCost.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::scop;

/// How many ops on data are copied for a value that is used once, and for one
/// that a loop uses again and again.
static constexpr unsigned maxMovedOps = 32, maxRepeatedOps = 6;
/// Bounds the whole tree, index arithmetic included.
static constexpr unsigned maxTreeSize = 128;

static bool isRepeatable(Operation *op) {
  return isMemoryEffectFree(op) && op->getNumRegions() == 0 &&
         !isa<LLVM::FreezeOp>(op);
}

std::optional<Holder> scop::chooseHolder(ArrayRef<Holder> holders,
                                         const isl::set &instances) {
  llvm::MapVector<Operation *, isl::map> byStorage;
  for (const Holder &holder : holders)
    accumulate(byStorage[holder.storage], holder.elements);
  for (auto &[storage, all] : byStorage) {
    if (!instances.is_subset(all.domain()).is_true())
      continue;
    SmallVector<isl::map> candidates = {all};
    for (const Holder &holder : holders)
      if (holder.storage == storage)
        candidates.push_back(holder.elements);
    for (const isl::map &candidate : candidates) {
      isl::multi_aff function = findSingleFunction(candidate);
      if (function.is_null())
        continue;
      isl::map elements =
          isl::map::from_multi_aff(function).intersect_domain(instances);
      if (elements.is_subset(all).is_true())
        return Holder{cast<StorageOp>(storage), elements};
    }
  }
  return std::nullopt;
}

/// An element from which `at` can read `value`; see `findHolders`.
static std::optional<Holder> findReload(Model &model, AccessOp at, Value value,
                                        StmtOp owner,
                                        const isl::map &instances) {
  return chooseHolder(findHolders(model, at, value, owner, instances, isMemory),
                      instances.domain());
}

StringRef OperandTree::planCounter(BlockArgument counter) {
  isl::multi_aff function =
      findSingleFunction(sliceRange(instances, counter.getArgNumber(), 1));
  if (function.is_null())
    return "it needs a loop counter that has no closed form here";
  isl::aff aff = function.at(0);
  bool isPlain =
      isl_aff_dim(aff.get(), isl_dim_div) == 0 && toInteger(aff.constant_val());
  for (isl_dim_type kind : {isl_dim_param, isl_dim_in})
    for (int dim = 0; dim < isl_aff_dim(aff.get(), kind); ++dim)
      isPlain &= toInteger(isl::manage(isl_aff_get_coefficient_val(aff.get(),
                                                                   kind, dim)))
                     .has_value();
  if (!isPlain)
    return "it needs a loop counter that has no closed form here";
  steps[counter].counter = aff;
  return {};
}

StringRef OperandTree::findElements(AccessOp read, isl::map &elements) {
  if (!instances.domain()
           .is_subset(keepUnclobbered(model, read, use, instances).domain())
           .is_true())
    return "an operand is overwritten before it is used";
  elements = instances.apply_range(model.getRelation(read));
  if (!read.getAddress() && findSingleFunction(elements).is_null())
    return "an operand would need piecewise subscripts";
  return {};
}

StringRef OperandTree::planRead(AccessOp read) {
  isl::map elements;
  if (StringRef refusal = findElements(read, elements); !refusal.empty())
    return refusal;
  if (Value address = read.getAddress())
    if (StringRef refusal = plan(address); !refusal.empty())
      return refusal;
  scalarReads += isa<ScalarOp>(read.getStorage());
  steps[read.getValue()] = {
      {}, Holder{read.getStorage(), elements}, true, read.getAddress()};
  return {};
}

/// A branch is copied whole, so that its reads stay under their condition.
StringRef OperandTree::planBranch(scf::IfOp branch) {
  for (Region &arm : branch->getRegions())
    for (Operation &op : arm.getOps()) {
      if (auto read = dyn_cast<ReadOp>(op); read && !read.getAddress()) {
        isl::map &elements = guardedReads[read];
        if (StringRef refusal = findElements(read, elements); !refusal.empty())
          return refusal;
      } else if (!isRepeatable(&op) || !isCheap(&op)) {
        return "it comes from an op that cannot be repeated";
      } else if (op.getNumOperands() != 0 && !isa<scf::YieldOp>(op)) {
        ++dataOps;
      }
    }
  SetVector<Value> operands;
  operands.insert(branch.getCondition());
  getUsedValuesDefinedAbove(branch->getRegions(), operands);
  for (Value operand : operands)
    if (!isa<StorageType>(operand.getType()))
      if (StringRef refusal = plan(operand); !refusal.empty())
        return refusal;
  for (Value result : branch.getResults())
    steps[result].dependsOnData = true;
  return {};
}

StringRef OperandTree::planOp(Operation *op) {
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return planBranch(branch);
  if (!isRepeatable(op) || op->getNumResults() != 1)
    return "it comes from an op that cannot be repeated";
  bool dependsOnData = false;
  for (Value operand : op->getOperands()) {
    if (StringRef refusal = plan(operand); !refusal.empty())
      return refusal;
    dependsOnData |= steps.lookup(operand).dependsOnData;
  }
  // Integer division of counters is part of many an address.
  bool isIndexing = !dependsOnData && op->getResult(0).getType().isIntOrIndex();
  bool isMoved = !isRepeated && op->hasOneUse() &&
                 write.getValue().hasOneUse() &&
                 getReads(model, use.getStorage()).size() == 1;
  if (!isCheap(op) && !isIndexing && !isMoved)
    return "it would repeat a division or a call";
  dataOps += dependsOnData;
  steps[op->getResult(0)].dependsOnData = dependsOnData;
  return {};
}

StringRef OperandTree::plan(Value value) {
  if (steps.contains(value) ||
      !value.getParentRegion()->getParentOfType<StmtOp>())
    return {};
  if (++visited > maxTreeSize)
    return "it takes too many ops to compute";
  if (auto counter = dyn_cast<BlockArgument>(value))
    return planCounter(counter);

  auto read = dyn_cast<AccessOp>(value.getDefiningOp());
  if (read && planRead(read).empty())
    return {};
  // A value that was stored, or whose element has changed, may be elsewhere.
  if (value != write.getValue() && !isInvariant(value) &&
      (read || llvm::any_of(value.getUsers(), llvm::IsaPred<WriteOp>)))
    if (auto holder =
            findReload(model, use, value, write.getStatement(), instances)) {
      steps[value] = {{}, holder, true};
      return {};
    }
  return read ? planRead(read) : planOp(value.getDefiningOp());
}

StringRef OperandTree::plan() {
  if (StringRef refusal = plan(write.getValue()); !refusal.empty())
    return refusal;
  if (dataOps > (isRepeated ? maxRepeatedOps : maxMovedOps))
    return "it takes too many ops to compute";
  if (scalarReads > 1 || (scalarReads == 1 && isRepeated && dataOps > 0))
    return "it is computed from other scalars";
  return {};
}

Value OperandTree::buildCounter(OpBuilder &builder, const isl::aff &function) {
  Location loc = use.getLoc();
  Type type = builder.getI64Type();
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, loc, type, value);
  };
  Value sum;
  auto add = [&](Value term) {
    sum = sum ? arith::AddIOp::create(builder, loc, sum, term) : term;
  };
  auto addTerm = [&](isl_dim_type kind, int dim, Value term) {
    int64_t factor =
        toInteger(
            isl::manage(isl_aff_get_coefficient_val(function.get(), kind, dim)))
            .value_or(0);
    if (factor == 0)
      return;
    if (term.getType().isIndex())
      term = arith::IndexCastOp::create(builder, loc, type, term);
    else if (term.getType() != type)
      term = arith::ExtSIOp::create(builder, loc, type, term);
    add(factor == 1
            ? term
            : arith::MulIOp::create(builder, loc, term, constant(factor)));
  };
  for (BlockArgument counter : use.getStatement().getBody()->getArguments())
    addTerm(isl_dim_in, counter.getArgNumber(), counter);
  for (ParamOp param : model.getRegion().getBody().getOps<ParamOp>())
    if (int dim = isl_aff_find_dim_by_name(function.get(), isl_dim_param,
                                           param.getName().str().c_str());
        dim >= 0)
      addTerm(isl_dim_param, dim, param.getValue());
  if (int64_t offset = toInteger(function.constant_val()).value_or(0);
      offset != 0 || !sum)
    add(constant(offset));
  return sum;
}

void OperandTree::buildOp(OpBuilder &builder, Operation *op,
                          IRMapping &copies) {
  builder.clone(*op, copies);
  op->walk([&](ReadOp read) {
    auto copy = cast<AccessOp>(copies.lookup(read.getOperation()));
    copy.setOriginalAttr(nullptr);
    model.setRelation(copy, guardedReads.lookup(read));
  });
}

Value OperandTree::build() {
  OpBuilder builder(use);
  IRMapping copies;
  for (auto &[value, step] : steps) {
    if (isa<BlockArgument>(value)) {
      copies.map(value, buildCounter(builder, step.counter));
    } else if (step.read) {
      ReadOp copy = model.createRead(builder, value.getLoc(),
                                     step.read->storage, step.read->elements);
      copy.getValue().setType(value.getType());
      if (step.address)
        copy.getAddressMutable().assign(copies.lookupOrDefault(step.address));
      copies.map(value, copy.getValue());
    } else if (!copies.contains(value)) {
      buildOp(builder, value.getDefiningOp(), copies);
    }
  }
  return copies.lookupOrDefault(write.getValue());
}
