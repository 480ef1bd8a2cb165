#include "ScopDialect/Analysis/Legality.h"

#include "ScopDialect/Analysis/ValueFlow.h"
#include "ScopDialect/IR/ReferenceSchedule.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::scop;

namespace {
/// One small pair of a relation, as text.
struct Example {
  explicit Example(const isl::map &pairs);
  /// As in `S[0, 1]`.
  std::string first, second;
  /// As in `, for n = 2`, or empty.
  std::string params;
};
} // namespace

Example::Example(const isl::map &relation) {
  isl::map pairs = dropUnusedParams(relation);
  SmallVector<std::string> names = getParamNames(pairs.wrap());
  // { [params, first, second] }
  isl::set points = isl::manage(
      isl_set_move_dims(pairs.wrap().flatten().release(), isl_dim_set, 0,
                        isl_dim_param, 0, names.size()));
  isl::set natural = points;
  for (unsigned dim : llvm::seq(getRank(points)))
    natural = natural.lower_bound_si(isl::dim::set, dim, 0);
  isl::point point = (natural.is_empty().is_false() ? natural.lexmin() : points)
                         .sample_point();

  unsigned dim = 0;
  auto next = [&] {
    return std::to_string(
        toInteger(point.coordinate_val(isl::dim::set, dim++)).value_or(0));
  };
  auto tuple = [&](const std::string &name, unsigned rank) {
    SmallVector<std::string> values(rank);
    std::generate(values.begin(), values.end(), next);
    return name + "[" + llvm::join(values, ", ") + "]";
  };
  for (const std::string &name : names)
    params += (params.empty() ? ", for " : " and ") + name + " = " + next();
  first = tuple(getDomainName(pairs), getDomainRank(pairs));
  second = tuple(getRangeName(pairs), getRangeRank(pairs));
}

static bool isOccupied(const isl::map &map) {
  return !map.is_null() && map.is_empty().is_false();
}

/// The pairs of `map` that are not in `other`, where null stands for none.
static isl::map without(const isl::map &map, const isl::map &other) {
  if (map.is_null() || other.is_null() ||
      !map.space().has_equal_tuples(other.space()).is_true())
    return map;
  return map.subtract(other);
}

Dataflow::Dataflow(Model &model, ArrayRef<StorageOp> storages) {
  for (StorageOp storage : storages) {
    SmallVector<AccessOp> writes = getWrites(model, storage);
    for (AccessOp write : writes) {
      storageNames[write] = storage.getName();
      if (isLiveOut(storage))
        boundary[write] = model.getRelation(write).intersect_domain(
            findDemand(model, write, writes).liveOut);
    }
    for (AccessOp read : getReads(model, storage)) {
      Neighbours sources = findSources(model, read);
      for (const Link &link : sources.links)
        flows[{link.other, read}] = link.instances.reverse();
      if (isa<ArrayOp>(storage))
        boundary[read] =
            model.getRelation(read).intersect_domain(sources.unmatched);
    }
  }
}

Violation Dataflow::checkAgainst(const Dataflow &before) const {
  for (auto &[accesses, flow] : before.flows) {
    isl::map lost = without(flow, flows.lookup(accesses));
    if (!isOccupied(lost))
      continue;
    Example example(lost);
    return "the dependence through " +
           before.storageNames.lookup(accesses.first).str() +
           " would break: " + example.second +
           " would no longer read the value that " + example.first + " writes" +
           example.params;
  }
  for (auto [own, other] : {std::pair(&before, this), std::pair(this, &before)})
    for (auto &[access, elements] : own->boundary) {
      isl::map changed = without(elements, other->boundary.lookup(access));
      if (!isOccupied(changed))
        continue;
      Example example(changed);
      return example.first +
             (own == this ? " would now " : " would no longer ") +
             (isa<WriteOp>(access) ? "write the final value of "
                                   : "read the initial value of ") +
             example.second + example.params;
    }
  return std::nullopt;
}

static std::string describe(Dependence dependence) {
  return dependence.storage
             ? "the dependence through " + dependence.storage.getName().str()
             : "the order of side effects";
}

/// Whether only the values that flow through `storage` matter.
static bool isTemporary(Model &model, StorageOp storage) {
  return storage && !isa<ArrayOp>(storage) &&
         llvm::all_of(getAccesses(model, storage),
                      [](AccessOp access) { return access.isCertain(); });
}

