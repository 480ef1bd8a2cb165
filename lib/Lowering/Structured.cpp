#include "Structured.h"

#include "ScopDialect/IR/Scop.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::scop;

void scop::keepRolled(Operation *loop, bool mayVectorize) {
  MLIRContext *context = loop->getContext();
  auto yes = BoolAttr::get(context, true);
  auto unroll = LLVM::LoopUnrollAttr::get(context, yes, {}, {}, {}, {}, {}, {});
  BoolAttr isVectorized = mayVectorize ? BoolAttr() : yes;
  // Under this name it ends up as the inherent attribute of an `llvm.br`.
  loop->setAttr("loop_annotation",
                LLVM::LoopAnnotationAttr::get(context, {}, {}, {}, unroll, {},
                                              {}, {}, {}, {}, {}, {},
                                              isVectorized, {}, {}, {}));
}

scf::ExecuteRegionOp scop::execute(ImplicitLocOpBuilder &builder,
                                   Region &code) {
  YieldOp yield = *code.getOps<YieldOp>().begin();
  auto wrapper =
      scf::ExecuteRegionOp::create(builder, yield.getValues().getTypes());
  wrapper.getRegion().takeBody(code);
  IRRewriter(yield).replaceOpWithNewOp<scf::YieldOp>(yield, yield.getValues());
  return wrapper;
}
