#include "Pieces.h"

using namespace mlir;
using namespace mlir::scop;

/// The interior, edges and corners of a plane.
static constexpr size_t maxPieces = 9;

/// Parts of the domain on which each subscript has one formula; empty if there
/// would be too many.
static SmallVector<isl::set> findPieces(Model &model, StmtOp statement) {
  SmallVector<isl::set> parts = {model.getDomain(statement)};
  for (AccessOp access : statement.getAccesses()) {
    if (!access.getRelationAttr() || access.getAddress() ||
        countOf(model.parse(access.getRelationAttr()).n_basic_map()) < 2 ||
        model.isPartial(access))
      continue;
    SmallVector<isl::set> refined;
    for (const isl::set &part : parts) {
      isl::map relation = model.getRelation(access).intersect_domain(part);
      if (!findSingleFunction(relation).is_null()) {
        refined.push_back(part);
        continue;
      }
      relation.as_pw_multi_aff().coalesce().foreach_piece(
          [&](isl::set where, isl::multi_aff) {
            refined.push_back(where.coalesce());
            return isl::stat::ok();
          });
    }
    if (refined.size() > maxPieces)
      return {};
    parts = refined;
  }
  return parts;
}

SmallVector<StmtOp> scop::divide(Model &model, StmtOp statement,
                                 ArrayRef<isl::set> parts) {
  ScheduleNode root = model.getSchedule();
  ScheduleNode *parent = root.findParent(statement);
  if (!parent)
    return {statement};
  auto place = llvm::find_if(parent->children, [&](const ScheduleNode &node) {
    return node.statement == statement;
  });
  isl::map counters = place->counters;
  place = parent->children.erase(place);
  SmallVector<StmtOp> pieces;
  for (const isl::set &part : parts) {
    StmtOp piece = pieces.emplace_back(model.cloneStatement(statement, part));
    place = std::next(parent->children.insert(
        place, ScheduleNode::leaf(
                   piece, withDomainName(counters, model.getName(piece)))));
  }
  statement.erase();
  model.setSchedule(root);
  return pieces;
}

bool scop::separatePieces(Model &model) {
  bool changed = false;
  for (StmtOp statement : model.getRegion().getStatements())
    if (SmallVector<isl::set> parts = findPieces(model, statement);
        parts.size() > 1) {
      divide(model, statement, parts);
      changed = true;
    }
  return changed;
}
