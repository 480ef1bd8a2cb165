// Keeps in registers what one iteration of a loop writes and the next ones
// read.

#include "Copies.h"
#include "ScopDialect/Analysis/Accesses.h"
#include "ScopDialect/Scheduling/Locality.h"

using namespace mlir;
using namespace mlir::scop;

/// `write` is in the innermost loop, which has `depth` loops around it.
static void carry(Model &model, AccessOp write, unsigned depth) {
  StmtOp statement = write.getStatement();
  StorageOp array = write.getStorage();
  isl::map counters = model.getCounters(statement),
           outer = sliceRange(counters, 0, depth);
  isl::map elements = model.getRelation(write);
  if (!outer.flat_range_product(elements).is_injective().is_true())
    return;
  auto rivals =
      llvm::filter_to_vector(getWrites(model, array), [&](AccessOp other) {
        return other != write &&
               model.getCommonDepth(other.getStatement(), statement) > depth;
      });
  // Another write does no harm if it only replaces what `read` has just got.
  auto isUndisturbed = [&](AccessOp read) {
    return llvm::all_of(rivals, [&](AccessOp rival) {
      return rival->getBlock() == read->getBlock() &&
             read->isBeforeInBlock(rival) && model.isPlain(rival) &&
             rival.getRelationAttr() == read.getRelationAttr();
    });
  };
  if (llvm::none_of(statement.getAccesses(), isUndisturbed))
    return;
  // { S[i] -> S[the instance before it in the loop] }
  isl::map previous =
      outer.apply_range(outer.reverse())
          .intersect(model.getOrder(statement, statement).reverse())
          .apply_range(counters)
          .lexmax()
          .apply_range(counters.reverse());
  isl::set firsts = model.getDomain(statement).subtract(previous.domain());

  // Each round finds the read of what the last one had an iteration before.
  Value latest = write.getValue();
  for (bool found = true; std::exchange(found, false) && !model.hasFailed();)
    for (AccessOp read : statement.getAccesses()) {
      if (read == write)
        break;
      if (read.getStorage() != array || !model.isPlain(read) ||
          read.isWrite() || !isUndisturbed(read))
        continue;
      isl::map own = model.getRelation(read);
      if (previous.is_empty().is_true() ||
          !own.intersect_domain(previous.domain())
               .is_equal(previous.apply_range(elements))
               .is_true() ||
          // The loop may write such an element only before it is read.
          !own.apply_range(model.getRelation(write).reverse())
               .intersect(outer.apply_range(outer.reverse()))
               .is_subset(model.getOrder(statement, statement).reverse())
               .is_true())
        continue;

      Location loc = read.getLoc();
      ScalarOp scalar =
          model.createScalar(loc, "carried", array.getElementType(), true);
      isl::map start = own.intersect_domain(firsts).apply_domain(outer);
      StmtOp load = createCopy(model, loc, "Load", start.domain().coalesce(),
                               {array, start},
                               {scalar, isl::map::from_domain(start.domain())});
      insertBefore(model, {statement, depth}, nestPoints(model, load, depth));
      model.redirect(
          read, scalar,
          withRangeName(isl::map::from_domain(own.domain()), scalar.getName()));
      auto builder = OpBuilder::atBlockEnd(statement.getBody());
      model.createWrite(builder, loc, std::exchange(latest, read.getValue()),
                        scalar);
      elements = own;
      found = rivals.empty();
      break;
    }
}

void scop::carryValues(Model &model) {
  SmallVector<StmtOp> statements;
  auto visit = [&](this auto &visit, const ScheduleNode &loop,
                   bool isInTile) -> void {
    for (const ScheduleNode &child : loop.children)
      if (!child.isLeaf())
        visit(child, isInTile || child.marks.lanes * child.marks.copies > 1);
      else if (isInTile && !loop.marks.any())
        statements.push_back(child.statement);
  };
  visit(model.getSchedule(), false);
  for (StmtOp statement : statements)
    for (AccessOp write : statement.getAccesses())
      if (write.isWrite() && !isa<ScalarOp>(write.getStorage()) &&
          model.isPlain(write) &&
          llvm::any_of(statement.getAccesses(), [&](AccessOp read) {
            return !read.isWrite() && read.getHandle() == write.getHandle() &&
                   read.getRelationAttr() != write.getRelationAttr();
          }))
        carry(model, write, model.getCommonDepth(statement, statement) - 1);
}
