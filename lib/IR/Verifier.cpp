// The invariants of a region as a whole, above all those of its isl objects.

#include "ScopDialect/IR/ReferenceSchedule.h"
#include "ScopDialect/Support/Notation.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::scop;

namespace {
class RegionVerifier {
public:
  explicit RegionVerifier(RegionOp region)
      : region(region), context(isl.parseSet("{ : }")) {}

  LogicalResult verify();

private:
  LogicalResult verifyStructure();
  LogicalResult verifyFallback();
  LogicalResult verifyOp(Operation *op);
  LogicalResult declare(Operation *op, StringRef name);
  LogicalResult verifyParams(Operation *op, const isl::set &set);
  FailureOr<isl::set> verifyBounded(Operation *op, SetAttr attr);
  LogicalResult verifyStorage(StorageOp storage);
  LogicalResult verifyStatement(StmtOp statement);
  LogicalResult verifyAccess(AccessOp access, const isl::set &domain);
  LogicalResult verifyTree(ArrayAttr schedule);
  LogicalResult verifySchedule(ArrayRef<Attribute> nodes, unsigned depth,
                               unsigned copies);
  LogicalResult verifyLeaf(MapAttr leaf, unsigned depth);

  IslContext isl;
  RegionOp region;
  /// What the checks so far have established.
  isl::set context;
  llvm::StringMap<Operation *> declarations;
  /// Of all statements, and of those that the schedule has yet to place.
  llvm::StringMap<isl::set> domains, unscheduled;
};
} // namespace

/// A question that isl could not settle within its budget is no fault.
static bool isRefuted(const isl::boolean &answer) { return answer.is_false(); }

LogicalResult RegionVerifier::verify() {
  if (failed(verifyStructure()) || failed(verifyFallback()))
    return failure();
  for (Operation &op : region.getBody())
    if (failed(verifyOp(&op)))
      return failure();
  if (failed(verifyTree(region.getSchedule())))
    return failure();

  Attribute attr = region->getAttr(referenceAttrName);
  if (!attr)
    return success();
  auto reference = dyn_cast<ArrayAttr>(attr);
  if (!reference)
    return region.emitOpError("expects a schedule as its reference");
  if (failed(verifyTree(reference)))
    return failure();
  auto *checker = dyn_cast<ReferenceChecker>(region->getDialect());
  return checker ? checker->check(region, reference) : success();
}

LogicalResult RegionVerifier::verifyTree(ArrayAttr schedule) {
  unscheduled = domains;
  if (failed(verifySchedule(schedule.getValue(), 0, 1)))
    return failure();
  for (StmtOp statement : region.getStatements())
    if (unscheduled.contains(
            getName(isl.parseSet(statement.getDomain().getText()))))
      return statement.emitOpError("is missing from the schedule");
  return success();
}

LogicalResult RegionVerifier::verifyStructure() {
  if (auto outer = region->getParentOfType<RegionOp>();
      outer && !outer.getFallback().isAncestor(region->getParentRegion()))
    return region.emitOpError("cannot be in the body of another 'scop.region'");
  Block &body = region.getBody();
  auto yield = body.empty() ? nullptr : dyn_cast<YieldOp>(body.back());
  if (!yield || body.getNumArguments() != 0)
    return region.emitOpError(
        "expects a body without arguments that ends in 'scop.yield'");
  for (Operation &op : llvm::make_range(region.getSetUpEnd(), body.end()))
    if (!isa<StmtOp, YieldOp>(op))
      return op.emitOpError("must come before the first statement");

  SmallVector<Type> types;
  for (Value handle : yield.getValues()) {
    auto scalar = handle.getDefiningOp<ScalarOp>();
    if (!scalar)
      return yield.emitOpError("of the body expects scalars");
    types.push_back(scalar.getElementType());
  }
  if (types != region.getResultTypes())
    return yield.emitOpError("must match the region's result types");
  return success();
}