/// Checks that the iterations of `loop`, which has `depth` loops around it, are
/// as independent as its marks promise.
static Violation checkMarks(Model &model, const ScheduleNode &loop,
                            unsigned depth, ArrayRef<Dependence> dependences) {
  llvm::SmallSetVector<StmtOp, 8> inside;
  for (const ScheduleNode *leaf : loop.getLeaves())
    inside.insert(leaf->statement);
  auto isPrivate = [&](StorageOp storage) {
    bool onlyThreads = loop.marks.lanes == 1 && loop.marks.copies == 1;
    return storage &&
           (isa<ScalarOp>(storage) ||
            (isa<BufferOp>(storage) && onlyThreads)) &&
           getPrivateDepth(model, storage) > depth;
  };
  std::string name = "loop c" + std::to_string(depth);

  for (const Dependence &dependence : dependences) {
    if (!inside.contains(dependence.source) ||
        !inside.contains(dependence.sink))
      continue;
    auto getTogether = [&](unsigned loops) {
      return model.getTogether(dependence.source, dependence.sink, loops);
    };
    isl::map carried = dependence.instances.intersect(getTogether(depth))
                           .subtract(getTogether(depth + 1));
    if (!isOccupied(carried) || isPrivate(dependence.storage))
      continue;
    Example example(carried);
    return name + " carries " + describe(dependence) + ": " + example.first +
           " must run before " + example.second + example.params;
  }
  for (StmtOp statement : inside)
    for (AccessOp access : statement.getAccesses())
      if (access.isWrite() && isa<ScalarOp>(access.getStorage()) &&
          !isPrivate(access.getStorage()))
        return "a value enters or leaves an iteration of " + name +
               " in the scalar " + access.getStorage().getName().str();
  return std::nullopt;
}

static Violation checkAllMarks(Model &model, const ScheduleNode &parent,
                               unsigned depth,
                               std::optional<SmallVector<Dependence>> &known) {
  for (const ScheduleNode &node : parent.children) {
    if (node.marks.any()) {
      if (!known)
        known = computeDependences(model);
      if (Violation violation = checkMarks(model, node, depth, *known))
        return violation;
    }
    if (Violation violation = checkAllMarks(model, node, depth + 1, known))
      return violation;
  }
  return std::nullopt;
}

Violation scop::checkSchedule(Model &model, ArrayAttr reference) {
  RegionOp region = model.getRegion();
  ArrayAttr schedule = region.getSchedule();
  auto underReference = [&](auto compute) {
    region.setScheduleAttr(reference);
    auto result = compute();
    region.setScheduleAttr(schedule);
    return result;
  };

  llvm::SmallSetVector<StorageOp, 4> reordered;
  if (reference != schedule)
    for (Dependence dependence :
         underReference([&] { return computeDependences(model); })) {
      isl::map reversed = dependence.instances.subtract(
          model.getOrder(dependence.source, dependence.sink));
      if (!isOccupied(reversed))
        continue;
      if (isTemporary(model, dependence.storage)) {
        reordered.insert(dependence.storage);
        continue;
      }
      Example example(reversed);
      return describe(dependence) + " would break: " + example.first +
             " must run before " + example.second + example.params;
    }

  auto getFlow = [&] { return Dataflow(model, reordered.getArrayRef()); };
  if (Violation violation = getFlow().checkAgainst(underReference(getFlow)))
    return violation;
  std::optional<SmallVector<Dependence>> dependences;
  return checkAllMarks(model, model.getSchedule(), 0, dependences);
}

namespace {
struct Checker : ReferenceChecker {
  using ReferenceChecker::ReferenceChecker;

  LogicalResult check(RegionOp region, ArrayAttr reference) const override {
    Model model(region);
    Violation violation = checkSchedule(model, reference);
    if (model.hasFailed())
      return region.emitOpError("cannot be checked against its reference: ")
             << model.getIsl().describeFailure();
    if (violation)
      return region.emitOpError("has an illegal schedule: ") << *violation;
    return success();
  }
};
} // namespace

void scop::registerReferenceChecker(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, ScopDialect *dialect) {
    dialect->addInterfaces<Checker>();
  });
}
