// Runs a loop on OpenMP threads.

#include "Checks.h"
#include "Runtime.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::scop;

/// Several pieces for each thread even out triangles.
static constexpr int64_t piecesPerThread = 4;

/// Fewer ops than this, a vector counting as one, are done before other threads
/// have woken and fetched their data.
static constexpr int64_t minSharedOps = 1 << 17;

/// The instances that make so many ops.
static int64_t getMinSharedInstances(const Node &loop) {
  unsigned lanes = 1;
  auto findLanes = [&](this auto &findLanes, const Node &node) -> void {
    lanes = std::max(lanes, node.marks.lanes);
    for (const Node &child : node.children)
      findLanes(child);
  };
  findLanes(loop);
  int64_t ops = 1;
  for (Operation *statement : loop.statements) {
    constexpr int64_t opsPerCall = 40;
    int64_t own = 0;
    statement->walk([&](Operation *op) {
      own += isa<CallOpInterface>(op) ? opsPerCall * lanes : 1;
    });
    ops = std::max(ops, own);
  }
  return minSharedOps * lanes / ops;
}

static Value askOpenMp(Emitter &emitter, Function function) {
  return arith::ExtUIOp::create(emitter, emitter.getI64Type(),
                                emitLibraryCall(emitter, function, {}));
}

/// Points the buffers that only `loop` uses at the running thread's own.
static void privatizeBuffers(Lowering &lowering, const Node &loop) {
  Emitter &emitter = lowering.emitter;
  if (lowering.bytesPerThread == Index(0))
    return;
  Value thread = askOpenMp(emitter, Function::ThreadNumber);
  Value offset = emitter.binary<arith::MulIOp>(
      thread, emitter.materialize(lowering.bytesPerThread));
  for (BufferOp buffer :
       loop.statements.front()->getBlock()->getOps<BufferOp>())
    if (loop.privateBuffers.contains(buffer)) {
      Value &base = lowering.layouts[buffer].base;
      base = offsetPointer(emitter, base, offset);
    }
}

static Value loadCode(Emitter &emitter, Value pointer) {
  return LLVM::LoadOp::create(emitter, emitter.getI32Type(), pointer,
                              sizeof(int), /*isVolatile=*/true);
}

static void storeCode(Emitter &emitter, Value code, Value pointer) {
  LLVM::StoreOp::create(emitter, code, pointer, sizeof(int),
                        /*isVolatile=*/true);
}

Value scop::emitMaxThreads(Emitter &emitter) {
  // The first call starts the runtime, which changes `errno`.
  Value own = emitLibraryCall(emitter, Function::Errno, {});
  Value code = loadCode(emitter, own);
  Value threads = askOpenMp(emitter, Function::MaxThreads);
  storeCode(emitter, code, own);
  return threads;
}

/// Runs `work` on a thread of the team. Each has its own `errno`, so what it
/// sets goes to `shared`. All set the same value, if any.
static void shareErrno(Emitter &emitter, Value shared,
                       function_ref<void()> work) {
  if (!shared)
    return work();
  Value own = emitLibraryCall(emitter, Function::Errno, {}),
        zero = emitter.constant(0, emitter.getI32Type());
  storeCode(emitter, zero, own);
  work();
  Value code = loadCode(emitter, own);
  emitter.when(emitter.compare(arith::CmpIPredicate::ne, code, zero), {}, [&] {
    storeCode(emitter, code, shared);
    return SmallVector<Value>();
  });
}