LogicalResult RegionVerifier::verifyFallback() {
  Region &fallback = region.getFallback();
  if (fallback.empty()) {
    for (Operation &op : region.getBody())
      if (op.hasTrait<OpTrait::ScopCheck>())
        return op.emitOpError("needs an 'else' region to run when it fails");
    return success();
  }
  auto yields = fallback.getOps<YieldOp>();
  if (fallback.getNumArguments() != 0 || !llvm::hasSingleElement(yields))
    return region.emitOpError(
        "expects an 'else' region without arguments and with one 'scop.yield'");
  if (!fallback.hasOneBlock() &&
      region->getParentOp()->hasTrait<OpTrait::SingleBlock>())
    return region.emitOpError(
        "cannot have several 'else' blocks inside a single-block op");
  for (Block &block : fallback)
    for (Operation &op : block) {
      if (isa<YieldOp>(op) && op.getOperandTypes() != region.getResultTypes())
        return op.emitOpError("must match the region's result types");
      if (!isa<YieldOp, RegionOp>(op) &&
          op.getDialect() == region->getDialect())
        return op.emitOpError("belongs in the body, not in the 'else' region");
      if (!isa<YieldOp>(op) && op.hasTrait<OpTrait::ReturnLike>())
        return op.emitOpError("cannot leave the 'else' region");
    }
  return success();
}

LogicalResult RegionVerifier::verifyOp(Operation *op) {
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](ParamOp param) { return declare(op, param.getName()); })
      .Case([&](StorageOp storage) { return verifyStorage(storage); })
      .Case([&](StmtOp statement) { return verifyStatement(statement); })
      .Case([&](AssumeOp assume) -> LogicalResult {
        isl::set condition = isl.parseSet(assume.getCondition().getText());
        if (isRefuted(condition.is_params()))
          return op->emitOpError("expects a set of parameters, as in "
                                 "\"[n] -> { : n > 0 }\"");
        context = context.intersect(condition);
        return verifyParams(op, condition);
      })
      .Case([&](RequireRangeOp range) -> LogicalResult {
        FailureOr<isl::set> points = verifyBounded(op, range.getPoints());
        if (succeeded(points) && getRank(*points) != range.getWeights().size())
          return op->emitOpError("expects one weight per dimension");
        return points;
      })
      .Case([&](RequireVolumeOp volume) -> LogicalResult {
        return verifyBounded(op, volume.getPoints());
      })
      .Default([](Operation *) { return success(); });
}

LogicalResult RegionVerifier::declare(Operation *op, StringRef name) {
  if (!isIslName(name))
    return op->emitOpError()
           << "needs a name of letters, digits and underscores that is no isl "
           << "keyword, but has \"" << name << "\"";
  auto [entry, isNew] = declarations.try_emplace(name, op);
  if (isNew)
    return success();
  InFlightDiagnostic error = op->emitOpError("reuses the name ") << name;
  error.attachNote(entry->second->getLoc()) << "first used here";
  return error;
}

LogicalResult RegionVerifier::verifyParams(Operation *op, const isl::set &set) {
  if (set.is_null())
    return op->emitOpError("is too complex: ") << isl.describeFailure();
  if (StringRef(toString(set)).contains("rat:"))
    return op->emitOpError("cannot use a rational set");
  for (const std::string &name : getParamNames(set))
    if (!isa_and_present<ParamOp>(declarations.lookup(name)))
      return op->emitOpError("uses ")
             << name << ", which no earlier 'scop.param' declares";
  return success();
}

FailureOr<isl::set> RegionVerifier::verifyBounded(Operation *op, SetAttr attr) {
  isl::set set = isl.parseSet(attr.getText());
  if (failed(verifyParams(op, set)))
    return failure();
  if (set.is_params().is_true() || set.is_wrapping().is_true())
    return op->emitOpError("expects a set with one flat tuple");
  set = set.intersect_params(context);
  if (isRefuted(set.is_bounded()))
    return op->emitOpError("has the unbounded set ") << attr.getText();
  return set;
}

LogicalResult RegionVerifier::verifyStorage(StorageOp storage) {
  if (failed(declare(storage, storage.getName())))
    return failure();
  if (!isa<ScalarOp>(storage) &&
      !getByteSize(storage, storage.getElementType()))
    return storage.emitOpError("cannot hold elements of type ")
           << storage.getElementType();
  for (Operation *user : storage.getHandle().getUsers())
    if (user->getDialect() != storage->getDialect() ||
        (isa<WriteOp>(user) && user->getOperand(0) == storage.getHandle()))
      return user->emitOpError("cannot use storage as a value");

  auto array = dyn_cast<ArrayOp>(*storage);
  if (!array || !array.getExtentAttr())
    return success();
  FailureOr<isl::set> extent = verifyBounded(array, array.getExtentAttr());
  if (succeeded(extent) && (getName(*extent) != array.getName() ||
                            getRank(*extent) != array.getRank()))
    return array.emitOpError("expects an extent in ")
           << array.getName() << " with " << array.getRank() << " subscripts";
  return extent;
}

