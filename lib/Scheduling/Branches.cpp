#include "Branches.h"

#include "Forms.h"
#include "Pieces.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "ScopDialect/Analysis/OpCost.h"
#include "ScopDialect/Support/Relations.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::scop;

/// A longer arm is cheaper to jump over than to run for nothing.
static constexpr size_t maxArmOps = 24;

static bool isOnlyInBranches(Operation *op) {
  do
    op = op->getParentOp();
  while (isa<scf::IfOp>(op));
  return isa<StmtOp>(op);
}

/// Replaces `branch` with one that has another result, and writes that after
/// it.
static void writeAfter(scf::IfOp branch, WriteOp write, Value ifTrue,
                       Value ifFalse) {
  OpBuilder builder(branch);
  SmallVector<Type> types(branch.getResultTypes());
  types.push_back(ifTrue.getType());
  auto wider =
      scf::IfOp::create(builder, branch.getLoc(), types, branch.getCondition());
  Value values[] = {ifTrue, ifFalse};
  for (auto [from, to, value] :
       llvm::zip(branch->getRegions(), wider->getRegions(), values)) {
    to.takeBody(from);
    scf::IfOp::ensureTerminator(to, builder, branch.getLoc());
    Operation *yield = to.front().getTerminator();
    yield->insertOperands(yield->getNumOperands(), value);
  }
  write->moveAfter(wider);
  write.getValueMutable().assign(wider.getResults().back());
  branch.replaceAllUsesWith(wider.getResults().drop_back());
  branch.erase();
}

void scop::sinkWrite(WriteOp write, Value otherwise) {
  while (auto branch = dyn_cast<scf::IfOp>(write->getParentOp())) {
    bool isFirst = write->getBlock() == branch.thenBlock();
    writeAfter(branch, write, isFirst ? write.getValue() : otherwise,
               isFirst ? otherwise : write.getValue());
  }
}

ReadOp scop::findOldValue(AccessOp write) {
  StmtOp statement = write.getStatement();
  if (!write.isWrite() || write.getAddress() || !isOnlyInBranches(write) ||
      !write.getValue().getType().isIntOrFloat())
    return nullptr;
  ReadOp found;
  bool isBefore = true;
  for (AccessOp access : statement.getAccesses()) {
    if (access == write)
      isBefore = false;
    else if (access.getHandle() == write.getHandle() && access.isWrite())
      return nullptr;
    else if (isBefore && access.isCertain() &&
             access.getHandle() == write.getHandle() &&
             access.getRelationAttr() == write.getRelationAttr() &&
             access.getValue().getType() == write.getValue().getType())
      found = cast<ReadOp>(*access);
  }
  return found;
}

static WriteOp getLastWrite(Block *arm) {
  if (arm)
    for (Operation &op : llvm::reverse(arm->without_terminator()))
      if (!isMemoryEffectFree(&op))
        return dyn_cast<WriteOp>(op);
  return nullptr;
}

/// Where both arms end by writing one element, writes it after the branch.
static bool mergeWrites(StmtOp statement) {
  return statement
      .walk([](scf::IfOp branch) {
        WriteOp first = getLastWrite(branch.thenBlock()),
                second = getLastWrite(branch.elseBlock());
        if (!first || !second || first.getAddress() || second.getAddress() ||
            first.getHandle() != second.getHandle() ||
            first.getRelationAttr() != second.getRelationAttr() ||
            first.getValue().getType() != second.getValue().getType())
          return WalkResult::advance();
        writeAfter(branch, first, first.getValue(), second.getValue());
        second.erase();
        return WalkResult::interrupt();
      })
      .wasInterrupted();
}

/// The instances in which `access` stays among the elements that the region
/// touches whatever the data; for a write, among those that it writes.
static isl::set getHarmless(Model &model, AccessOp access) {
  isl::map strays = model.getElements(access);
  for (AccessOp other : getAccesses(model, access.getStorage()))
    if (other.isCertain() && (other.isWrite() || !access.isWrite()))
      strays = subtractRange(strays, model.getElements(other).range());
  return model.getDomain(access.getStatement()).subtract(strays.domain());
}

