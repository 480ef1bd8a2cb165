// Replaces a region with its run-time test, its loops and its original code.

#include "Checks.h"
#include "CompactCopy.h"
#include "Runtime.h"
#include "ScopDialect/Analysis/Target.h"
#include "ScopDialect/Analysis/TinySizes.h"
#include "ScopDialect/Lowering/Passes.h"
#include "Structured.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPLOWER
#define GEN_PASS_DEF_SCOPPRINTLOOPS
#include "ScopDialect/Lowering/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;
using arith::CmpIPredicate;

/// Larger parameters fail the test, so that index arithmetic cannot overflow.
static constexpr int64_t maxParam = int64_t(1) << 32;
/// A region that needs more for its buffers runs its original code.
static constexpr int64_t maxBufferBytes = int64_t(1) << 30;
/// LLVM would take more than a few seconds over a larger region.
static constexpr size_t maxEmittedOps = 30'000;
static constexpr int64_t cacheLine = 64;

namespace {
/// Whether the loops ran, followed by the region's results if they did.
using Outcome = SmallVector<Value>;

class RegionEmitter {
public:
  RegionEmitter(RegionOp region, const Program &program)
      : region(region), lowering(region, program), emitter(lowering.emitter) {
    emitter.target = getTarget(region);
  }

  /// Fails, and leaves the region as it was, if the new code is too large.
  LogicalResult emit(bool report, ArrayRef<ParamOp> tinySizes);

private:
  Outcome emitSetUp(Block::iterator next);
  Value declareParam(ParamOp param);
  void declareArray(ArrayOp array);
  Outcome withBuffers();
  Outcome emitStatements();
  void addAliasScopes();
  Outcome when(Value condition, function_ref<Outcome()> build);
  void emitFallback(const Outcome &outcome);

  RegionOp region;
  Lowering lowering;
  Emitter &emitter;
};
} // namespace

Outcome RegionEmitter::when(Value condition, function_ref<Outcome()> build) {
  Outcome declined = {emitter.constant(0, emitter.getI1Type())};
  for (Type type : region.getResultTypes())
    declined.push_back(emitter.getUndefined(type));
  return emitter.when(condition, declined, build);
}

/// Checks are gathered into one condition, up to an op that must wait for them.
Outcome RegionEmitter::emitSetUp(Block::iterator next) {
  Value passes;
  for (Block::iterator end = region.getSetUpEnd(); next != end; ++next) {
    Operation *op = &*next;
    emitter.setLoc(op->getLoc());
    if (auto param = dyn_cast<ParamOp>(op)) {
      passes = emitter.both(passes, declareParam(param));
    } else if (auto array = dyn_cast<ArrayOp>(op)) {
      declareArray(array);
    } else if (op->hasTrait<OpTrait::ScopCheck>()) {
      // Costly checks wait too, and so do all that follow a size threshold.
      if (passes &&
          isa<RequireRangeOp, RequireInjectiveOp, RequireDisjointOp>(op))
        return when(passes, [&] { return emitSetUp(next); });
      if (isa<RequireVolumeOp>(op))
        return when(emitMayBeLarge(lowering, op), [&] {
          return when(emitter.both(passes, emitCheck(lowering, op)),
                      [&] { return emitSetUp(std::next(next)); });
        });
      passes = emitter.both(passes, emitCheck(lowering, op));
    } else if (!isa<StorageOp>(op)) {
      if (passes)
        return when(passes, [&] { return emitSetUp(next); });
      emitter.clone(*op, lowering.setUp);
    }
  }
  return when(passes, [&] { return withBuffers(); });
}

/// Returns whether it is small enough, or null if it must be.
Value RegionEmitter::declareParam(ParamOp param) {
  Value value = lowering.setUp.lookupOrDefault(param.getValue());
  Type type = value.getType(), i64 = emitter.getI64Type();
  if (type.isIndex())
    value = emitter.pure<arith::IndexCastOp>(i64, value);
  value = freeze(emitter, value);
  if (value.getType() != i64)
    value = emitter.pure<arith::ExtSIOp>(i64, value);
  emitter.params.push_back(value);
  if (region.getFallback().empty() ||
      (!type.isIndex() && type.getIntOrFloatBitWidth() <= 32))
    return nullptr;
  Value shifted = emitter.materialize(Index(value) + maxParam);
  return emitter.compare(CmpIPredicate::ule, shifted,
                         emitter.constant(2 * maxParam));
}

