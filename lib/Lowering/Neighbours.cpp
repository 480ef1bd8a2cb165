#include "Neighbours.h"

#include "ScopDialect/Analysis/Accesses.h"

using namespace mlir;
using namespace mlir::scop;

int64_t scop::getOffsetFromWrite(Model &model, AccessOp read) {
  StmtOp statement = read.getStatement();
  // { [counters] -> [last subscript] }
  auto getLast = [&](AccessOp access) {
    return sliceRange(model.getRelation(access),
                      access.getStorage().getRank() - 1, 1)
        .apply_domain(model.getCounters(access.getStatement()));
  };
  for (AccessOp write : getWrites(model, read.getStorage())) {
    unsigned depth = model.getCommonDepth(statement, write.getStatement());
    if (depth != model.getCommonDepth(statement, statement) ||
        depth !=
            model.getCommonDepth(write.getStatement(), write.getStatement()))
      continue;
    isl::set offsets =
        getLast(write).reverse().apply_range(getLast(read)).deltas();
    if (auto least = getConstantMin(offsets, 0);
        least && least == getConstantMax(offsets, 0))
      return *least;
  }
  return 0;
}

bool scop::mayBeBatched(Model &model, AccessOp access) {
  StmtOp statement = access.getStatement();
  unsigned depth = model.getCommonDepth(statement, statement);
  auto inLoop = llvm::filter_to_vector(
      getAccesses(model, access.getStorage()), [&](AccessOp other) {
        return model.getCommonDepth(other.getStatement(), statement) == depth;
      });
  for (AccessOp write : inLoop)
    for (AccessOp other : inLoop)
      if (write.isWrite() &&
          !getConflicts(model, write, other)
               .is_disjoint(model.getTogether(write.getStatement(),
                                              other.getStatement(), depth - 1))
               .is_true())
        return false;
  return true;
}
