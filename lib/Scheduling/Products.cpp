// Sums of narrow products, two terms at a time. A word that holds two factors
// can be packed like any other value.

#include "Coordinates.h"
#include "Copies.h"
#include "Forms.h"
#include "Pieces.h"
#include "ScopDialect/Analysis/Accesses.h"
#include "ScopDialect/Analysis/Reductions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace mlir::scop;

static constexpr unsigned halfBits = 16;

/// What a run-time test allows an offset, such as a zero point.
static constexpr unsigned offsetBits = 14;

/// The bits that hold `value` as a signed integer, if `offsets` are small.
static unsigned countBits(Value value, SetVector<Value> &offsets,
                          unsigned depth = 0) {
  constexpr unsigned maxDepth = 2;
  Operation *op = value.getDefiningOp();
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return constant.getSignificantBits();
  if (isa_and_present<LLVM::SExtOp, arith::ExtSIOp>(op))
    return op->getOperand(0).getType().getIntOrFloatBitWidth();
  if (isa_and_present<LLVM::ZExtOp, arith::ExtUIOp>(op))
    return op->getOperand(0).getType().getIntOrFloatBitWidth() + 1;
  if (depth > 0 && !value.getParentRegion()->getParentOfType<StmtOp>()) {
    offsets.insert(value);
    return offsetBits;
  }
  if (depth == maxDepth ||
      !isa_and_present<LLVM::AddOp, LLVM::SubOp, arith::AddIOp, arith::SubIOp>(
          op))
    return value.getType().getIntOrFloatBitWidth();
  unsigned left = countBits(op->getOperand(0), offsets, depth + 1);
  return std::max(left, countBits(op->getOperand(1), offsets, depth + 1)) + 1;
}

static void requireSmall(RegionOp region, Value offset) {
  ImplicitLocOpBuilder builder(region.getLoc(), &region.getBody(),
                               region.getSetUpEnd());
  Value narrow = arith::TruncIOp::create(
      builder, builder.getIntegerType(offsetBits), offset);
  RequireOp::create(
      builder,
      arith::CmpIOp::create(
          builder, arith::CmpIPredicate::eq,
          arith::ExtSIOp::create(builder, offset.getType(), narrow), offset));
}

/// The product that is all that `reduction`'s statement adds, or null.
static Operation *findProduct(Reduction reduction, SetVector<Value> &offsets) {
  StmtOp statement = reduction.write.getStatement();
  Operation *sum = reduction.write.getValue().getDefiningOp();
  if (!isa<LLVM::AddOp, arith::AddIOp>(sum) ||
      !sum->getResult(0).getType().isInteger(2 * halfBits) ||
      !statement.getBody()->getArguments().back().use_empty() ||
      statement.hasEffects() ||
      llvm::any_of(*statement.getBody(), [&](Operation &op) {
        return op.getNumRegions() != 0 ||
               (isa<WriteOp>(op) && &op != reduction.write);
      }))
    return nullptr;
  Operation *product =
      sum->getOperand(sum->getOperand(0) == reduction.read.getValue())
          .getDefiningOp();
  if (!isa_and_present<LLVM::MulOp, arith::MulIOp>(product) ||
      product->getBlock() != sum->getBlock() ||
      llvm::any_of(product->getOperands(), [&](Value factor) {
        return countBits(factor, offsets) > halfBits;
      }))
    return nullptr;
  return product;
}

/// The read of 16 bits that `factor` is, if the next instance reads those
/// after.
static ReadOp findAdjacentRead(Model &model, Value factor) {
  Operation *widening = factor.getDefiningOp();
  auto read = isa_and_present<LLVM::SExtOp, arith::ExtSIOp>(widening)
                  ? widening->getOperand(0).getDefiningOp<ReadOp>()
                  : nullptr;
  auto array = read ? read.getHandle().getDefiningOp<ArrayOp>() : nullptr;
  if (!array || !read.getType().isInteger(halfBits) ||
      array.getElementType() != read.getType() ||
      array.getStaticStrides().back() != halfBits / 8 ||
      model.isPartial(read) ||
      DataLayout::closest(read).getEndianness() ==
          StringAttr::get(read.getContext(), "big"))
    return nullptr;
  AccessOp access = read;
  isl::map counters = model.getCounters(access.getStatement());
  SmallVector<int64_t> adjacent(array.getRank());
  adjacent.back() = 1;
  return getSubscriptSteps(model, access, counters,
                           getRangeRank(counters) - 1) == adjacent
             ? read
             : nullptr;
}

