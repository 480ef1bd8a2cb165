// Removes what has no effect, one access at a time: of two equal writes, each
// is useless only while the other stays.

#include "ScopDialect/Transforms/Merge.h"
#include "Support.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPSIMPLIFY
#include "ScopDialect/Transforms/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

/// A stand-in for an undefined value; null if the type has none.
static Value createZero(Operation *before, Type type) {
  OpBuilder builder(before);
  if (isa<LLVM::LLVMPointerType>(type))
    return LLVM::ZeroOp::create(builder, before->getLoc(), type);
  Type element = getElementTypeOrSelf(type);
  if (!element.isSignlessIntOrIndexOrFloat() || !builder.getZeroAttr(type))
    return nullptr;
  return arith::ConstantOp::create(builder, before->getLoc(),
                                   builder.getZeroAttr(type));
}

/// Drops statements without instances, and accesses that no instance makes.
static unsigned dropEmpty(Model &model) {
  unsigned count = 0;
  for (StmtOp statement : model.getRegion().getStatements()) {
    if (model.getDomain(statement).is_empty().is_true()) {
      model.eraseStatement(statement);
      ++count;
      continue;
    }
    for (AccessOp access : statement.getAccesses()) {
      if (!model.getRelation(access).is_empty().is_true())
        continue;
      if (!access.isWrite()) {
        Value zero = createZero(access, access.getValue().getType());
        if (!zero)
          continue;
        access.getValue().replaceAllUsesWith(zero);
      }
      access.erase();
      ++count;
    }
  }
  return count;
}

/// Whether, within one instance, an access between `first` and `last` that
/// `counts` may touch what `first` does. Both are in the same block.
static bool isTouchedBetween(Model &model, AccessOp first, AccessOp last,
                             function_ref<bool(AccessOp)> counts) {
  auto visit = [&](AccessOp other) {
    bool touches = other.getStorage() == first.getStorage() && counts(other) &&
                   !model.getElements(other)
                        .is_disjoint(model.getElements(first))
                        .is_true();
    return touches ? WalkResult::interrupt() : WalkResult::advance();
  };
  return first->getBlock()
      ->walk(std::next(first->getIterator()), last->getIterator(), visit)
      .wasInterrupted();
}

/// Calls `combine` on pairs of like accesses in one block, the earlier first.
/// It returns the one that it made unnecessary, or null.
static unsigned
combinePairs(Model &model, function_ref<AccessOp(AccessOp, AccessOp)> combine) {
  unsigned count = 0;
  for (StmtOp statement : model.getRegion().getStatements()) {
    SmallVector<AccessOp> accesses = statement.getAccesses();
    for (auto [index, first] : llvm::enumerate(accesses))
      for (AccessOp &last : llvm::drop_begin(accesses, index + 1)) {
        if (!first || !last || first.getHandle() != last.getHandle() ||
            first->getBlock() != last->getBlock() ||
            first.getAddress() != last.getAddress() ||
            first.getValue().getType() != last.getValue().getType())
          continue;
        if (AccessOp spare = combine(first, last)) {
          (spare == first ? first : last) = nullptr;
          spare.erase();
          ++count;
        }
      }
  }
  return count;
}

/// Replaces reads of what the instance has just read or written.
static unsigned reuseValues(Model &model) {
  return combinePairs(model, [&](AccessOp first, AccessOp last) -> AccessOp {
    if (last.isWrite() || first.getRelationAttr() != last.getRelationAttr() ||
        isTouchedBetween(model, first, last, llvm::IsaPred<WriteOp>))
      return nullptr;
    last.getValue().replaceAllUsesWith(first.getValue());
    return last;
  });
}

/// Makes one write of two that store the same value to the same element.
static unsigned coalesceWrites(Model &model) {
  return combinePairs(model, [&](AccessOp first, AccessOp last) -> AccessOp {
    if (!first.isWrite() || !last.isWrite() || first.getAddress() ||
        !isSameValue(first.getValue(), last.getValue()))
      return nullptr;
    isl::map both = model.getRelation(first).unite(model.getRelation(last));
    if (findSingleFunction(both).is_null() ||
        isTouchedBetween(model, first, last, [](AccessOp) { return true; }))
      return nullptr;
    model.setRelation(last, both);
    return first;
  });
}

/// Whether `write` is all that its statement does, and depends on no write in
/// a loop around it. Without the latter, dropping the last iteration of a
/// recurrence would make the one before it useless, and so on without end.
static bool canShrinkAround(Model &model, AccessOp write) {
  StmtOp statement = write.getStatement();
  auto isInSharedLoop = [&](AccessOp other) {
    return model.getCommonDepth(statement, other.getStatement()) > 0;
  };
  return !statement.hasEffects() &&
         llvm::all_of(statement.getAccesses(), [&](AccessOp access) {
           if (access.isWrite())
             return access == write;
           return llvm::none_of(getWrites(model, access.getStorage()),
                                isInSharedLoop);
         });
}

