// The analyses of a region, as remarks.

#include "Support.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPDESCRIBE
#include "ScopDialect/Transforms/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;
using llvm::formatv;

static void say(Model &model, Location loc, llvm::StringLiteral name,
                const std::string &text) {
  if (!model.hasFailed())
    remark::analysis(loc,
                     remark::RemarkOpts::name(name).category("scop-describe"))
        << text;
}

static void describeAccess(Model &model, AccessOp access) {
  static constexpr llvm::StringLiteral kinds[] = {"Read", "MustWrite",
                                                  "MayWrite"};
  isl::set domain = model.getDomain(access.getStatement());
  isl::map counters = model.getCounters(access.getStatement());
  std::string text = toString(model.getElements(access).gist_domain(domain));
  for (unsigned dim : llvm::seq(getRangeRank(counters))) {
    std::optional<int64_t> stride = getStride(model, access, counters, dim);
    text += dim == 0 ? " with strides " : ", ";
    text += stride ? std::to_string(*stride) : "?";
  }
  say(model, access.getLoc(), kinds[llvm::to_underlying(getKind(access))],
      text);
}

static void describe(Model &model) {
  RegionOp region = model.getRegion();
  for (StmtOp statement : region.getStatements())
    for (AccessOp access : statement.getAccesses())
      describeAccess(model, access);
  for (StorageOp storage : region.getStorage()) {
    if (isa<ScalarOp>(storage)) {
      for (Lifetime &lifetime : computeLifetimes(model, storage))
        say(model, storage.getLoc(), "Lifetime",
            formatv("{0}: {1}", storage.getName(),
                    toString(lifetime.instances.reverse())));
      continue;
    }
    isl::union_map writes =
        collectElements(model, AccessKind::MustWrite, storage);
    if (writes.is_empty().is_false())
      say(model, storage.getLoc(), "Overwritten",
          toString(writes.range().coalesce()));
  }
  for (auto &[source, sink, storage, instances] : computeDependences(model))
    say(model, sink.getLoc(), "Dependence",
        formatv("{0}: {1}", storage ? storage.getName() : "side effects",
                toString(instances)));
}

namespace {
struct DescribePass : scop::impl::ScopDescribeBase<DescribePass> {
  using Base::Base;
  void runOnOperation() override {
    transformRegions(getOperation(), "scop-describe", budget, describe);
  }
};
} // namespace
