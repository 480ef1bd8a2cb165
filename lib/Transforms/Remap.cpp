// `mapScalar` and `replaceRelation` for a relation given on the command line.

#include "ScopDialect/Transforms/Remapping.h"
#include "Support.h"

namespace mlir::scop {
#define GEN_PASS_DEF_SCOPREMAP
#include "ScopDialect/Transforms/Passes.h.inc"
} // namespace mlir::scop

using namespace mlir;
using namespace mlir::scop;

namespace {
struct RemapPass : scop::impl::ScopRemapBase<RemapPass> {
  using Base::Base;
  void runOnOperation() override;
  std::optional<Conflict> remap(Model &model, StorageOp source);
};
} // namespace

std::optional<Conflict> RemapPass::remap(Model &model, StorageOp source) {
  isl::union_map elements(model.getIsl().get(), relation.getValue());
  isl::map_list pieces = elements.map_list();
  if (countOf(pieces.size()) == 0)
    return Conflict{"expected a relation in isl's notation"};
  std::string name = getRangeName(pieces.at(0));
  StorageOp target = findStorage(model.getRegion(), name);
  if (!target)
    return Conflict{"the region has no storage named " + name};
  if (auto scalar = dyn_cast<ScalarOp>(*source))
    return mapScalar(model, scalar, target, elements);

  SmallVector<AccessOp> accesses = getAccesses(model, source);
  llvm::erase_if(accesses, [&](AccessOp each) {
    return model.getName(each.getStatement()) != getDomainName(pieces.at(0));
  });
  if (countOf(pieces.size()) != 1 || access >= accesses.size())
    return Conflict{"the relation must start from one statement with such an "
                    "access"};
  return replaceRelation(model, accesses[access], target, pieces.at(0));
}

void RemapPass::runOnOperation() {
  bool isFound = false;
  transformRegions(getOperation(), "scop-remap", budget, [&](Model &model) {
    StorageOp source = findStorage(model.getRegion(), storage);
    if (!source)
      return;
    isFound = true;
    Location loc = source.getLoc();
    if (std::optional<Conflict> conflict = remap(model, source)) {
      emitError(loc) << "cannot remap " << storage.getValue() << ": "
                     << conflict->describe();
      signalPassFailure();
    }
  });
  if (!isFound) {
    emitError(getOperation().getLoc())
        << "no region has storage named \"" << storage.getValue() << "\"";
    signalPassFailure();
  }
}
