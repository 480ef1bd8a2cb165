#include "Expr.h"

#include <isl/ast.h>
#include <isl/ast_build.h>

using namespace mlir;
using namespace mlir::scop;

/// Beyond any index, yet safe to add to one.
static constexpr int64_t farAway = int64_t(1) << 61;

ExprBuilder::ExprBuilder(Model &model) : model(model) {
  for (ParamOp param : model.getRegion().getBody().getOps<ParamOp>())
    params.try_emplace(param.getName(), params.size());
}

isl::id ExprBuilder::getId(Expr::Kind kind, unsigned position) {
  std::string name =
      (kind == Expr::Kind::Counter ? "c" : "x") + std::to_string(position);
  isl::id id =
      isl::manage(isl_id_alloc(model.getIsl().get().get(), name.c_str(), this));
  variables.try_emplace(id.get(), id, Expr{kind, position, {}, {}});
  return id;
}

isl::map ExprBuilder::bindCoordinates(isl::map map) {
  unsigned rank = getDomainRank(map);
  for (unsigned dim = 0; dim < rank; ++dim)
    map = isl::manage(
        isl_map_set_dim_id(map.release(), isl_dim_in, dim,
                           getId(Expr::Kind::Coordinate, dim).release()));
  return map.move_dims(isl::dim::param, 0, isl::dim::in, 0, rank);
}

Expr ExprBuilder::convert(const isl::ast_expr &expr) {
  switch (isl_ast_expr_get_type(expr.get())) {
  case isl_ast_expr_int: {
    std::optional<int64_t> value = toInteger(expr.val());
    overflowed |= !value || std::abs(*value) > farAway;
    return Expr::constant(value.value_or(1));
  }
  case isl_ast_expr_id: {
    isl::id id = expr.id();
    if (auto found = variables.find(id.get()); found != variables.end())
      return found->second.second;
    return {
        Expr::Kind::Param, params.lookup(isl_id_get_name(id.get())), {}, {}};
  }
  case isl_ast_expr_op: {
    std::vector<Expr> args;
    for (int i = 0; i < isl_ast_expr_op_get_n_arg(expr.get()); ++i)
      args.push_back(convert(expr.op_arg(i)));
    return Expr::apply(isl_ast_expr_op_get_type(expr.get()), std::move(args));
  }
  case isl_ast_expr_error:
    return {};
  }
  std::unreachable();
}

/// A build that knows `context` and the parameters of `space`.
static isl::ast_build getBuild(const isl::set &context,
                               const isl::space &space) {
  return isl::ast_build::from_context(context.align_params(space));
}

Expr ExprBuilder::getCondition(const isl::set &condition,
                               const isl::set &context) {
  isl::set simple = condition.gist(context).coalesce();
  return convert(getBuild(context, simple.space()).expr_from(simple));
}

Expr ExprBuilder::getValue(const isl::pw_aff &value, const isl::set &context) {
  if (countOf(value.n_piece()) == 0)
    return {};
  isl::pw_aff onParams =
      isl::manage(isl_pw_aff_project_domain_on_params(value.copy()));
  return convert(getBuild(context, onParams.space()).expr_from(onParams));
}

Box ExprBuilder::getBox(const isl::set &set, const isl::set &context) {
  // Convex pieces are bounded apart, as isl would split on how they compare.
  std::vector<Box> pieces;
  unsigned rank = getRank(set);
  set.intersect_params(context).remove_divs().coalesce().foreach_basic_set(
      [&](isl::basic_set convex) {
        isl::set piece(convex);
        Box &box = pieces.emplace_back();
        box.isOccupied = getCondition(piece.params(), context);
        for (unsigned dim = 0; dim < rank; ++dim) {
          isl::set line =
              piece.project_out(isl::dim::set, dim + 1, rank - dim - 1)
                  .project_out(isl::dim::set, 0, dim)
                  .remove_divs();
          box.lower.push_back(getValue(line.dim_min(0), line.params()));
          box.upper.push_back(getValue(line.dim_max(0), line.params()));
        }
        return isl::stat::ok();
      });
  if (pieces.size() == 1)
    return pieces.front();

  Box all{Expr::constant(0), std::vector<Expr>(rank, Expr::constant(farAway)),
          std::vector<Expr>(rank, Expr::constant(-farAway))};
  for (const Box &piece : pieces) {
    auto widen = [&](Expr &bound, isl_ast_expr_op_type op, const Expr &own,
                     int64_t neutral) {
      bound = Expr::apply(op, {bound, Expr::apply(isl_ast_expr_op_select,
                                                  {piece.isOccupied, own,
                                                   Expr::constant(neutral)})});
    };
    all.isOccupied =
        Expr::apply(isl_ast_expr_op_or, {all.isOccupied, piece.isOccupied});
    for (unsigned dim = 0; dim < rank; ++dim) {
      widen(all.lower[dim], isl_ast_expr_op_min, piece.lower[dim], farAway);
      widen(all.upper[dim], isl_ast_expr_op_max, piece.upper[dim], -farAway);
    }
  }
  return all;
}