void RegionEmitter::declareArray(ArrayOp array) {
  Layout &layout = lowering.layouts[array];
  layout.base = lowering.setUp.lookupOrDefault(array.getBase());
  layout.tables = array.getRows();
  for (OpFoldResult stride : array.getStrides()) {
    if (auto value = dyn_cast<Value>(stride))
      layout.strides.push_back(
          freeze(emitter, lowering.setUp.lookupOrDefault(value)));
    else
      layout.strides.push_back(*getConstantIntValue(stride));
  }
  Type element = getElementTypeOrSelf(array.getElementType());
  layout.alignment = array.getAlignment().value_or(
      DataLayout::closest(array).getTypeABIAlignment(element));
}

/// Carves all buffers, for all threads, out of one allocation.
Outcome RegionEmitter::withBuffers() {
  emitter.setLoc(region.getLoc());
  SmallVector<std::pair<BufferOp, Index>> offsets;
  Index bytes;
  for (BufferOp buffer : region.getBody().getOps<BufferOp>()) {
    const Box &box = lowering.program.boxes.at(buffer);
    int64_t size =
        llvm::PowerOf2Ceil(getByteSize(buffer, buffer.getElementType()));
    Layout &layout = lowering.layouts[buffer];
    layout.alignment = std::min(size, cacheLine);
    layout.origin.resize(box.lower.size());
    layout.strides.resize(box.lower.size());
    Index stride = size;
    for (size_t dim : llvm::reverse(llvm::seq(box.lower.size()))) {
      layout.origin[dim] = emitter.evaluate(box.lower[dim]);
      layout.strides[dim] = stride;
      Value extent = emitter.materialize(emitter.evaluate(box.upper[dim]) -
                                         layout.origin[dim] + 1);
      stride =
          emitter.binary<arith::MulIOp>(emitter.materialize(stride), extent);
    }
    offsets.emplace_back(buffer, bytes + bufferMargin);
    Index own = emitter.min(emitVolume(emitter, box, size), 2 * maxBufferBytes);
    bytes = bytes +
            emitter.floorDivide(own + cacheLine, cacheLine) * cacheLine +
            2 * bufferMargin;
  }
  if (offsets.empty())
    return emitStatements();

  if (lowering.program.usesThreads) {
    lowering.bytesPerThread = bytes;
    Value threads = emitMaxThreads(emitter);
    bytes = emitter.binary<arith::MulIOp>(emitter.materialize(bytes), threads);
  }
  Value total = emitter.materialize(bytes + cacheLine);
  Value fits = emitter.compare(CmpIPredicate::sle, total,
                               emitter.constant(maxBufferBytes));
  return when(fits, [&] {
    Value memory = emitLibraryCall(emitter, Function::Malloc, total);
    Value address =
        emitter.pure<LLVM::PtrToIntOp>(Type(emitter.getI64Type()), memory);
    Value exists =
        emitter.compare(CmpIPredicate::ne, address, emitter.constant(0));
    return when(exists, [&] {
      Value negated = emitter.materialize(Index(address) * -1);
      Index padding = emitter.binary<arith::AndIOp>(
          negated, emitter.constant(cacheLine - 1));
      for (auto [buffer, offset] : offsets)
        lowering.layouts[buffer].base =
            offsetPointer(emitter, memory, padding + offset);
      Outcome outcome = emitStatements();
      emitLibraryCall(emitter, Function::Free, memory);
      return outcome;
    });
  });
}

void RegionEmitter::addAliasScopes() {
  auto domain = LLVM::AliasScopeDomainAttr::get(emitter.getContext());
  SmallVector<std::pair<Layout *, Attribute>> written;
  SmallVector<StorageOp> storages = region.getStorage();
  llvm::erase_if(storages, llvm::IsaPred<ScalarOp>);
  for (StorageOp storage : storages) {
    if (llvm::none_of(storage.getHandle().getUsers(), llvm::IsaPred<WriteOp>))
      continue;
    auto scope = LLVM::AliasScopeAttr::get(domain);
    LLVM::NoAliasScopeDeclOp::create(emitter, scope);
    written.emplace_back(&lowering.layouts[storage], scope);
    written.back().first->scopes = emitter.getArrayAttr(scope);
  }
  for (StorageOp storage : storages) {
    Layout &layout = lowering.layouts[storage];
    SmallVector<Attribute> others;
    for (auto [owner, scope] : written)
      if (owner != &layout)
        others.push_back(scope);
    if (!others.empty())
      layout.otherScopes = emitter.getArrayAttr(others);
  }
}

