#include "ScopDialect/Analysis/TinySizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::scop;

RequireVolumeOp scop::getHighestThreshold(RegionOp region) {
  auto thresholds = region.getBody().getOps<RequireVolumeOp>();
  if (thresholds.empty())
    return nullptr;
  return *llvm::max_element(thresholds,
                            [](RequireVolumeOp a, RequireVolumeOp b) {
                              return a.getMin() < b.getMin();
                            });
}

static bool staysShort(Model &model, ArrayRef<std::string> sizes) {
  constexpr int64_t longLoop = 16;
  int64_t tinyLimit = getTinyLimit(model.getRegion());
  isl::set tiny = model.getContext();
  for (const std::string &size : sizes)
    tiny = tiny.intersect(model.getIsl().parseSet(
        llvm::formatv("[{0}] -> {{ : 0 <= {0} < {1} }", size, tinyLimit)
            .str()));
  for (StmtOp statement : model.getRegion().getStatements()) {
    isl::set domain = model.getDomain(statement).intersect_params(tiny);
    if (domain.is_empty().is_true())
      continue;
    for (unsigned dim : llvm::seq(getRank(domain))) {
      std::optional<int64_t> least = getConstantMin(domain, dim),
                             most = getConstantMax(domain, dim);
      if (!least || !most || *most - *least >= longLoop)
        return false;
    }
  }
  return !model.hasFailed();
}

SmallVector<ParamOp> scop::findTinySizes(Model &model) {
  RequireVolumeOp threshold = getHighestThreshold(model.getRegion());
  if (!threshold)
    return {};
  SmallVector<std::string> names =
      getParamNames(model.parse(threshold.getPoints()));
  if (!staysShort(model, names))
    return {};
  return llvm::filter_to_vector(
      model.getRegion().getBody().getOps<ParamOp>(), [&](ParamOp param) {
        return llvm::is_contained(names, param.getName());
      });
}

Value scop::emitAreBelow(ImplicitLocOpBuilder &builder, ValueRange sizes,
                         int64_t limit) {
  Type i64 = builder.getI64Type();
  Value bits = LLVM::ConstantOp::create(builder, i64, int64_t(0));
  for (Value size : sizes) {
    if (size.getType().isIndex())
      size = arith::IndexCastOp::create(builder, i64, size);
    else if (size.getType() != i64)
      size = LLVM::ZExtOp::create(builder, i64, size);
    bits = LLVM::OrOp::create(builder, bits, size);
  }
  return LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ult, bits,
                              LLVM::ConstantOp::create(builder, i64, limit));
}
