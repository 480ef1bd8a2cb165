// LLVM turns `if (x < c[i]) c[i] = x` in a loop into a phi that mirrors the
// element, and a store on one path. That the two agree follows by induction.

#include "ScopDialect/Analysis/ValueFlow.h"
#include "Support.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::scop;

static bool mayWrite(Operation *op, Value array) {
  return op
      ->walk([&](WriteOp write) {
        return write.getHandle() == array ? WalkResult::interrupt()
                                          : WalkResult::advance();
      })
      .wasInterrupted();
}

namespace {
/// Follows the paths through one statement backwards.
struct Tracer {
  /// Names the element.
  AccessOp place;
  /// The read of the scalar, which is taken to give the element's old value.
  Value assumed;
  bool usedAssumption = false;

  bool isAtPlace(Operation *op) {
    auto access = dyn_cast<AccessOp>(op);
    return access && access.getHandle() == place.getHandle() &&
           !access.getAddress() &&
           access.getRelationAttr() == place.getRelationAttr();
  }
  /// Whether the element holds `value` at `end` in `block`.
  bool holds(Value value, Block *block, Block::iterator end);
};
} // namespace

bool Tracer::holds(Value value, Block *block, Block::iterator end) {
  for (Operation &op : llvm::reverse(llvm::make_range(block->begin(), end))) {
    if (isAtPlace(&op) && cast<AccessOp>(op).getValue() == value)
      return true;
    if (auto branch = dyn_cast<scf::IfOp>(op);
        branch && value.getDefiningOp() == branch)
      return llvm::all_of(branch->getRegions(), [&](Region &arm) {
        Operation *yield = arm.front().getTerminator();
        return holds(yield->getOperand(cast<OpResult>(value).getResultNumber()),
                     &arm.front(), yield->getIterator());
      });
    if (mayWrite(&op, place.getHandle()))
      return false;
  }
  Operation *parent = block->getParentOp();
  if (!isa<StmtOp>(parent))
    return holds(value, parent->getBlock(), parent->getIterator());
  usedAssumption = true;
  return value == assumed;
}

/// Whether an instance between the two of a pair writes the element.
///   pairs: { Read[j] -> Write[i] }    elements: { Read[j] -> A[a] }
static bool isClobbered(Model &model, StmtOp reader, StmtOp writer,
                        const isl::map &pairs, StorageOp array,
                        const isl::map &elements) {
  return llvm::any_of(getWrites(model, array), [&](AccessOp rival) {
    StmtOp owner = rival.getStatement();
    return !elements.apply_range(model.getElements(rival).reverse())
                .intersect(model.getOrder(owner, reader).reverse())
                .is_disjoint(pairs.apply_range(model.getOrder(writer, owner)))
                .is_true();
  });
}

/// The statements that may have stored the value of `source`, each with
/// { Read[j] -> Statement[i] }. A value from outside the region, such as the
/// first one of a minimum, may have been stored just before.
static SmallVector<std::pair<StmtOp, isl::map>>
findStorers(Model &model, StmtOp reader, Link source) {
  StmtOp writer = source.other.getStatement();
  SmallVector<std::pair<StmtOp, isl::map>> storers = {
      {writer, source.instances}};
  auto before = dyn_cast_if_present<StmtOp>(writer->getPrevNode());
  if (!before || writer->isAncestor(
                     source.other.getValue().getParentBlock()->getParentOp()))
    return storers;
  unsigned depth = model.getCommonDepth(before, before);
  if (model.getCommonDepth(before, writer) != depth)
    return storers;
  isl::map pairs =
      source.instances.apply_range(model.getTogether(writer, before, depth));
  if (pairs.is_single_valued().is_true() &&
      pairs.is_subset(model.getOrder(before, reader).reverse()).is_true() &&
      source.instances.domain().is_subset(pairs.domain()).is_true())
    storers.emplace_back(before, pairs);
  return storers;
}

/// { Read[j] -> A[a] }: the elements that hold what `read` gets, or null.
static isl::map findMirror(Model &model, AccessOp read, ArrayRef<Link> sources,
                           StorageOp array) {
  StmtOp reader = read.getStatement();
  isl::map elements, assumed;
  for (Link source : sources) {
    if (source.other.getStatement() == reader &&
        source.other->isBeforeInBlock(read))
      return {};
    isl::map own;
    for (auto [storer, pairs] : findStorers(model, reader, source))
      for (AccessOp place : storer.getAccesses()) {
        Tracer tracer{place, read.getValue()};
        if (!own.is_null() || place.getStorage() != array ||
            model.isPartial(place) ||
            place.getValue().getType() != array.getElementType() ||
            !tracer.holds(source.other.getValue(), storer.getBody(),
                          storer.getBody()->end()))
          continue;
        own = pairs.apply_range(model.getRelation(place));
        if (isClobbered(model, reader, storer, pairs, array, own))
          return {};
        if (tracer.usedAssumption)
          assumed = model.getRelation(place);
      }
    if (own.is_null())
      return {};
    accumulate(elements, own);
  }
  if (findSingleFunction(elements).is_null() ||
      (!assumed.is_null() && !assumed.is_equal(elements).is_true()))
    return {};
  return elements;
}

bool scop::reloadFromMirror(Model &model, AccessOp read,
                            ArrayRef<Link> sources) {
  for (Link source : sources)
    for (AccessOp store : source.other.getStatement().getAccesses()) {
      StorageOp array = store.getStorage();
      if (!store.isWrite() || store.isCertain() || store.getAddress() ||
          array.getElementType() != read.getValue().getType() ||
          llvm::any_of(
              llvm::make_range(read->getBlock()->begin(), read->getIterator()),
              [&](Operation &op) { return mayWrite(&op, array.getHandle()); }))
        continue;
      isl::map elements = findMirror(model, read, sources, array);
      if (elements.is_null())
        continue;
      model.redirect(read, array, elements);
      return true;
    }
  return false;
}
