// Cuts a statement into the backward slices of its effects.

#include "Support.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPSPLIT
#include "ScopDialect/Transforms/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;
using llvm::BitVector;

namespace {
/// Finds the parts of one statement. Sets of ops are sets of positions in the
/// body, and an op with regions goes as a whole.
class Splitter {
public:
  Splitter(Model &model, StmtOp statement);

  /// In an order in which they may run; empty if there is just one effect.
  SmallVector<BitVector> findParts();

private:
  unsigned getPosition(Operation *op) const {
    return positions.lookup(body.findAncestorOpInBlock(*op));
  }
  /// Orders each slice that has the op at `first` before each with `second`.
  void order(unsigned first, unsigned second);
  void orderAccesses();

  Model &model;
  StmtOp statement;
  Block &body;
  DenseMap<Operation *, unsigned> positions;
  /// The ops that must not be duplicated, and those with side effects.
  SmallVector<unsigned> unique, effects;
  /// For each effect, the ops that it needs, and the slices that cannot run
  /// before it.
  SmallVector<BitVector> slices, followers;
};
} // namespace

Splitter::Splitter(Model &model, StmtOp statement)
    : model(model), statement(statement), body(*statement.getBody()) {
  unsigned size = body.getOperations().size();
  SmallVector<BitVector> needs(size, BitVector(size));
  BitVector reads(size);
  for (auto [position, op] : llvm::enumerate(body)) {
    positions[&op] = position;
    needs[position].set(position);
    bool writes = false, hasEffect = false;
    op.walk([&](Operation *inner) {
      writes |= isa<WriteOp>(inner);
      hasEffect |= !isa<AccessOp>(inner) && !isMemoryEffectFree(inner) &&
                   !inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
      for (Value operand : inner->getOperands())
        if (Operation *source = operand.getDefiningOp();
            source && source->getBlock() == &body)
          needs[position] |= needs[positions.lookup(source)];
    });
    reads[position] = isa<ReadOp>(op);
    // Reads, their conversions and index arithmetic are cheap to repeat.
    bool isConversion =
        isa<LLVM::SExtOp, LLVM::ZExtOp, LLVM::FPExtOp, LLVM::FNegOp,
            arith::ExtSIOp, arith::ExtUIOp, arith::ExtFOp, arith::NegFOp>(op);
    bool computes =
        !isa<ReadOp>(op) && !isConversion && needs[position].anyCommon(reads);
    if (computes || hasEffect || op.getNumRegions() != 0 ||
        isa<LLVM::FreezeOp>(op))
      unique.push_back(position);
    if (hasEffect && !op.hasAttr(unorderedAttrName))
      effects.push_back(position);
    if (writes || hasEffect)
      slices.push_back(needs[position]);
  }
}

void Splitter::order(unsigned first, unsigned second) {
  BitVector later(slices.size());
  for (auto [index, slice] : llvm::enumerate(slices))
    later[index] = slice[second];
  for (auto [index, slice] : llvm::enumerate(slices))
    if (slice[first])
      followers[index] |= later;
}

void Splitter::orderAccesses() {
  SmallVector<AccessOp> accesses = statement.getAccesses();
  for (auto [index, first] : llvm::enumerate(accesses))
    for (AccessOp second : llvm::drop_begin(accesses, index + 1)) {
      if (first.getHandle() != second.getHandle() ||
          !(first.isWrite() || second.isWrite()) ||
          model.getElements(first)
              .is_disjoint(model.getElements(second))
              .is_true())
        continue;
      order(getPosition(first), getPosition(second));
      // A scalar would keep the parts in one loop anyway.
      if (isa<ScalarOp>(first.getStorage()))
        order(getPosition(second), getPosition(first));
    }
}

SmallVector<BitVector> Splitter::findParts() {
  unsigned count = slices.size();
  if (count < 2)
    return {};
  followers.assign(count, BitVector(count));
  for (unsigned index : llvm::seq(count))
    followers[index].set(index);
  for (unsigned position : unique)
    order(position, position);
  for (auto [first, second] :
       llvm::zip(effects, llvm::drop_begin(effects, !effects.empty())))
    order(first, second);
  orderAccesses();
  for (unsigned via : llvm::seq(count))
    for (BitVector &row : followers)
      if (row[via])
        row |= followers[via];

  // Each part is a cycle of the order: the first one that waits for no other.
  SmallVector<BitVector> parts;
  BitVector pending(count, true);
  while (pending.any()) {
    unsigned next = *llvm::find_if(pending.set_bits(), [&](unsigned index) {
      return llvm::all_of(pending.set_bits(), [&](unsigned other) {
        return !followers[other][index] || followers[index][other];
      });
    });
    BitVector &part = parts.emplace_back(positions.size());
    for (unsigned other : llvm::seq(count))
      if (pending[other] && followers[other][next]) {
        part |= slices[other];
        pending.reset(other);
      }
  }
  return parts;
}

static void keepOnly(StmtOp statement, const BitVector &part) {
  unsigned position = part.size();
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*statement.getBody())))
    if (!part[--position])
      op.erase();
}

static void split(Model &model) {
  unsigned added = 0;
  for (StmtOp statement : model.getRegion().getStatements()) {
    SmallVector<BitVector> parts = Splitter(model, statement).findParts();
    if (parts.size() < 2 || model.hasFailed())
      continue;
    ScheduleNode schedule = model.getSchedule();
    StmtOp last = statement;
    for (const BitVector &part : llvm::drop_begin(parts)) {
      StmtOp copy = model.cloneStatement(statement, model.getDomain(statement));
      keepOnly(copy, part);
      schedule.insertAfter(std::exchange(last, copy), copy,
                           model.getName(copy));
      ++added;
    }
    keepOnly(statement, parts.front());
    schedule.clearMarks();
    model.setSchedule(schedule);
  }
  reportCounts(model, "scop-split", {{"added", added}});
}

namespace {
struct SplitPass : scop::impl::ScopSplitBase<SplitPass> {
  using Base::Base;
  void runOnOperation() override {
    transformRegions(getOperation(), "scop-split", budget, split);
  }
};
} // namespace
