// Finds the nests, and puts those that can be modelled into regions.

#include "BlockLoop.h"
#include "GuardedLoops.h"
#include "ScopDialect/Raising/Passes.h"
#include "Sequences.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Remarks.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPRAISE
#include "ScopDialect/Raising/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

static constexpr unsigned maxDepth = 8;
static constexpr unsigned maxOps = 6000;

/// The innermost frame of an inlined location that is not in a library header.
static Location getUserLocation(Location loc) {
  auto call = dyn_cast<CallSiteLoc>(loc);
  if (!call)
    return loc;
  Location callee = getUserLocation(call.getCallee());
  auto line = callee->findInstanceOf<FileLineColLoc>();
  StringRef file = line ? line.getFilename().getValue() : "";
  bool isLibrary = file.empty() || file.starts_with("/usr/") ||
                   file.contains("/include/c++/");
  return isLibrary ? getUserLocation(call.getCaller()) : callee;
}

/// The loops that `op` itself stands for.
static unsigned countLoops(Operation *op) {
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return linalgOp.getNumLoops();
  if (auto parallel = dyn_cast<affine::AffineParallelOp>(op))
    return parallel.getNumDims();
  if (isa<scf::ParallelOp, scf::ForallOp>(op))
    return cast<LoopLikeOpInterface>(op).getLoopInductionVars()->size();
  return isa<scf::ForOp, scf::WhileOp, affine::AffineForOp, LLVM::MemsetOp,
             LLVM::MemcpyOp, LLVM::MemmoveOp>(op);
}

static unsigned getDepth(Operation *op) {
  unsigned inner = 0;
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps())
      inner = std::max(inner, getDepth(&child));
  return countLoops(op) + inner;
}

static unsigned getDepth(CFGLoop &loop) {
  unsigned inner = 0;
  for (CFGLoop *child : loop)
    inner = std::max(inner, getDepth(*child));
  for (Block *block : loop.getBlocks())
    for (Operation &op : *block)
      inner = std::max(inner, getDepth(&op));
  return 1 + inner;
}

/// What can be seen without evaluating anything.
static std::optional<Refusal> screen(Location loc, unsigned depth,
                                     ArrayRef<Operation *> ops) {
  std::optional<Refusal> refusal;
  unsigned size = 0;
  for (Operation *op : ops)
    op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
      ++size;
      if (!refusal)
        refusal = findObstacle(inner);
    });
  if (refusal)
    return refusal;
  if (depth > maxDepth || size > maxOps)
    return Refusal{loc,
                   llvm::formatv("the nest has more than {0} levels or {1} ops",
                                 maxDepth, maxOps),
                   "split it into smaller nests"};
  if (getByteSize(ops.front(), IndexType::get(loc.getContext())) != 8 ||
      getByteSize(ops.front(), LLVM::LLVMPointerType::get(loc.getContext())) !=
          8)
    return Refusal{loc, "the target's pointers or indices are not 64 bits", ""};
  return std::nullopt;
}

static void report(const Refusal &refusal) {
  if (auto note = remark::missed(
          getUserLocation(refusal.loc),
          remark::RemarkOpts::name("NotRaised").category("scop-raise"))) {
    note << remark::reason("{0}", refusal.reason);
    if (!refusal.suggestion.empty())
      note << remark::suggest("{0}", refusal.suggestion);
  }
}

static void report(RegionOp region) {
  auto count = [&](auto matches) {
    return llvm::count_if(region.getBody(), matches);
  };
  remark::analysis(region.getLoc(),
                   remark::RemarkOpts::name("Raised").category("scop-raise"))
      << remark::metric("statements", count(llvm::IsaPred<StmtOp>))
      << remark::metric("arrays", count(llvm::IsaPred<ArrayOp>))
      << remark::metric("scalars", count(llvm::IsaPred<ScalarOp>))
      << remark::metric("parameters", count(llvm::IsaPred<ParamOp>))
      << remark::metric("checks", count([](Operation &op) {
                          return op.hasTrait<OpTrait::ScopCheck>();
                        }));
}

namespace {
struct Raise : scop::impl::ScopRaiseBase<Raise> {
  using Base::Base;

  void runOnOperation() override;

  void visit(Operation *op);
  void visit(Region &region);
  bool raise(Operation *op);
  bool raise(CFGLoop &loop, const DominanceInfo &dominance);
  /// See `Modeler`. A remark tells the outcome.
  RegionOp model(OpBuilder &builder, Location loc, TypeRange types, Reader read,
                 bool isSequence = false);
  LogicalResult model(Nest &nest, Reader read, bool opensGuards,
                      uint64_t &left);

  /// The variables that are declared inside raised nests.
  SetVector<Value> scopedVariables;
};
} // namespace

void Raise::runOnOperation() {
  visit(getOperation());
  // A model has no lifetime markers, so these must last the whole function.
  for (Value variable : scopedVariables.takeVector())
    for (Operation *user : llvm::make_early_inc_range(variable.getUsers()))
      if (isa<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp>(user))
        user->erase();
}

