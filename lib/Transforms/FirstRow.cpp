// Where a row starts from what the one before has stored, LLVM carries that
// value around the outer loop, and gets the first from before the nest. Once
// the first row is apart, the others can read the element again.

#include "OperandTree.h"
#include "ScopDialect/Transforms/Remapping.h"
#include "Support.h"

using namespace mlir;
using namespace mlir::scop;

/// Whether `loop` begins with these values of all counters down to its own.
static bool beginsWith(Model &model, const ScheduleNode &loop,
                       const isl::set &first) {
  isl::set all = first;
  unsigned depth = getRank(first);
  for (const ScheduleNode *leaf : loop.getLeaves())
    all = all.unite(model.getCounters(leaf->statement, depth).range());
  isl::map toOuter = sliceRange(getIdentity(all.coalesce()), 0, depth - 1);
  return first.is_subset(toOuter.reverse().lexmin().range()).is_true();
}

/// Gives `instances` a copy of `statement`, which follows it in `root`.
static StmtOp splitOff(Model &model, ScheduleNode &root, StmtOp statement,
                       const isl::set &instances) {
  StmtOp copy = model.cloneStatement(statement, instances);
  restateDomain(model, statement,
                model.getDomain(statement).subtract(instances).coalesce());
  root.insertAfter(statement, copy, model.getName(copy));
  return copy;
}

/// Gives the iterations in `first` copies of the statements of `loop`, in
/// place. Returns the body of the loop with only those.
static ScheduleNode separate(Model &model, const ScheduleNode &loop,
                             const isl::set &first) {
  ScheduleNode root = model.getSchedule(), row = loop;
  unsigned depth = getRank(first);
  SmallVector<StmtOp> absent, copies;
  for (ScheduleNode *leaf : row.getLeaves()) {
    StmtOp statement = leaf->statement;
    isl::set own =
        model.getCounters(statement, depth).intersect_range(first).domain();
    if (!own.is_empty().is_false()) {
      absent.push_back(statement);
      continue;
    }
    StmtOp copy = copies.emplace_back(splitOff(model, root, statement, own));
    *leaf = ScheduleNode::leaf(
        copy,
        withDomainName(leaf->counters.project_out(isl::dim::out, depth - 1, 1),
                       model.getName(copy)));
  }
  for (StmtOp statement : absent)
    row.erase(statement);
  model.setSchedule(root);
  giveOwnScalars(model, copies, depth);
  return row;
}

bool scop::peelFirstRow(Model &model, AccessOp read, ArrayRef<Link> sources) {
  if (sources.size() != 2)
    return false;
  StmtOp reader = read.getStatement();
  unsigned depth = model.getCommonDepth(reader, reader);
  auto getDepth = [&](Link source) {
    return model.getCommonDepth(source.other.getStatement(), reader);
  };
  auto [entry, carried] = std::ranges::minmax(sources, {}, getDepth);
  Value value = carried.other.getValue();
  if (getDepth(entry) + 1 != depth || getDepth(carried) != depth ||
      !isFormula(value))
    return false;
  ScheduleNode root = model.getSchedule();
  const ScheduleNode &loop = *root.findParent(reader);
  isl::set first = entry.instances.domain().apply(model.getCounters(reader));
  if (llvm::all_of(loop.children, std::mem_fn(&ScheduleNode::isLeaf)) ||
      !beginsWith(model, loop, first))
    return false;
  // Without an element that holds it, each part can at least compute it.
  if (findHolders(model, read, value, carried.other.getStatement(),
                  carried.instances, isMemory)
          .empty())
    splitOff(model, root, reader, entry.instances.domain());
  else
    root.insertBefore(loop, separate(model, loop, first).children);
  model.setSchedule(root);
  return true;
}