/// Removes the instances of writes that `findUseless` gives. Relations stay
/// total and domains convex, so a write that is useless in part may stay whole.
static unsigned
removeWrites(Model &model,
             function_ref<isl::set(Model &, AccessOp)> findUseless) {
  unsigned count = 0;
  for (StmtOp statement : model.getRegion().getStatements())
    for (AccessOp write : statement.getAccesses()) {
      if (!write.isWrite() || model.hasFailed())
        continue;
      isl::set useless = findUseless(model, write);
      if (!useless.is_empty().is_false())
        continue;
      isl::set rest =
          model.getRelation(write).domain().subtract(useless).coalesce();
      if (rest.is_empty().is_true())
        write.erase();
      else if (isConvex(rest) && canShrinkAround(model, write))
        restateDomain(model, statement, rest);
      else
        continue;
      ++count;
    }
  return count;
}

/// Whether each instance of `write` reads its element first.
static bool isUpdate(Model &model, AccessOp write) {
  for (AccessOp read : write.getStatement().getAccesses()) {
    if (read == write)
      break;
    if (!read.isWrite() && read.getHandle() == write.getHandle() &&
        model.getElements(write).is_subset(model.getElements(read)).is_true())
      return true;
  }
  return false;
}

/// Cheap tests that spare most writes to arrays the dataflow analysis.
static bool mayBeOverwrittenUnread(Model &model, AccessOp write) {
  // Unless its statement can shrink, the write must go as a whole, so others
  // must overwrite even its last instances.
  bool mustGoWhole = !canShrinkAround(model, write), isOverwritten = false;
  isl::set last = model.getElements(write).range();
  for (AccessOp other : getWrites(model, write.getStorage())) {
    if (!other.isCertain() || (mustGoWhole && other == write))
      continue;
    bool sharesBody =
        other != write && other.getStatement() == write.getStatement();
    if (!sharesBody && isUpdate(model, other))
      continue;
    if (mustGoWhole)
      last = last.subtract(model.getElements(other).range());
    isOverwritten = isOverwritten ||
                    getConflicts(model, write, other).is_empty().is_false();
  }
  return isOverwritten && (!mustGoWhole || last.is_empty().is_true());
}

static isl::set findUnreadInstances(Model &model, AccessOp write) {
  isl::set instances = model.getRelation(write).domain();
  StorageOp storage = write.getStorage();
  if (isLiveOut(storage) && !mayBeOverwrittenUnread(model, write))
    return isl::set::empty(instances.space());
  return instances.subtract(
      findDemand(model, write, getAccesses(model, storage)).getLive());
}

/// Shrinks statements all of whose writes are partial.
static unsigned shrinkDomains(Model &model) {
  unsigned count = 0;
  for (StmtOp statement : model.getRegion().getStatements()) {
    auto writes =
        llvm::filter_to_vector(statement.getAccesses(), llvm::IsaPred<WriteOp>);
    auto isPartial = [&](AccessOp write) { return model.isPartial(write); };
    if (statement.hasEffects() || !llvm::all_of(writes, isPartial))
      continue;
    isl::set domain = model.getDomain(statement);
    isl::set needed = isl::set::empty(domain.space());
    for (AccessOp write : writes)
      needed = needed.unite(model.getRelation(write).domain());
    needed = needed.coalesce();
    if (countOf(needed.n_basic_set()) <= countOf(domain.n_basic_set()) &&
        domain.is_subset(needed).is_false()) {
      restateDomain(model, statement, needed);
      ++count;
    }
  }
  return count;
}

static void simplify(Model &model) {
  unsigned empty = 0, reused = 0, coalesced = 0, redundant = 0, overwritten = 0,
           swept = 0, shrunk = 0, merged = 0;
  auto getTotal = [&] {
    return empty + reused + coalesced + redundant + overwritten + shrunk +
           merged;
  };
  // Each step runs again until all have run since the last change. Stores of
  // known values go before overwritten ones, which keeps the first of two equal
  // writes: the one that no guard has narrowed.
  std::function<void()> steps[] = {
      [&] { empty += dropEmpty(model); },
      [&] { reused += reuseValues(model); },
      [&] { coalesced += coalesceWrites(model); },
      [&] { redundant += removeWrites(model, findRedundantInstances); },
      [&] { shrunk += shrinkDomains(model); },
      [&] { merged += mergeStatements(model); },
      [&] { overwritten += removeWrites(model, findUnreadInstances); }};
  relateParams(model);
  swept += sweep(model);
  for (unsigned next = 0, idle = 0;
       idle < std::size(steps) && !model.hasFailed(); ++next) {
    unsigned before = getTotal();
    steps[next % std::size(steps)]();
    idle = getTotal() == before ? idle + 1 : 0;
    if (idle == 0)
      swept += sweep(model);
  }
  if (getTotal() > 0)
    clearLoopMarks(model);
  reportCounts(model, "scop-simplify",
               {{"empty", empty},
                {"reused", reused},
                {"coalesced", coalesced},
                {"redundant", redundant},
                {"overwritten", overwritten},
                {"shrunk", shrunk},
                {"merged", merged},
                {"swept", swept}});
}

namespace {
struct SimplifyPass : scop::impl::ScopSimplifyBase<SimplifyPass> {
  using Base::Base;
  void runOnOperation() override {
    transformRegions(getOperation(), "scop-simplify", budget, simplify);
  }
};
} // namespace
