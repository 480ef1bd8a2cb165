// Changes to a region.

#include "ScopDialect/Analysis/Model.h"

#include "ScopDialect/IR/ReferenceSchedule.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Remarks.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::scop;

SetAttr Model::getAttr(const isl::set &set) {
  return SetAttr::get(region.getContext(), toString(dropUnusedParams(set)));
}

MapAttr Model::getAttr(const isl::map &map) {
  return MapAttr::get(region.getContext(), toString(dropUnusedParams(map)));
}

/// Stands in for the text of a domain or a leaf once isl has failed. Names and
/// places in the schedule then stay right, though the sets are null.
template <typename Attr>
static Attr getNameOnly(MLIRContext *context, StringRef name) {
  return Attr::get(context, ("{ " + name + " }").str());
}

std::string Model::getFreshName(StringRef stem) {
  llvm::StringSet<> taken;
  for (Operation &op : region.getBody()) {
    if (auto statement = dyn_cast<StmtOp>(op))
      taken.insert(getName(statement));
    else if (auto storage = dyn_cast<StorageOp>(op))
      taken.insert(storage.getName());
    else if (auto param = dyn_cast<ParamOp>(op))
      taken.insert(param.getName());
  }
  std::string name = stem.str();
  for (unsigned suffix = 1; taken.contains(name); ++suffix)
    name = (stem + "_" + Twine(suffix)).str();
  return name;
}

void Model::setDomain(StmtOp statement, const isl::set &domain) {
  isl::set simple = domain.gist_params(getContext()).coalesce();
  // The context may be all that bounds it, but then it reads better whole.
  SetAttr attr = getAttr(simple.is_bounded().is_true() ? simple : domain);
  if (!hasFailed())
    statement.setDomainAttr(attr);
}

/// `map` without the constraints that `domain` implies, and as one function
/// where it is one.
static isl::map simplifyWithin(const isl::map &map, const isl::set &domain) {
  // An unconstrained function keeps the subscripts as its author wrote them.
  if (countOf(map.n_basic_map()) == 1 &&
      isl_set_plain_is_universe(map.domain().get()) == isl_bool_true)
    return map;
  isl::map within = map.intersect_domain(domain);
  isl::multi_aff function = findSingleFunction(within);
  if (function.is_null())
    return within.coalesce().gist_domain(domain);
  isl::map total = isl::map::from_multi_aff(function);
  isl::set defined = within.domain();
  if (domain.is_subset(defined).is_true())
    return total;
  return total.intersect_domain(defined.coalesce().gist(domain));
}

void Model::setRelation(AccessOp access, const isl::map &relation) {
  isl::set domain = getDomain(access.getStatement());
  bool isWholeScalar = isa<ScalarOp>(access.getStorage()) &&
                       domain.is_subset(relation.domain()).is_true();
  access.setRelationAttr(
      isWholeScalar ? nullptr : getAttr(simplifyWithin(relation, domain)));
}

void Model::redirect(AccessOp access, StorageOp storage,
                     const isl::map &relation) {
  if (!access.getOriginalAttr())
    access.setOriginalAttr(getAttr(
        simplifyWithin(getRelation(access), getDomain(access.getStatement()))));
  access->replaceUsesOfWith(access.getHandle(), storage.getHandle());
  setRelation(access, relation);
}

void Model::setSchedule(const ScheduleNode &root) {
  auto convert = [&](this auto &convert,
                     const ScheduleNode &parent) -> SmallVector<Attribute> {
    SmallVector<Attribute> children;
    for (const ScheduleNode &node : parent.children) {
      if (node.isLeaf()) {
        node.statement->moveBefore(region.getBody().getTerminator());
        MapAttr leaf = getAttr(node.counters);
        children.push_back(hasFailed()
                               ? getNameOnly<MapAttr>(region.getContext(),
                                                      getName(node.statement))
                               : leaf);
        continue;
      }
      children.push_back(LoopAttr::get(region.getContext(), node.marks.lanes,
                                       node.marks.copies, node.marks.parallel,
                                       convert(node)));
    }
    return children;
  };
  region.setScheduleAttr(ArrayAttr::get(region.getContext(), convert(root)));
}

