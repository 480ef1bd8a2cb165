// Integer expressions, taken out of isl so that emitting them cannot fail.

#ifndef SCOP_LOWERING_EXPR_H
#define SCOP_LOWERING_EXPR_H

#include "ScopDialect/Analysis/Model.h"

#include <isl/ast_type.h>

namespace mlir::scop {

struct Expr {
  enum class Kind {
    Constant,
    /// The region's parameter at the position `value`.
    Param,
    /// The counter of the loop at the depth `value`.
    Counter,
    /// The dimension `value` of a statement's domain.
    Coordinate,
    Op
  };
  Kind kind = Kind::Constant;
  int64_t value = 0;
  isl_ast_expr_op_type op = isl_ast_expr_op_error;
  std::vector<Expr> args;

  static Expr constant(int64_t value) {
    return {Kind::Constant, value, {}, {}};
  }
  static Expr apply(isl_ast_expr_op_type op, std::vector<Expr> args) {
    return {Kind::Op, 0, op, std::move(args)};
  }
};

/// Bounds on each dimension of a set, which mean nothing if it is empty.
struct Box {
  Expr isOccupied;
  std::vector<Expr> lower, upper;
};

/// Turns isl objects of one model into expressions.
class ExprBuilder {
public:
  explicit ExprBuilder(Model &model);

  /// The id that stands for a variable; no name in the region can clash.
  isl::id getId(Expr::Kind kind, unsigned position);
  Expr getParam(StringRef name) const {
    return {Expr::Kind::Param, params.lookup(name), {}, {}};
  }
  /// Turns the dimensions of a domain into the parameters of its coordinates.
  isl::map bindCoordinates(isl::map map);

  Expr convert(const isl::ast_expr &expr);
  /// These hold only where the parameters lie in `context`.
  Expr getCondition(const isl::set &condition, const isl::set &context);
  Expr getValue(const isl::pw_aff &value, const isl::set &context);
  Box getBox(const isl::set &set, const isl::set &context);

  /// Whether some constant was too large to compute with.
  bool hasOverflowed() const { return overflowed; }

private:
  Model &model;
  llvm::StringMap<unsigned> params;
  DenseMap<isl_id *, std::pair<isl::id, Expr>> variables;
  bool overflowed = false;
};

} // namespace mlir::scop

#endif