/// `sharedErrno` is null if the loop sets none.
static void emitTeam(Lowering &lowering, const Node &loop, const Index &first,
                     const Index &last, int64_t grain, Value sharedErrno,
                     function_ref<void(const Index &, const Index &)> body) {
  Emitter &emitter = lowering.emitter;
  Value grains = emitter.materialize(
      emitter.floorDivide(emitter.max(last - first + grain, 0), grain));
  Value pieces = emitter.materialize(emitter.min(
      Index(askOpenMp(emitter, Function::MaxThreads)) * piecesPerThread,
      grains));
  Value zero = emitter.constant(0), one = emitter.constant(1);

  auto limit = [&](const Index &count) {
    return emitter.materialize(emitter.min(count, INT32_MAX));
  };
  Value trips = limit(last - first + 1);
  Value instances = emitter.binary<arith::MulIOp>(
      trips, limit(emitVolume(emitter, loop.work)));
  omp::ParallelOperands clauses;
  clauses.ifExpr = emitter.isAtMost(getMinSharedInstances(loop), instances);
  auto team = omp::ParallelOp::create(emitter, clauses);
  Emitter::Scope inTeam(emitter, &team.getRegion().emplaceBlock());
  llvm::SaveAndRestore shared(lowering.layouts);
  privatizeBuffers(lowering, loop);

  auto sharing = omp::WsloopOp::create(emitter);
  // A loop that runs again and again gives each thread the same data each time.
  // Others hand out their pieces on demand.
  bool isRepeated = loop.depth > 0;
  sharing.setScheduleKind(isRepeated ? omp::ClauseScheduleKind::Static
                                     : omp::ClauseScheduleKind::Dynamic);
  sharing.setNowait(true);
  omp::TerminatorOp::create(emitter);
  Emitter::Scope inSharing(emitter, &sharing.getRegion().emplaceBlock());

  omp::LoopNestOperands bounds;
  bounds.loopLowerBounds = {zero};
  bounds.loopUpperBounds = {pieces};
  bounds.loopSteps = {one};
  Block &block =
      omp::LoopNestOp::create(emitter, bounds).getRegion().emplaceBlock();
  Value piece = block.addArgument(emitter.getI64Type(), emitter.getLoc());
  Emitter::Scope inLoop(emitter, &block);
  if (isRepeated) {
    // Pieces from both ends alternate, so that equal shares of them are equal
    // work.
    Index half = emitter.floorDivide(piece, 2);
    Value isOdd = emitter.isAtMost(half * 2 + 1, piece);
    Value mirrored = emitter.materialize(Index(pieces) - 1 - half);
    piece = emitter.select(isOdd, mirrored, emitter.materialize(half));
  }
  auto getStart = [&](const Index &number) {
    Value scaled =
        emitter.binary<arith::MulIOp>(emitter.materialize(number), grains);
    return first +
           Index(emitter.binary<arith::DivUIOp>(scaled, pieces)) * grain;
  };
  Index start = getStart(piece), next = getStart(Index(piece) + 1);
  Index end = emitter.min(next - 1, last);
  shareErrno(emitter, sharedErrno, [&] { body(start, end); });
  omp::YieldOp::create(emitter, ValueRange());
}

void scop::emitThreads(Lowering &lowering, const Node &loop, const Index &first,
                       const Index &last, int64_t grain,
                       function_ref<void(const Index &, const Index &)> body) {
  // The runtime may change the caller's `errno` while it waits for the others,
  // so the value is kept elsewhere until they are done.
  Emitter &emitter = lowering.emitter;
  Value own = emitLibraryCall(emitter, Function::Errno, {});
  Value code = loadCode(emitter, own);
  if (llvm::none_of(loop.statements, [](Operation *op) {
        return cast<StmtOp>(op).hasEffects();
      })) {
    emitTeam(lowering, loop, first, last, grain, nullptr, body);
    return storeCode(emitter, code, own);
  }
  Value stack = LLVM::StackSaveOp::create(emitter, own.getType());
  Value shared = LLVM::AllocaOp::create(emitter, own.getType(), code.getType(),
                                        emitter.constant(1), sizeof(int));
  storeCode(emitter, code, shared);
  emitTeam(lowering, loop, first, last, grain, shared, body);
  storeCode(emitter, loadCode(emitter, shared), own);
  LLVM::StackRestoreOp::create(emitter, stack);
}
