// Queries on a region.

#include "ScopDialect/Analysis/Model.h"

#include "ScopDialect/Support/Notation.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::scop;

isl::set Model::parse(SetAttr attr) {
  auto [entry, isNew] = sets.try_emplace(attr);
  if (isNew)
    entry->second = isl.parseSet(attr.getText());
  return entry->second;
}

isl::map Model::parse(MapAttr attr) {
  auto [entry, isNew] = maps.try_emplace(attr);
  if (isNew)
    entry->second = isl.parseMap(attr.getText());
  return entry->second;
}

void Model::refresh() {
  SmallVector<Attribute> current;
  for (AssumeOp assume : region.getBody().getOps<AssumeOp>())
    current.push_back(assume.getCondition());
  if (context.is_null() || current != assumptions) {
    assumptions = current;
    context = isl.parseSet("{ : }");
    for (Attribute condition : assumptions)
      context = context.intersect(parse(cast<SetAttr>(condition)));
    context = context.coalesce();
    domains.clear();
    relations.clear();
  }
  if (placedSchedule != region.getSchedule()) {
    placedSchedule = region.getSchedule();
    places.clear();
    orders.clear();
    recordPlaces(placedSchedule.getValue(), {});
  }
}

isl::set Model::getContext() {
  refresh();
  return context;
}

isl::set Model::getDomain(StmtOp statement) {
  refresh();
  auto [entry, isNew] = domains.try_emplace(statement.getDomain());
  if (isNew)
    entry->second = parse(statement.getDomain()).intersect_params(context);
  return entry->second;
}

std::string Model::getName(StmtOp statement) {
  return getLeadingName(statement.getDomain().getText()).str();
}

isl::map Model::getRelation(AccessOp access) {
  StmtOp statement = access.getStatement();
  isl::set domain = getDomain(statement);
  MapAttr attr = access.getRelationAttr();
  if (!attr)
    return withRangeName(isl::map::from_domain(domain),
                         access.getStorage().getName());
  auto [entry, isNew] = relations.try_emplace({attr, statement.getDomain()});
  if (isNew)
    entry->second = parse(attr).intersect_domain(domain);
  return entry->second;
}

isl::map Model::getElements(AccessOp access) {
  isl::map relation = getRelation(access);
  Type type = access.getValue().getType();
  Type element = access.getStorage().getElementType();
  if (type == element)
    return relation;
  // { A[..., a] -> A[..., b] : a <= b < a + count }
  int count = getByteSize(access, type) / getByteSize(access, element);
  isl::set offsets = isl::set::universe(relation.space().range());
  for (unsigned dim = 0, rank = getRank(offsets); dim < rank; ++dim)
    offsets = offsets.lower_bound_si(isl::dim::set, dim, 0)
                  .upper_bound_val(
                      isl::dim::set, dim,
                      isl::val(isl.get(), dim + 1 == rank ? count - 1 : 0));
  return relation.apply_range(offsets.translation());
}

bool Model::isPartial(AccessOp access) {
  return access.getRelationAttr() &&
         !getDomain(access.getStatement())
              .is_subset(parse(access.getRelationAttr()).domain())
              .is_true();
}

ScheduleNode Model::getSchedule() {
  llvm::StringMap<StmtOp> statements;
  for (StmtOp statement : region.getStatements())
    statements[getName(statement)] = statement;
  auto convert = [&](this auto &convert,
                     ArrayRef<Attribute> nodes) -> std::vector<ScheduleNode> {
    std::vector<ScheduleNode> children;
    for (Attribute node : nodes) {
      if (auto loop = dyn_cast<LoopAttr>(node)) {
        children.push_back(ScheduleNode::loop(
            convert(loop.getChildren()),
            {loop.getLanes(), loop.getCopies(), loop.getParallel()}));
        continue;
      }
      auto leaf = cast<MapAttr>(node);
      if (StmtOp statement = statements.lookup(getLeadingName(leaf.getText())))
        children.push_back(ScheduleNode::leaf(statement, parse(leaf)));
    }
    return children;
  };
  return ScheduleNode::loop(convert(region.getSchedule().getValue()));
}

void Model::recordPlaces(ArrayRef<Attribute> nodes,
                         SmallVector<unsigned> path) {
  path.push_back(0);
  for (Attribute node : nodes) {
    if (auto leaf = dyn_cast<MapAttr>(node))
      places[getLeadingName(leaf.getText())] = {path, leaf};
    else
      recordPlaces(cast<LoopAttr>(node).getChildren(), path);
    ++path.back();
  }
}

const Model::Place &Model::getPlace(StmtOp statement) {
  refresh();
  // A new statement has no loops until the caller puts it in the schedule.
  return places
      .try_emplace(getName(statement),
                   Place{{0}, MapAttr::get(region.getContext(), "")})
      .first->second;
}

isl::map Model::getCounters(StmtOp statement) {
  return parse(getPlace(statement).counters)
      .intersect_domain(getDomain(statement));
}

isl::map Model::getCounters(StmtOp statement, unsigned depth) {
  return sliceRange(getCounters(statement), 0, depth);
}

isl::map Model::getTogether(StmtOp first, StmtOp second, unsigned depth) {
  return getCounters(first, depth)
      .apply_range(getCounters(second, depth).reverse());
}

isl::map Model::getTouched(AccessOp access, unsigned depth) {
  return getElements(access).apply_domain(
      getCounters(access.getStatement(), depth));
}

bool Model::isPlain(AccessOp access) {
  return access.isCertain() && !isPartial(access) &&
         access.getValue().getType() == access.getStorage().getElementType();
}

unsigned Model::getCommonDepth(StmtOp first, StmtOp second) {
  ArrayRef<unsigned> a = getPlace(first).path, b = getPlace(second).path;
  unsigned depth = 0;
  while (depth + 1 < std::min(a.size(), b.size()) && a[depth] == b[depth])
    ++depth;
  return depth;
}

isl::map Model::getOrder(StmtOp first, StmtOp second) {
  const Place &a = getPlace(first), &b = getPlace(second);
  unsigned depth = getCommonDepth(first, second);
  auto [entry, isNew] = orders.try_emplace({a.counters, b.counters});
  if (isNew) {
    isl_map *from = sliceRange(parse(a.counters), 0, depth).release();
    isl_map *to = sliceRange(parse(b.counters), 0, depth).release();
    entry->second = isl::manage(a.path[depth] < b.path[depth]
                                    ? isl_map_lex_le_map(from, to)
                                    : isl_map_lex_lt_map(from, to));
  }
  return entry->second;
}

isl::map Model::getOrder(AccessOp first, AccessOp second) {
  StmtOp statement = first.getStatement();
  isl::map order = getOrder(statement, second.getStatement());
  if (statement != second.getStatement())
    return order;
  // Accesses within one op may run in either order, and again in a loop.
  Operation *a = statement.getBody()->findAncestorOpInBlock(*first);
  Operation *b = statement.getBody()->findAncestorOpInBlock(*second);
  if (a == b ? a == first : b->isBeforeInBlock(a))
    return order;
  return order.unite(
      getIdentity(isl::set::universe(getDomain(statement).space())));
}