/// Moves the reads that are harmless in every instance in front of their
/// branches, unless they must follow a write.
static bool hoistReads(Model &model, StmtOp statement) {
  bool changed = false;
  SmallPtrSet<Value, 4> written;
  for (AccessOp access : statement.getAccesses())
    if (access.isWrite()) {
      written.insert(access.getHandle());
    } else if (!access.isCertain() && !access.getAddress() &&
               isOnlyInBranches(access) &&
               !written.contains(access.getHandle()) &&
               model.getDomain(statement)
                   .is_subset(getHarmless(model, access))
                   .is_true()) {
      access->moveBefore(statement.getBody()->findAncestorOpInBlock(*access));
      changed = true;
    }
  return changed;
}

static bool isFlat(scf::IfOp branch) {
  size_t count = 0;
  return !branch
              .walk([&](Operation *op) {
                auto read = dyn_cast<ReadOp>(op);
                bool fits =
                    isa<scf::YieldOp>(op) ||
                    (isa<scf::IfOp>(op) &&
                     llvm::all_of(op->getResultTypes(),
                                  std::mem_fn(&Type::isIntOrIndexOrFloat))) ||
                    (read && !read.getAddress()) ||
                    (op->getNumRegions() == 0 && isPure(op) && isCheap(op));
                return fits && ++count <= maxArmOps ? WalkResult::advance()
                                                    : WalkResult::interrupt();
              })
              .wasInterrupted();
}

/// The outermost branches that could run both their arms.
static SmallVector<scf::IfOp> findFlat(StmtOp statement) {
  return llvm::filter_to_vector(statement.getBody()->getOps<scf::IfOp>(),
                                isFlat);
}

static void flatten(scf::IfOp outermost) {
  outermost.walk([](scf::IfOp branch) {
    for (Region &arm : branch->getRegions())
      for (Operation &op : llvm::make_early_inc_range(arm.getOps()))
        if (!isa<scf::YieldOp>(op))
          op.moveBefore(branch);
    OpBuilder builder(branch);
    for (OpResult result : branch.getResults())
      result.replaceAllUsesWith(builder.createOrFold<arith::SelectOp>(
          branch.getLoc(), branch.getCondition(),
          branch.thenYield().getOperand(result.getResultNumber()),
          branch.elseYield().getOperand(result.getResultNumber())));
    branch.erase();
  });
}

static bool flattenIn(Model &model, StmtOp statement) {
  bool changed = hoistReads(model, statement);
  while (mergeWrites(statement))
    changed = true;
  isl::set domain = model.getDomain(statement), harmless = domain;
  for (AccessOp write : statement.getAccesses())
    if (ReadOp old = write.isCertain() ? nullptr : findOldValue(write);
        old && domain.is_subset(getHarmless(model, write)).is_true()) {
      sinkWrite(cast<WriteOp>(*write), old);
      changed = true;
    }
  SmallVector<scf::IfOp> branches = findFlat(statement);
  for (scf::IfOp branch : branches)
    branch.walk([&](AccessOp read) {
      harmless = harmless.intersect(getHarmless(model, read));
    });
  harmless = harmless.coalesce();
  if (branches.empty() || countOf(harmless.n_basic_set()) != 1)
    return changed;

  // The other instances, mostly a first row and column, keep their branches.
  SmallVector<isl::set> parts = getConvexParts(domain.subtract(harmless));
  parts.insert(parts.begin(), harmless);
  if (parts.size() > 1)
    statement = divide(model, statement, parts).front();
  llvm::for_each(findFlat(statement), flatten);
  return true;
}

LogicalResult scop::flattenBranches(Draft &draft) {
  unsigned depth = draft.statement.getBody()->getNumArguments();
  bool changed = false;
  for (StmtOp statement : draft.model.getRegion().getStatements())
    if (statement.getBody()->getNumArguments() == depth &&
        !statement.getBody()->getOps<scf::IfOp>().empty())
      changed |= flattenIn(draft.model, statement);
  return success(changed);
}
