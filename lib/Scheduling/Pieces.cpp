#include "Pieces.h"

#include "Coordinates.h"
#include "ScopDialect/Analysis/Dependences.h"

#include <isl/aff.h>

using namespace mlir;
using namespace mlir::scop;

/// A row with its two ends. With more, only the interior is set apart.
static constexpr size_t maxPieces = 4;

using Pieces = SmallVector<std::pair<isl::set, isl::multi_aff>, 3>;

/// Empty unless `access` has several formulas on `part`.
static Pieces getPieces(Model &model, AccessOp access, const isl::set &part) {
  Pieces pieces;
  if (!access.getRelationAttr() || access.getAddress() ||
      countOf(model.parse(access.getRelationAttr()).n_basic_map()) < 2 ||
      model.isPartial(access))
    return pieces;
  isl::map relation = model.getRelation(access).intersect_domain(part);
  if (findSingleFunction(relation).is_null())
    relation.as_pw_multi_aff().coalesce().foreach_piece(
        [&](isl::set where, isl::multi_aff formula) {
          pieces.emplace_back(where.coalesce(), formula);
          return isl::stat::ok();
        });
  return pieces;
}

bool scop::isThin(const isl::set &points) {
  isl::set hull = points.affine_hull();
  return !isl::set::universe(hull.space())
              .intersect_params(hull.params())
              .is_subset(hull)
              .is_true();
}

/// Where no subscript is clamped, mirrored or wrapped: those formulas rise with
/// the most counters, and have the fewest sizes in them.
static isl::set findInterior(Model &model, StmtOp statement) {
  auto score = [](const std::pair<isl::set, isl::multi_aff> &piece) {
    int sum = 0;
    for (unsigned row : llvm::seq(countOf(piece.second.size()))) {
      isl::aff subscript = piece.second.at(row);
      for (int64_t factor :
           getFactors(subscript).value_or(SmallVector<int64_t>()))
        sum += factor > 0 ? 4 : factor < 0;
      sum -= isl_aff_involves_dims(
                 subscript.get(), isl_dim_param, 0,
                 isl_aff_dim(subscript.get(), isl_dim_param)) == isl_bool_true;
    }
    return std::pair(!isThin(piece.first), sum);
  };
  isl::set interior = model.getDomain(statement);
  for (AccessOp access : statement.getAccesses())
    if (Pieces pieces = getPieces(model, access, interior); !pieces.empty())
      interior = llvm::max_element(pieces, [&](auto &a, auto &b) {
                   return score(a) < score(b);
                 })->first;
  return interior;
}

/// The instances whose output has all its instances in `interior`.
static isl::set keepWholeOutputs(Model &model, StmtOp statement,
                                 const isl::set &interior) {
  isl::set domain = model.getDomain(statement);
  isl::map counters = model.getCounters(statement);
  unsigned depth = 0;
  for (AccessOp write : statement.getAccesses()) {
    if (!write.isWrite())
      continue;
    if (isa<ScalarOp>(write.getStorage()))
      depth = std::max(depth, getPrivateDepth(model, write.getStorage()));
    while (depth < getRangeRank(counters) &&
           !model.getRelation(write)
                .apply_domain(sliceRange(counters, 0, depth))
                .is_single_valued()
                .is_true())
      ++depth;
  }
  isl::map toOutput = sliceRange(counters, 0, depth);
  return domain
      .subtract(domain.subtract(interior).apply(toOutput).coalesce().apply(
          toOutput.reverse()))
      .coalesce();
}

/// Parts of the domain, the interior first.
static SmallVector<isl::set> findParts(Model &model, StmtOp statement) {
  isl::set domain = model.getDomain(statement),
           interior = findInterior(model, statement);
  if (domain.is_subset(interior).is_true())
    return {};
  SmallVector<isl::set> parts = {domain.subtract(interior).coalesce()};
  for (AccessOp access : statement.getAccesses()) {
    if (parts.size() >= maxPieces)
      break;
    for (const isl::set &part : std::exchange(parts, {})) {
      Pieces pieces = getPieces(model, access, part);
      if (pieces.empty())
        parts.push_back(part);
      llvm::append_range(parts, llvm::make_first_range(pieces));
    }
  }
  if (parts.size() >= maxPieces) {
    interior = keepWholeOutputs(model, statement, interior);
    parts = getConvexParts(domain.subtract(interior));
  }
  if (interior.is_empty().is_true() || parts.size() > 2 * maxPieces)
    return {};
  parts.insert(parts.begin(), interior);
  return parts;
}

SmallVector<isl::set> scop::getConvexParts(const isl::set &set) {
  SmallVector<isl::set> parts;
  isl::manage(isl_set_make_disjoint(set.coalesce().release()))
      .foreach_basic_set([&](isl::basic_set part) {
        parts.push_back(part);
        return isl::stat::ok();
      });
  return parts;
}

SmallVector<StmtOp> scop::divide(Model &model, StmtOp statement,
                                 ArrayRef<isl::set> parts) {
  ScheduleNode root = model.getSchedule();
  if (!root.findParent(statement))
    return {statement};
  SmallVector<StmtOp> pieces;
  for (const isl::set &part : parts) {
    StmtOp piece = model.cloneStatement(statement, part);
    root.insertAfter(pieces.empty() ? statement : pieces.back(), piece,
                     model.getName(piece));
    pieces.push_back(piece);
  }
  root.erase(statement);
  for (StmtOp piece : llvm::drop_begin(pieces))
    piece->setAttr(borderAttrName, UnitAttr::get(piece.getContext()));
  statement.erase();
  model.setSchedule(root);
  return pieces;
}

void scop::eraseUnused(StmtOp statement) {
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*statement.getBody())))
    if (op.use_empty() && (isa<ReadOp>(op) || isMemoryEffectFree(&op)))
      op.erase();
}

void scop::giveOwnScalars(Model &model, ArrayRef<StmtOp> statements,
                          unsigned depth) {
  for (ScalarOp scalar :
       llvm::to_vector(model.getRegion().getBody().getOps<ScalarOp>())) {
    SmallVector<AccessOp> accesses = getAccesses(model, scalar);
    llvm::erase_if(accesses, [&](AccessOp access) {
      return !llvm::is_contained(statements, access.getStatement());
    });
    if (accesses.empty() || getPrivateDepth(model, scalar) < depth)
      continue;
    ScalarOp own = model.createScalar(scalar.getLoc(), scalar.getName(),
                                      scalar.getElementType(), scalar.getPhi());
    for (AccessOp access : accesses)
      model.redirect(access, own,
                     withRangeName(model.getRelation(access), own.getName()));
  }
}

bool scop::separatePieces(Model &model) {
  bool changed = false;
  for (StmtOp statement : model.getRegion().getStatements())
    if (SmallVector<isl::set> parts = findParts(model, statement);
        parts.size() > 1) {
      divide(model, statement, parts);
      changed = true;
    }
  return changed;
}