LogicalResult RegionVerifier::verifyStatement(StmtOp statement) {
  FailureOr<isl::set> domain = verifyBounded(statement, statement.getDomain());
  if (failed(domain) || failed(declare(statement, getName(*domain))))
    return failure();
  if (getLeadingName(statement.getDomain().getText()) != getName(*domain))
    return statement.emitOpError("expects its name right after the '{'");
  TypeRange counters = statement.getBody()->getArgumentTypes();
  if (counters.size() != getRank(*domain) ||
      !llvm::all_of(counters, [](Type t) { return t.isSignlessInteger(64); }))
    return statement.emitOpError("expects ")
           << getRank(*domain)
           << " block arguments of type i64, one per domain dimension";
  for (Operation &op : *statement.getBody())
    if (op.hasTrait<OpTrait::IsTerminator>())
      return op.emitOpError("cannot end a statement");
  domains[getName(*domain)] = *domain;
  for (AccessOp access : statement.getAccesses())
    if (failed(verifyAccess(access, *domain)))
      return failure();
  return success();
}

LogicalResult RegionVerifier::verifyAccess(AccessOp access,
                                           const isl::set &domain) {
  if (!access.getRelationAttr())
    return success();
  isl::map relation = isl.parseMap(access.getRelationAttr().getText());
  if (failed(verifyParams(access, relation.wrap())))
    return failure();
  if (isRefuted(relation.domain().space().has_equal_tuples(domain.space())))
    return access.emitOpError("expects a relation from ")
           << getName(domain) << " with " << getRank(domain) << " dimensions";
  StorageOp storage = access.getStorage();
  if (getRangeName(relation) != storage.getName() ||
      getRangeRank(relation) != storage.getRank() ||
      relation.range().is_wrapping().is_true())
    return access.emitOpError("expects a relation to ")
           << storage.getName() << " with " << storage.getRank()
           << " subscripts";
  if (!access.getAddress() &&
      isRefuted(relation.intersect_domain(domain).is_single_valued()))
    return access.emitOpError(
        "may mean several elements, so it needs an address");
  return success();
}

LogicalResult RegionVerifier::verifySchedule(ArrayRef<Attribute> nodes,
                                             unsigned depth, unsigned copies) {
  for (Attribute node : nodes) {
    if (auto leaf = dyn_cast<MapAttr>(node)) {
      if (failed(verifyLeaf(leaf, depth)))
        return failure();
      continue;
    }
    auto loop = dyn_cast<LoopAttr>(node);
    if (!loop || loop.getChildren().empty())
      return region.emitOpError(
          "expects a schedule of relations and loops that are not empty");
    if (!llvm::isPowerOf2_32(loop.getLanes()) || loop.getLanes() > maxLanes)
      return region.emitOpError("expects a vector width that is a power of two "
                                "up to ")
             << maxLanes;
    if (loop.getCopies() == 0 || loop.getCopies() > maxCopies / copies)
      return region.emitOpError("may jam from 1 to ")
             << maxCopies << " copies of a statement";
    if (failed(verifySchedule(loop.getChildren(), depth + 1,
                              copies * loop.getCopies())))
      return failure();
  }
  return success();
}

LogicalResult RegionVerifier::verifyLeaf(MapAttr leaf, unsigned depth) {
  isl::map counters = isl.parseMap(leaf.getText());
  if (failed(verifyParams(region, counters.wrap())))
    return failure();
  auto fail = [&] {
    return region.emitOpError("has the schedule entry ")
           << leaf.getText() << ", which ";
  };
  auto entry = unscheduled.find(getDomainName(counters));
  if (entry == unscheduled.end())
    return fail() << "names no statement, or one that is already scheduled";
  if (getLeadingName(leaf.getText()) != getDomainName(counters))
    return fail() << "must have the statement's name right after the '{'";
  isl::set domain = entry->second;
  unscheduled.erase(entry);
  if (isRefuted(counters.domain().space().has_equal_tuples(domain.space())))
    return fail() << "must start from " << getRank(domain) << " dimensions";
  if (getRangeRank(counters) != depth || !getRangeName(counters).empty() ||
      counters.range().is_wrapping().is_true())
    return fail() << "must give " << depth
                  << " counters in an unnamed tuple, one per enclosing loop";
  counters = counters.intersect_domain(domain);
  if (isRefuted(domain.is_subset(counters.domain())) ||
      isRefuted(counters.is_bijective()))
    return fail() << "must give each instance one time of its own";
  return success();
}

LogicalResult RegionOp::verifyRegions() {
  return RegionVerifier(*this).verify();
}
