#include "Branches.h"
#include "Copies.h"
#include "ScopDialect/Scheduling/Locality.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::scop;

namespace {
/// Accesses to one element per iteration of the loops around a scope.
struct Accumulator {
  SmallVector<AccessOp> accesses;
  /// { [outer counters] -> A[a] }
  isl::map element;
  bool isUpdated = false;
};

/// A scope is the body of the innermost marked loop, or a single loop in it.
class Promoter {
public:
  explicit Promoter(Model &model) : model(model) {}

  void visit(ScheduleNode &parent, unsigned depth);

private:
  void promoteIn(std::vector<ScheduleNode> &scope, unsigned depth,
                 bool onlyReads = false);
  std::optional<Accumulator> find(AccessOp seed, ArrayRef<AccessOp> all,
                                  unsigned depth);
  void promote(const Accumulator &accumulator, std::vector<ScheduleNode> &scope,
               unsigned depth);
  isl::map getTouched(AccessOp access, unsigned depth);

  Model &model;
  DenseMap<Operation *, isl::map> counters;
};
} // namespace

/// { [outer counters] -> A[a] }
isl::map Promoter::getTouched(AccessOp access, unsigned depth) {
  return model.getElements(access).apply_domain(
      sliceRange(counters.lookup(access.getStatement()), 0, depth));
}

/// Skips `write` if the element has those bits, as it does if the source never
/// wrote it.
static void writeOnlyIfChanged(Model &model, AccessOp write,
                               const isl::map &element) {
  ImplicitLocOpBuilder builder(write.getLoc(), write);
  Value value = write.getValue();
  Type bits = builder.getIntegerType(value.getType().getIntOrFloatBitWidth());
  Value now = builder.createOrFold<arith::BitcastOp>(bits, value);
  Value before = builder.createOrFold<arith::BitcastOp>(
      bits,
      model.createRead(builder, write.getLoc(), write.getStorage(), element));
  Value differs =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, now, before);
  auto branch =
      scf::IfOp::create(builder, LLVM::FreezeOp::create(builder, differs));
  write->moveBefore(branch.thenYield());
}

std::optional<Accumulator> Promoter::find(AccessOp seed, ArrayRef<AccessOp> all,
                                          unsigned depth) {
  isl::map used = getTouched(seed, depth);
  isl::multi_aff function = findSingleFunction(used);
  if (function.is_null())
    return std::nullopt;
  isl::map element = isl::map::from_multi_aff(function);

  Accumulator accumulator{{}, element};
  SmallVector<std::pair<AccessOp, isl::map>> others;
  for (AccessOp access : all) {
    if (access.getHandle() != seed.getHandle())
      continue;
    isl::map touched = getTouched(access, depth);
    if ((access.isCertain() || findOldValue(access)) &&
        access.getValue().getType() == seed.getStorage().getElementType() &&
        touched.is_subset(element).is_true()) {
      accumulator.accesses.push_back(access);
      used = used.unite(touched);
    } else {
      others.emplace_back(access, touched);
    }
  }
  bool isUpdated = accumulator.isUpdated = llvm::any_of(
      accumulator.accesses, [](AccessOp access) { return access.isWrite(); });
  if (!llvm::is_contained(accumulator.accesses, seed) ||
      !llvm::all_of(others, [&](std::pair<AccessOp, isl::map> &other) {
        return (!isUpdated && !other.first.isWrite()) ||
               other.second.is_disjoint(used).is_true();
      }))
    return std::nullopt;
  return accumulator;
}

