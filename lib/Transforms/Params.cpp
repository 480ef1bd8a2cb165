// Where a nest lies in a loop that was not raised, LLVM often gives it `k` and
// `k + 1` as two counters of that loop. As unrelated parameters they make up
// dependences. The relation is only a guess here; the run-time test checks it.

#include "Support.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::scop;

namespace {
/// `base + offset`, whatever the width; a null base is zero.
struct Shifted {
  Value base;
  int64_t offset = 0;
};
} // namespace

static std::optional<int64_t> getSmallConstant(Value value) {
  constexpr unsigned smallBits = 16;
  APInt constant;
  if (matchPattern(value, m_ConstantInt(&constant)) &&
      constant.isSignedIntN(smallBits))
    return constant.getSExtValue();
  return std::nullopt;
}

static Shifted resolve(Value value) {
  Shifted shifted{value};
  constexpr unsigned maxSteps = 8;
  for (unsigned step = 0; step < maxSteps; ++step) {
    Operation *op = shifted.base.getDefiningOp();
    if (std::optional<int64_t> constant = getSmallConstant(shifted.base))
      return {nullptr, shifted.offset + *constant};
    if (isa_and_present<LLVM::AddOp, arith::AddIOp>(op) &&
        getSmallConstant(op->getOperand(1)))
      shifted.offset += *getSmallConstant(op->getOperand(1));
    else if (!isa_and_present<LLVM::SExtOp, LLVM::ZExtOp, LLVM::TruncOp,
                              arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp>(
                 op))
      break;
    shifted.base = op->getOperand(0);
  }
  return shifted;
}

/// `first - second`, if they are arguments of one block that advance together.
static std::optional<int64_t> getDistance(Value first, Value second) {
  auto a = dyn_cast_if_present<BlockArgument>(first),
       b = dyn_cast_if_present<BlockArgument>(second);
  if (!a || !b || a == b || a.getOwner() != b.getOwner())
    return std::nullopt;
  std::optional<int64_t> distance;
  for (BlockOperand &edge : a.getOwner()->getUses()) {
    auto branch = dyn_cast<BranchOpInterface>(edge.getOwner());
    if (!branch)
      return std::nullopt;
    SuccessorOperands incoming =
        branch.getSuccessorOperands(edge.getOperandNumber());
    if (incoming.getProducedOperandCount() != 0)
      return std::nullopt;
    Shifted x = resolve(incoming[a.getArgNumber()]),
            y = resolve(incoming[b.getArgNumber()]);
    if (x.base == a && y.base == b && x.offset == y.offset)
      continue;
    if (x.base != y.base ||
        distance.value_or(x.offset - y.offset) != x.offset - y.offset)
      return std::nullopt;
    distance = x.offset - y.offset;
  }
  return distance;
}

void scop::relateParams(Model &model) {
  RegionOp region = model.getRegion();
  if (region.getFallback().empty())
    return;
  auto params = llvm::to_vector(region.getBody().getOps<ParamOp>());
  for (auto [index, later] : llvm::enumerate(params))
    for (ParamOp earlier : ArrayRef(params).take_front(index)) {
      Shifted a = resolve(later.getValue()), b = resolve(earlier.getValue());
      std::optional<int64_t> distance = getDistance(a.base, b.base);
      if (!distance)
        continue;
      isl::set related = model.getIsl().parseSet(
          llvm::formatv("[{0}, {1}] -> {{ : {0} - {1} = {2} }", later.getName(),
                        earlier.getName(), *distance + a.offset - b.offset)
              .str());
      if (!model.getContext().is_subset(related).is_false())
        continue;
      OpBuilder builder(later->getNextNode());
      AssumeOp::create(builder, region.getLoc(), model.getAttr(related));
    }
}