StmtOp Model::createStatement(Location loc, const isl::set &domain) {
  OpBuilder builder(region.getBody().getTerminator());
  std::string name =
      domain.is_null() ? getFreshName("S") : scop::getName(domain);
  auto statement = StmtOp::create(
      builder, loc, getNameOnly<SetAttr>(region.getContext(), name));
  Block &body = statement.getCode().emplaceBlock();
  for (unsigned dim = 0; dim < getRank(domain); ++dim)
    body.addArgument(builder.getI64Type(), loc);
  setDomain(statement, domain);
  return statement;
}

StmtOp Model::cloneStatement(StmtOp statement, const isl::set &instances) {
  std::string name = getFreshName(getName(statement));
  OpBuilder builder(region.getBody().getTerminator());
  auto clone = cast<StmtOp>(builder.clone(*statement));
  clone.setDomainAttr(getNameOnly<SetAttr>(region.getContext(), name));
  setDomain(clone, withName(instances, name));
  for (AccessOp access : clone.getAccesses()) {
    if (MapAttr relation = access.getRelationAttr())
      setRelation(access, withDomainName(parse(relation), name));
    if (MapAttr original = access.getOriginalAttr())
      access.setOriginalAttr(getAttr(withDomainName(parse(original), name)));
  }
  return clone;
}

void Model::eraseStatement(StmtOp statement) {
  ScheduleNode schedule = getSchedule();
  schedule.erase(statement);
  statement.erase();
  setSchedule(schedule);
}

ScalarOp Model::createScalar(Location loc, StringRef stem, Type type,
                             bool isPhi) {
  OpBuilder builder(&region.getBody(), region.getSetUpEnd());
  return ScalarOp::create(builder, loc, builder.getType<StorageType>(),
                          getFreshName(stem), type, isPhi);
}

BufferOp Model::createBuffer(Location loc, StringRef stem, Type type,
                             unsigned rank) {
  OpBuilder builder(&region.getBody(), region.getSetUpEnd());
  return BufferOp::create(builder, loc, builder.getType<StorageType>(),
                          getFreshName(stem), rank, type);
}

ReadOp Model::createRead(OpBuilder &builder, Location loc, StorageOp storage,
                         const isl::map &relation) {
  auto read =
      ReadOp::create(builder, loc, storage.getElementType(),
                     storage.getHandle(), Value(), MapAttr(), MapAttr());
  if (!relation.is_null())
    setRelation(read, relation);
  return read;
}

WriteOp Model::createWrite(OpBuilder &builder, Location loc, Value value,
                           StorageOp storage, const isl::map &relation) {
  auto write = WriteOp::create(builder, loc, value, storage.getHandle(),
                               Value(), MapAttr(), MapAttr());
  if (!relation.is_null())
    setRelation(write, relation);
  return write;
}

void scop::transformRegions(Operation *root, llvm::StringLiteral passName,
                            uint64_t budget,
                            function_ref<void(Model &)> transform) {
  root->walk([&](RegionOp region) {
    // The verifier has checked it, and a change would make it stale.
    region->removeAttr(referenceAttrName);
    Region backup;
    IRMapping mapping;
    region.getModel().cloneInto(&backup, mapping);
    ArrayAttr schedule = region.getSchedule();

    Model model(region, budget);
    transform(model);
    if (!model.hasFailed())
      return;
    region.getModel().takeBody(backup);
    region.setScheduleAttr(schedule);
    if (auto note = remark::missed(
            region.getLoc(),
            remark::RemarkOpts::name("GaveUp").category(passName)))
      note << remark::reason("{0}", model.getIsl().describeFailure());
  });
}
