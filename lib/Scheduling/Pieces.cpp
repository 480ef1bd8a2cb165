#include "Pieces.h"

#include "Coordinates.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "ScopDialect/Transforms/Remapping.h"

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

/// The instances whose iteration of the outer `depth` loops has all its
/// instances in `interior`.
static isl::set keepWholeIterations(Model &model, StmtOp statement,
                                    const isl::set &interior, unsigned depth) {
  isl::set domain = model.getDomain(statement);
  isl::map toIteration = model.getCounters(statement, depth);
  return domain
      .subtract(domain.subtract(interior)
                    .apply(toIteration)
                    .coalesce()
                    .apply(toIteration.reverse()))
      .coalesce();
}

/// The loops in each iteration of which `statement` works on one output.
static unsigned getOutputDepth(Model &model, StmtOp statement) {
  unsigned depth = 0, loops = model.getCommonDepth(statement, statement);
  for (AccessOp write : statement.getAccesses()) {
    if (!write.isWrite())
      continue;
    if (isa<ScalarOp>(write.getStorage()))
      depth = std::max(depth, getPrivateDepth(model, write.getStorage()));
    while (depth < loops &&
           !model.getRelation(write)
                .apply_domain(model.getCounters(statement, depth))
                .is_single_valued()
                .is_true())
      ++depth;
  }
  return depth;
}

/// Where no subscript is clamped, mirrored or wrapped: those formulas rise with
/// the most counters, serve whole outputs, and have the fewest sizes in them.
static isl::set findInterior(Model &model, StmtOp statement) {
  using Piece = Pieces::value_type;
  auto score = [](const Piece &piece) {
    int rises = 0, sizes = 0;
    for (unsigned row : llvm::seq(countOf(piece.second.size()))) {
      isl::aff subscript = piece.second.at(row);
      for (int64_t factor :
           getFactors(subscript).value_or(SmallVector<int64_t>()))
        rises += factor > 0 ? 4 : factor < 0;
      sizes +=
          isl_aff_involves_dims(subscript.get(), isl_dim_param, 0,
                                isl_aff_dim(subscript.get(), isl_dim_param)) ==
          isl_bool_true;
    }
    return std::tuple(!isThin(piece.first), rises, -sizes);
  };
  isl::set interior = model.getDomain(statement);
  for (AccessOp access : statement.getAccesses()) {
    Pieces pieces = getPieces(model, access, interior);
    if (pieces.empty())
      continue;
    std::ranges::stable_sort(pieces, std::greater(), score);
    unsigned depth = getOutputDepth(model, statement);
    auto *whole = llvm::find_if(pieces, [&](const Piece &piece) {
      return std::get<1>(score(piece)) == std::get<1>(score(pieces.front())) &&
             keepWholeIterations(model, statement, piece.first, depth)
                 .is_empty()
                 .is_false();
    });
    interior = (whole == pieces.end() ? pieces.front() : *whole).first;
  }
  return interior;
}

/// The loops to which a scalar is private that the innermost loop around
/// `statement` sums into; zero if there is none.
static unsigned getSumDepth(Model &model, StmtOp statement) {
  unsigned depth = 0, loops = model.getCommonDepth(statement, statement);
  for (ScalarOp scalar : model.getRegion().getBody().getOps<ScalarOp>())
    if (llvm::any_of(getAccesses(model, scalar), [&](AccessOp write) {
          return write.isWrite() &&
                 model.getCommonDepth(write.getStatement(), statement) == loops;
        }))
      if (unsigned own = getPrivateDepth(model, scalar); own < loops)
        depth = std::max(depth, own);
  return depth;
}

/// The parts of the domain outside `interior`, each with one formula for each
/// access; or at least `maxPieces` of them.
static SmallVector<isl::set> findBorders(Model &model, StmtOp statement,
                                         const isl::set &interior) {
  isl::set domain = model.getDomain(statement);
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

SmallVector<StmtOp> scop::setApart(Model &model, ArrayRef<StmtOp> statements,
                                   const isl::set &iterations) {
  SmallVector<StmtOp> inside;
  unsigned depth = getRank(iterations);
  for (StmtOp statement : statements) {
    isl::set own = model.getCounters(statement, depth)
                       .intersect_range(iterations)
                       .domain();
    if (own.is_empty().is_true())
      statement->setAttr(borderAttrName, UnitAttr::get(statement.getContext()));
    else if (isl::set rest =
                 model.getDomain(statement).subtract(own).coalesce();
             rest.is_empty().is_true())
      inside.push_back(statement);
    else
      inside.push_back(divide(model, statement, {own, rest}).front());
  }
  giveOwnScalars(model, inside, depth);
  return inside;
}

/// Returns whether it has divided `statement`. Those that it divides with it
/// leave `pending`.
static bool separate(Model &model, StmtOp statement,
                     SmallVectorImpl<StmtOp> &pending) {
  isl::set domain = model.getDomain(statement),
           interior = findInterior(model, statement);
  if (domain.is_subset(interior).is_true())
    return false;
  SmallVector<isl::set> parts = findBorders(model, statement, interior);
  if (parts.size() >= maxPieces) {
    unsigned sumDepth = getSumDepth(model, statement);
    interior = keepWholeIterations(model, statement, interior,
                                   sumDepth ? sumDepth
                                            : getOutputDepth(model, statement));
    // A sum's scalar would tie the interior to the border, so all that happens
    // in its iterations is divided alike.
    if (sumDepth && interior.is_empty().is_false()) {
      auto isAlongside = [&](StmtOp other) {
        return model.getCommonDepth(other, statement) >= sumDepth;
      };
      llvm::erase_if(pending, isAlongside);
      setApart(
          model,
          llvm::filter_to_vector(model.getRegion().getStatements(),
                                 isAlongside),
          interior.apply(model.getCounters(statement, sumDepth)).coalesce());
      return true;
    }
    parts = getConvexParts(domain.subtract(interior));
  }
  if (!interior.is_empty().is_false() || parts.empty() ||
      parts.size() > 2 * maxPieces)
    return false;
  parts.insert(parts.begin(), interior);
  divide(model, statement, parts);
  return true;
}

bool scop::separatePieces(Model &model) {
  bool changed = false;
  SmallVector<StmtOp> pending = model.getRegion().getStatements();
  std::ranges::reverse(pending);
  while (!pending.empty())
    changed |= separate(model, pending.pop_back_val(), pending);
  return changed;
}
