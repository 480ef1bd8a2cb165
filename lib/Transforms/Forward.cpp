// Brings values to the statements that use them without a scalar.

#include "OperandTree.h"
#include "Support.h"
#include "mlir/IR/Matchers.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPFORWARD
#include "ScopDialect/Transforms/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

namespace {
struct Forwarder {
  StringRef replace(AccessOp read, Value value);
  /// Returns why `read` of a scalar stays, if it does.
  StringRef forward(AccessOp read);
  /// Recomputes what `buffer` holds at each of its reads, or else at none.
  bool bypass(BufferOp buffer);
  void run();

  Model &model;
  unsigned reloaded = 0, recomputed = 0;
  /// Peeling doubles the code, so it happens once.
  bool hasPeeled = false;
};
} // namespace

StringRef Forwarder::replace(AccessOp read, Value value) {
  read.getValue().replaceAllUsesWith(value);
  read.erase();
  ++recomputed;
  return {};
}

StringRef Forwarder::forward(AccessOp read) {
  Neighbours sources = findSources(model, read);
  if (sources.links.empty())
    return "nothing defines it";
  Value first = sources.links.front().other.getValue();
  if (isInvariant(first) && llvm::all_of(sources.links, [&](Link &source) {
        return isSameValue(source.other.getValue(), first);
      }))
    return replace(
        read, matchPattern(first, m_Constant())
                  ? OpBuilder(read).clone(*first.getDefiningOp())->getResult(0)
                  : first);

  SmallVector<Holder> holders;
  // Invariant values are the dearest to look for, so they go last.
  llvm::partition(sources.links, [](Link &source) {
    return !isInvariant(source.other.getValue());
  });
  for (auto &[write, instances] : sources.links) {
    SmallVector<Holder> more =
        findHolders(model, read, write.getValue(), write.getStatement(),
                    instances, isMemory);
    if (more.empty()) {
      holders.clear();
      break;
    }
    holders.append(more);
  }
  isl::set defined =
      model.getRelation(read).domain().subtract(sources.unmatched);
  if (std::optional<Holder> holder = chooseHolder(holders, defined)) {
    model.redirect(read, holder->storage, holder->elements);
    ++reloaded;
    return {};
  }

  if (sources.unmatched.is_empty().is_true() &&
      reloadFromMirror(model, read, sources.links)) {
    ++reloaded;
    return {};
  }

  if (!hasPeeled && peelFirstRow(model, read, sources.links)) {
    hasPeeled = true;
    return {};
  }
  if (sources.links.size() > 1)
    return "it has several definitions, and no one element holds them all";
  // An op may trap on an undefined operand.
  if (!model.getDomain(read.getStatement()).is_subset(defined).is_true())
    return "it is undefined in some instances";
  OperandTree tree(model, read, sources.links.front());
  if (StringRef refusal = tree.plan(); !refusal.empty())
    return refusal;
  return replace(read, tree.build());
}

bool Forwarder::bypass(BufferOp buffer) {
  // More would repeat what the buffer is there to save.
  constexpr size_t maxReads = 2;
  SmallVector<AccessOp> reads = getReads(model, buffer),
                        writes = getWrites(model, buffer);
  auto isPlain = [&](AccessOp access) {
    return model.isPlain(access) &&
           access.getValue().getType() == buffer.getElementType();
  };
  if (reads.empty() || reads.size() > maxReads || writes.size() != 1 ||
      !isPlain(writes.front()) || !llvm::all_of(reads, isPlain))
    return false;
  SmallVector<OperandTree, maxReads> trees;
  for (AccessOp read : reads) {
    Neighbours sources = findSources(model, read);
    if (read.getStatement() == writes.front().getStatement() ||
        sources.links.size() != 1 || !sources.unmatched.is_empty().is_true() ||
        !sources.links.front().instances.is_injective().is_true() ||
        !trees.emplace_back(model, read, sources.links.front()).plan().empty())
      return false;
  }
  for (auto [read, tree] : llvm::zip(reads, trees))
    replace(read, tree.build());
  return true;
}

void Forwarder::run() {
  llvm::StringMap<StringRef> refusals;
  // A value that rotates through phis leaves one of them in each round.
  for (bool changed = true; changed && !model.hasFailed();) {
    changed = false;
    ScheduleNode schedule = model.getSchedule();
    for (ScheduleNode *leaf : schedule.getLeaves())
      for (AccessOp read : leaf->statement.getAccesses()) {
        StorageOp scalar = read.getStorage();
        if (read.isWrite() || !isa<ScalarOp>(scalar) || model.hasFailed())
          continue;
        StringRef refusal = refusals[scalar.getName()] = forward(read);
        changed |= refusal.empty();
      }
    for (BufferOp buffer : model.getRegion().getBody().getOps<BufferOp>())
      changed |= bypass(buffer);
    if (changed) {
      sweep(model);
      clearLoopMarks(model);
    }
  }
  for (ScalarOp scalar : model.getRegion().getBody().getOps<ScalarOp>())
    if (StringRef refusal = refusals.lookup(scalar.getName()); !refusal.empty())
      reportRefusal(model, "scop-forward", "NotForwarded", scalar,
                    [&] { return refusal.str(); });
  reportCounts(model, "scop-forward",
               {{"reloaded", reloaded}, {"recomputed", recomputed}});
}

namespace {
struct ForwardPass : scop::impl::ScopForwardBase<ForwardPass> {
  using Base::Base;
  void runOnOperation() override {
    transformRegions(getOperation(), "scop-forward", budget,
                     [](Model &model) { Forwarder{model}.run(); });
  }
};
} // namespace