/// Makes each instance of the statement do the work of the `next` one too.
static void addSecondTerm(Model &model, Reduction reduction, Operation *product,
                          const isl::multi_aff &next) {
  Operation *sum = reduction.write.getValue().getDefiningOp();
  ImplicitLocOpBuilder builder(product->getLoc(), sum);
  IRMapping second;
  for (Operation &op :
       llvm::make_range(product->getBlock()->begin(), product->getIterator())) {
    if (&op == reduction.read)
      continue;
    if (auto read = dyn_cast<AccessOp>(builder.clone(op, second));
        read && read.getRelationAttr()) {
      read.setOriginalAttr(nullptr);
      read.setRelationAttr(model.getAttr(
          model.parse(read.getRelationAttr()).preimage_domain(next)));
    }
  }
  auto join = [&](Value low) -> Value {
    if (ReadOp read = findAdjacentRead(model, low)) {
      Value word = builder.clone(*read)->getResult(0);
      word.setType(low.getType());
      return word;
    }
    Value mask = arith::ConstantIntOp::create(builder, low.getType(),
                                              llvm::maxUIntN(halfBits));
    Value shift =
        arith::ConstantIntOp::create(builder, low.getType(), halfBits);
    Value high =
        arith::ShLIOp::create(builder, second.lookupOrDefault(low), shift);
    return arith::OrIOp::create(
        builder, arith::AndIOp::create(builder, low, mask), high);
  };
  Value lhs = join(product->getOperand(0)), rhs = join(product->getOperand(1));
  sum->replaceUsesOfWith(product->getResult(0),
                         DotOp::create(builder, lhs.getType(), lhs, rhs));
  allowAnyOrder(reduction);
  eraseUnused(reduction.write.getStatement());
}

LogicalResult scop::pairProducts(Draft &draft) {
  Model &model = draft.model;
  StmtOp statement = draft.statement;
  if (llvm::none_of(statement.getAccesses(), [](AccessOp access) {
        return access.getValue().getType().isInteger(2 * halfBits);
      }))
    return failure();
  SmallVector<Reduction> reductions = findReductions(model);
  auto *reduction = llvm::find_if(reductions, [&](Reduction each) {
    return each.write.getStatement() == statement;
  });
  SetVector<Value> offsets;
  Operation *product = reduction == reductions.end()
                           ? nullptr
                           : findProduct(*reduction, offsets);
  isl::multi_aff counters = getCounterFunction(model, statement);
  isl::set domain = model.getDomain(statement);
  unsigned rank = getRank(domain), depth = countOf(counters.size());
  if (!product ||
      (!offsets.empty() && model.getRegion().getFallback().empty()) ||
      depth == 0 || depth != rank || model.isPartial(reduction->write))
    return failure();

  // The statement must have the last loop to itself, and sum along it.
  isl::multi_aff identity = domain.space().identity_multi_aff_on_domain();
  isl::aff last = identity.at(rank - 1);
  isl::multi_aff next = identity.set_at(rank - 1, last.add_constant(1));
  ScheduleNode root = model.getSchedule();
  isl::map elements = model.getRelation(reduction->write);
  if (root.findParent(statement)->children.size() != 1 ||
      getFactors(counters.at(depth - 1)) != getFactors(last) ||
      !elements.apply_domain(model.getCounters(statement, depth - 1))
           .is_single_valued()
           .is_true() ||
      llvm::any_of(statement.getAccesses(), [&](AccessOp access) {
        return access != reduction->read && access != reduction->write &&
               (!access.isCertain() ||
                access.getHandle() == reduction->write.getHandle());
      }))
    return failure();

  // Terms without a partner follow in a loop of their own.
  isl::multi_aff toFirst = identity.set_at(
      rank - 1, last.scale(2).add_constant(
                    getConstantMin(domain, rank - 1).value_or(0) & 1));
  isl::set pairs = domain.intersect(domain.preimage(next)).preimage(toFirst);
  isl::set firsts = pairs.apply(isl::map::from_multi_aff(toFirst));
  isl::set single = domain.subtract(firsts)
                        .subtract(firsts.apply(isl::map::from_multi_aff(next)))
                        .coalesce();
  if (pairs.is_empty().is_true())
    return failure();
  if (!single.is_empty().is_true()) {
    StmtOp rest = model.cloneStatement(statement, single);
    insertAfter(model, {statement, depth - 1},
                ScheduleNode::loop({ScheduleNode::leaf(
                    rest, withDomainName(isl::map::from_multi_aff(counters),
                                         model.getName(rest)))}));
  }
  for (Value offset : offsets)
    requireSmall(model.getRegion(), offset);
  addSecondTerm(model, *reduction, product, next);
  changeCoordinates(model, statement, pairs, toFirst, counters);
  draft.termsPerInstance = 2;
  return success();
}
