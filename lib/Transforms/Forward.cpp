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
  /// Returns why `read` of a scalar stays, if it does.
  StringRef forward(AccessOp read);
  void run();

  Model &model;
  unsigned reloaded = 0, recomputed = 0;
};
} // namespace

StringRef Forwarder::forward(AccessOp read) {
  auto replace = [&](Value value) {
    read.getValue().replaceAllUsesWith(value);
    read.erase();
    ++recomputed;
    return StringRef();
  };
  Neighbours sources = findSources(model, read);
  if (sources.links.empty())
    return "nothing defines it";
  Value first = sources.links.front().other.getValue();
  if (isInvariant(first) && llvm::all_of(sources.links, [&](Link &source) {
        return isSameValue(source.other.getValue(), first);
      }))
    return replace(
        matchPattern(first, m_Constant())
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

  if (sources.links.size() > 1)
    return "it has several definitions, and no one element holds them all";
  // An op may trap on an undefined operand.
  if (!model.getDomain(read.getStatement()).is_subset(defined).is_true())
    return "it is undefined in some instances";
  OperandTree tree(model, read, sources.links.front());
  if (StringRef refusal = tree.plan(); !refusal.empty())
    return refusal;
  return replace(tree.build());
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