Outcome RegionEmitter::emitStatements() {
  addAliasScopes();
  Copy last = emitLoops(lowering);
  emitter.setLoc(region.getLoc());
  Outcome outcome = {emitter.constant(1, emitter.getI1Type())};
  for (Value scalar : region.getBody().getTerminator()->getOperands())
    outcome.push_back(last.getScalar(emitter, scalar.getDefiningOp()));
  return outcome;
}

void RegionEmitter::emitFallback(const Outcome &outcome) {
  Region &original = region.getFallback();
  Value declined = emitter.negate(outcome.front());
  auto results = emitter.when(declined, ArrayRef(outcome).drop_front(), [&] {
    if (original.empty()) {
      // Only an allocation can have failed, and there is nothing else to run.
      LLVM::Trap::create(emitter);
      return Outcome(llvm::drop_begin(outcome));
    }
    if (original.hasOneBlock()) {
      auto yield = cast<YieldOp>(original.front().getTerminator());
      Outcome values = yield.getValues();
      yield.erase();
      emitter.getInsertionBlock()->getOperations().splice(
          emitter.getInsertionPoint(), original.front().getOperations());
      return values;
    }
    return Outcome(execute(emitter, original).getResults());
  });
  IRRewriter(emitter.getContext()).replaceOp(region, results);
}

LogicalResult RegionEmitter::emit(bool report, ArrayRef<ParamOp> tinySizes) {
  Operation *before = region->getPrevNode();
  Outcome outcome = emitSetUp(region.getBody().begin());
  size_t size = 0;
  for (Operation *op = region->getPrevNode(); op != before;
       op = op->getPrevNode())
    op->walk([&](Operation *) { ++size; });
  if (size > maxEmittedOps && !region.getFallback().empty()) {
    while (region->getPrevNode() != before)
      region->getPrevNode()->erase();
    return failure();
  }

  addCompactCopy(region, tinySizes);
  emitter.setLoc(region.getLoc());
  if (report)
    emitReport(emitter, outcome.front());
  if (matchPattern(outcome.front(), m_One()))
    IRRewriter(emitter.getContext())
        .replaceOp(region, ArrayRef(outcome).drop_front());
  else
    emitFallback(outcome);
  return success();
}

/// Returns why the region could not be lowered, or nothing.
static std::optional<std::string> lower(RegionOp region, uint64_t budget,
                                        bool report, bool wantsCompactCopy) {
  Model model(region, budget);
  FailureOr<Program> program = buildProgram(model);
  if (failed(program))
    return model.hasFailed() ? model.getIsl().describeFailure()
                             : "a constant is too large for 64-bit indices";

  SmallVector<Function> needed;
  if (!region.getBody().getOps<BufferOp>().empty())
    needed.append({Function::Malloc, Function::Free});
  if (program->usesThreads)
    needed.append(
        {Function::MaxThreads, Function::ThreadNumber, Function::Errno});
  if (report)
    needed.push_back(Function::Dprintf);
  for (Function function : needed)
    if (!canCall(region->getParentOfType<ModuleOp>(), function))
      return "the module has its own meaning for the name of a library "
             "function that the loops need";

  if (failed(RegionEmitter(region, *program)
                 .emit(report, wantsCompactCopy ? findTinySizes(model)
                                                : SmallVector<ParamOp>())))
    return "the new code would have more than " +
           std::to_string(maxEmittedOps) + " ops";
  return std::nullopt;
}

namespace {
struct Lower : scop::impl::ScopLowerBase<Lower> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<std::pair<RegionOp, bool>> regions;
    getOperation().walk([&](RegionOp region) {
      regions.emplace_back(region, deservesCompactCopy(region));
    });
    for (auto [region, wantsCompactCopy] : regions) {
      std::optional<std::string> obstacle =
          lower(region, budget, report, wantsCompactCopy);
      if (!obstacle)
        continue;
      if (region.getFallback().empty()) {
        region.emitOpError("cannot be lowered: ") << *obstacle;
        return signalPassFailure();
      }
      if (auto note = remark::missed(
              region.getLoc(),
              remark::RemarkOpts::name("NotLowered").category("scop-lower")))
        note << remark::reason("{0}", *obstacle);
      region.restoreOriginal();
    }
  }
};

struct PrintLoops : scop::impl::ScopPrintLoopsBase<PrintLoops> {
  void runOnOperation() override {
    getOperation().walk([&](RegionOp region) {
      Model model(region);
      llvm::errs() << printLoops(model) << '\n';
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