LogicalResult Raise::model(Nest &nest, Reader read, bool opensGuards,
                           uint64_t &left) {
  OpBuilder builder(&getContext());
  Location loc = nest.region.getLoc();
  builder.createBlock(&nest.region.getModel());
  YieldOp::create(builder, loc, ValueRange());
  builder.createBlock(&nest.region.getFallback());
  FailureOr<SmallVector<Value>> results = read(nest, builder);
  if (failed(results))
    return failure();
  YieldOp::create(builder, loc, *results);

  dropHints(nest);
  replaceAllocations(nest);
  splitPairs(nest);
  settleContraction(nest);
  if (failed(normalizeLoops(nest)) || failed(lowerMemRefs(nest)))
    return failure();
  nest.evaluator.findReloads();
  unswapBuffers(nest);
  if (failed(expandMemoryIntrinsics(nest)))
    return failure();
  gatherRowLoads(nest);
  if (opensGuards) {
    dropRepeatedTests(nest);
    openGuardedLoops(nest, findGuardedLoops(nest, sinkTests));
  }
  specialize(nest);

  if (failed(dropReleases(nest)) || failed(splitFlatLoops(nest)) ||
      failed(orderCalls(nest)) || failed(collectAssertions(nest)))
    return failure();
  return buildModel(nest, minDepth, left);
}

RegionOp Raise::model(OpBuilder &builder, Location loc, TypeRange types,
                      Reader read, bool isSequence) {
  std::optional<Refusal> first;
  uint64_t left = budget;
  // Each attempt takes less for granted than the one before.
  for (bool opensGuards = true, isCautious = false;;) {
    auto region = RegionOp::create(builder, getUserLocation(loc), types,
                                   builder.getArrayAttr({}));
    Nest nest(region, isCautious);
    nest.wrapsRows = wrapRows;
    LogicalResult result = model(nest, read, opensGuards, left);
    region.getFallback().dropAllReferences();
    if (succeeded(result)) {
      region.getFallback().getBlocks().clear();
      scopedVariables.insert_range(nest.scopedVariables);
      if (!isSequence)
        report(region);
      return region;
    }
    region->dropAllReferences();
    region.erase();
    opensGuards = false;
    if (nest.hasGuardedLoops)
      continue;
    first = first.value_or(*nest.refusal);
    if (!first->invitesCaution || std::exchange(isCautious, true))
      break;
  }
  if (isSequence)
    remark::analysis(
        loc, remark::RemarkOpts::name("NotFused").category("scop-raise"))
        << remark::reason("not fused with the next nest: {0}", first->reason);
  else
    report(*first);
  return nullptr;
}

bool Raise::raise(Operation *op) {
  unsigned depth = getDepth(op);
  if (depth < minDepth)
    return false;
  if (std::optional<Refusal> refusal = screen(op->getLoc(), depth, op)) {
    report(*refusal);
    return false;
  }
  OpBuilder builder(op);
  RegionOp region =
      model(builder, op->getLoc(), op->getResultTypes(),
            [&](Nest &, OpBuilder &inner) {
              return SmallVector<Value>(inner.clone(*op)->getResults());
            });
  if (!region)
    return false;
  op->replaceAllUsesWith(region);
  Block *original = builder.createBlock(&region.getFallback());
  op->moveBefore(original, original->end());
  YieldOp::create(builder, region.getLoc(), op->getResults());
  return true;
}

bool Raise::raise(CFGLoop &loop, const DominanceInfo &dominance) {
  unsigned depth = getDepth(loop);
  if (depth < minDepth)
    return false;
  SmallVector<Operation *> ops;
  for (Block *block : loop.getBlocks())
    llvm::append_range(ops, llvm::make_pointer_range(*block));
  std::optional<Refusal> refusal = screen(getLocation(loop), depth, ops);
  if (refusal || (refusal = screenEntries(loop))) {
    report(*refusal);
    return false;
  }

  LoopBoundary boundary(loop);
  boundary.findFailures(loop);
  return raiseBlocks(loop, boundary, dominance, getLocation(loop),
                     [&](auto &&...arguments) { return model(arguments...); });
}

void Raise::visit(Region &region) {
  if (!region.empty() && !region.hasOneBlock()) {
    DominanceInfo dominance;
    CFGLoopInfo loops(dominance.getDomTree(&region));
    // Outer loops come first, and take the blocks of inner ones with them.
    SmallVector<CFGLoop *> all = loops.getLoopsInPreorder();
    llvm::erase_if(all, [&](CFGLoop *loop) {
      return isForStridedArrays(loop->getHeader(), dominance);
    });
    for (CFGLoop *loop : all)
      if (loop->getHeader()->getParent() == &region)
        raise(*loop, dominance);
  }
  for (Block &block : region)
    for (Operation &op : llvm::make_early_inc_range(block))
      visit(&op);
  if (sequences)
    joinSequences(region, [&](auto &&...arguments) {
      return model(arguments..., /*isSequence=*/true);
    });
}

void Raise::visit(Operation *op) {
  auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
  if (isa<RegionOp>(op) || (function && function.getOptimizeNone()) ||
      (op->getNumRegions() != 0 && countLoops(op) != 0 && raise(op)))
    return;
  for (Region &region : op->getRegions())
    visit(region);
}