void Promoter::promote(const Accumulator &accumulator,
                       std::vector<ScheduleNode> &scope, unsigned depth) {
  AccessOp first = accumulator.accesses.front();
  StorageOp array = first.getStorage();
  Location loc = first.getLoc();
  // The outer iterations that read the old value, and those that write.
  isl::set loads = isl::set::empty(accumulator.element.space().domain());
  isl::set stores = loads, initialized = loads;
  isl::set mayStores = loads;
  for (AccessOp access : accumulator.accesses) {
    isl::set iterations = getTouched(access, depth).domain();
    if (!access.isWrite()) {
      loads = loads.unite(iterations.subtract(initialized));
    } else if (!access.isCertain()) {
      sinkWrite(cast<WriteOp>(*access), findOldValue(access));
      mayStores = mayStores.unite(iterations);
    } else {
      stores = stores.unite(iterations);
      if (getRangeRank(counters.lookup(access.getStatement())) == depth)
        initialized = initialized.unite(iterations);
    }
  }

  ScalarOp scalar =
      model.createScalar(loc, "sum", array.getElementType(), true);
  for (AccessOp access : accumulator.accesses)
    model.redirect(
        access, scalar,
        withRangeName(isl::map::from_domain(model.getRelation(access).domain()),
                      scalar.getName()));

  auto addCopy = [&](isl::set iterations, bool isLoad, bool isConditional) {
    if (iterations.is_empty().is_true())
      return;
    Side inArray{array, accumulator.element},
        inScalar{scalar, isl::map::from_domain(iterations)};
    StmtOp copy =
        createCopy(model, loc, isLoad ? "Load" : "Store", iterations.coalesce(),
                   isLoad ? inArray : inScalar, isLoad ? inScalar : inArray);
    if (isConditional)
      writeOnlyIfChanged(
          model, copy.getAccesses().back(),
          withDomainName(accumulator.element, model.getName(copy)));
    counters[copy] = getPoints(model, copy);
    scope.insert(isLoad ? scope.begin() : scope.end(),
                 ScheduleNode::leaf(copy, counters[copy]));
  };
  addCopy(loads, true, false);
  addCopy(stores, false, false);
  addCopy(mayStores.subtract(stores), false, true);
}

void Promoter::promoteIn(std::vector<ScheduleNode> &scope, unsigned depth,
                         bool onlyReads) {
  SmallVector<AccessOp> accesses;
  for (ScheduleNode &node : scope)
    for (ScheduleNode *leaf : node.getLeaves()) {
      counters[leaf->statement] = leaf->counters;
      llvm::append_range(accesses, leaf->statement.getAccesses());
    }
  for (AccessOp access : accesses) {
    bool isRepeated = getRangeRank(counters[access.getStatement()]) > depth;
    // LLVM hoists the reads of arrays that the scope does not write by itself.
    bool isWritten = llvm::any_of(accesses, [&](AccessOp other) {
      return other.isWrite() && other.getHandle() == access.getHandle();
    });
    if (!isWritten || !isRepeated || isa<ScalarOp>(access.getStorage()))
      continue;
    if (std::optional<Accumulator> accumulator = find(access, accesses, depth);
        accumulator && !(onlyReads && accumulator->isUpdated))
      promote(*accumulator, scope, depth);
  }
}

/// `depth` loops are around the children of `parent`.
void Promoter::visit(ScheduleNode &parent, unsigned depth) {
  if (parent.marks.any() &&
      llvm::none_of(parent.children, std::mem_fn(&ScheduleNode::hasMarks)))
    promoteIn(parent.children, depth);
  std::vector<ScheduleNode> children;
  for (ScheduleNode &child : parent.children) {
    std::vector<ScheduleNode> scope = {std::move(child)};
    // The lanes of an innermost vector loop can share only what they read.
    bool isVector =
        scope[0].marks.lanes > 1 && !scope[0].marks.parallel &&
        llvm::all_of(scope[0].children, std::mem_fn(&ScheduleNode::isLeaf));
    if (!scope[0].isLeaf() && (isVector || !scope[0].hasMarks()))
      promoteIn(scope, depth, isVector);
    for (ScheduleNode &node : scope) {
      if (!node.isLeaf())
        visit(node, depth + 1);
      children.push_back(std::move(node));
    }
  }
  parent.children = std::move(children);
}

void scop::promoteAccumulators(Model &model) {
  ScheduleNode root = model.getSchedule();
  Promoter(model).visit(root, 0);
  model.setSchedule(root);
}
