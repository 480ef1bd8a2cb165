#include "Coordinates.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <isl/aff.h>

using namespace mlir;
using namespace mlir::scop;

isl::multi_aff scop::getCounterFunction(Model &model, StmtOp statement) {
  ScheduleNode root = model.getSchedule();
  for (ScheduleNode *leaf : root.getLeaves())
    if (leaf->statement == statement)
      return findSingleFunction(leaf->counters);
  return {};
}

std::optional<SmallVector<int64_t>> scop::getFactors(const isl::aff &function) {
  if (!function.involves_locals().is_false())
    return std::nullopt;
  SmallVector<int64_t> factors;
  for (int dim = 0; dim < isl_aff_dim(function.get(), isl_dim_in); ++dim) {
    std::optional<int64_t> factor = toInteger(isl::manage(
        isl_aff_get_coefficient_val(function.get(), isl_dim_in, dim)));
    if (!factor)
      return std::nullopt;
    factors.push_back(*factor);
  }
  return factors;
}

void scop::changeCoordinates(Model &model, StmtOp statement,
                             const isl::set &domain,
                             const isl::multi_aff &toOld,
                             const isl::multi_aff &counters) {
  ScheduleNode root = model.getSchedule();
  for (ScheduleNode *leaf : root.getLeaves())
    if (leaf->statement == statement)
      leaf->counters = isl::map::from_multi_aff(counters);
  model.setDomain(statement, domain.detect_equalities());
  auto convert = [&](MapAttr attr) {
    return attr ? model.getAttr(model.parse(attr).preimage_domain(toOld))
                : attr;
  };
  for (AccessOp access : statement.getAccesses()) {
    access.setRelationAttr(convert(access.getRelationAttr()));
    access.setOriginalAttr(convert(access.getOriginalAttr()));
  }
  model.setSchedule(root);
}

void scop::exposeStrips(Model &model, StmtOp statement, unsigned depth) {
  isl::set domain = model.getDomain(statement);
  isl::multi_aff counters = getCounterFunction(model, statement);
  std::string name = getName(domain);
  unsigned rank = getRank(domain);
  SmallVector<unsigned> strips;
  for (unsigned loop = 0; loop < depth; ++loop)
    if (counters.at(loop).involves_locals().is_true())
      strips.push_back(loop);
  if (strips.empty())
    return;

  isl::space space =
      withName(domain.add_dims(isl::dim::set, strips.size()), name).space();
  isl::multi_aff identity = space.identity_multi_aff_on_domain();
  isl::multi_aff shorten =
      dropOutputs(identity, rank, strips.size()).set_range_tuple(name);
  counters = counters.pullback(shorten);
  domain = domain.preimage(shorten);
  for (auto [index, loop] : llvm::enumerate(strips)) {
    domain =
        domain.intersect(counters.at(loop).eq_set(identity.at(rank + index)));
    counters = counters.set_at(loop, identity.at(rank + index));
    statement.getBody()->addArgument(
        IntegerType::get(statement.getContext(), 64), statement.getLoc());
  }
  changeCoordinates(model, statement, domain, shorten, counters);
}

/// Gives the body new arguments, from which it computes the old ones.
static LogicalResult
replaceArguments(StmtOp statement, const isl::multi_aff &toOld, unsigned rank) {
  Block &body = *statement.getBody();
  unsigned oldRank = body.getNumArguments();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(statement.getLoc(), &body);
  for (unsigned dim = 0; dim < rank; ++dim)
    body.addArgument(builder.getI64Type(), statement.getLoc());
  auto getConstant = [&](int64_t value) -> Value {
    return arith::ConstantOp::create(builder, builder.getI64IntegerAttr(value));
  };
  for (unsigned dim = 0; dim < oldRank; ++dim) {
    if (body.getArgument(dim).use_empty())
      continue;
    isl::aff old = toOld.at(dim);
    auto factors = getFactors(old);
    std::optional<int64_t> constant = toInteger(old.constant_val());
    if (!factors || !constant ||
        isl_aff_involves_dims(old.get(), isl_dim_param, 0,
                              isl_aff_dim(old.get(), isl_dim_param)))
      return failure();
    Value sum = getConstant(*constant);
    for (auto [factor, argument] :
         llvm::zip(*factors, body.getArguments().drop_front(oldRank)))
      if (factor != 0)
        sum = builder.createOrFold<arith::AddIOp>(
            builder.createOrFold<arith::MulIOp>(argument, getConstant(factor)),
            sum);
    body.getArgument(dim).replaceAllUsesWith(sum);
  }
  body.eraseArguments(0, oldRank);
  return success();
}

LogicalResult scop::adoptCounters(Model &model) {
  for (StmtOp statement : model.getRegion().getStatements()) {
    isl::multi_aff counters = getCounterFunction(model, statement);
    if (counters.is_null())
      return failure();
    unsigned depth = countOf(counters.size());
    auto isPlain = [&](unsigned loop) {
      auto factors = getFactors(counters.at(loop));
      return factors && llvm::count(*factors, 0) + 1 >= int(factors->size());
    };
    if (statement.getBody()->getNumArguments() <= depth &&
        llvm::all_of(llvm::seq(depth), isPlain))
      continue;

    // The domain is needed only to recover dimensions that have no loop.
    std::string name = model.getName(statement);
    isl::map toNew = withRangeName(model.getCounters(statement), name);
    isl::multi_aff toOld = findSingleFunction(
        withRangeName(isl::map::from_multi_aff(counters), name).reverse());
    if (toOld.is_null())
      toOld = findSingleFunction(toNew.reverse());
    if (toOld.is_null() || failed(replaceArguments(statement, toOld, depth)))
      return failure();
    isl::set domain = toNew.range();
    changeCoordinates(
        model, statement, domain, toOld,
        domain.space().identity_multi_aff_on_domain().reset_range_tuple_id());
  }
  return failure(model.hasFailed());
}

isl::multi_aff scop::getWindowSlots(const isl::set &points, unsigned depth) {
  unsigned rank = getRank(points);
  isl::multi_aff identity = points.space().identity_multi_aff_on_domain();
  isl::multi_aff slots = dropOutputs(identity, 0, depth);
  isl::multi_aff outer = dropOutputs(identity, depth, rank - depth);
  isl::map windows = isl::map::from_range(points).move_dims(
      isl::dim::in, 0, isl::dim::out, 0, depth);
  for (unsigned dim = 0; depth + dim < rank; ++dim) {
    isl::fixed_box box =
        sliceRange(windows, dim, 1).range_simple_fixed_box_hull();
    if (box.is_valid().is_true())
      slots = slots.set_at(
          dim, slots.at(dim).sub(box.offset().at(0).pullback(outer)));
  }
  return slots;
}
