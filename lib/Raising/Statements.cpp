// Cuts the modelled blocks into statements, and connects those with scalars.

#include "Liveness.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

namespace {
/// A run of ops that becomes one statement, if it has any work.
struct Segment {
  Block *block;
  SmallVector<Operation *> ops;
  /// These take effect together, after the ops.
  SmallVector<std::pair<ScalarOp, Value>> assignments;
  /// The modelled loop or branch that comes next in the block, or null.
  Operation *next = nullptr;

  StmtOp statement;
  IRMapping values;
  /// The scalar reads come first, and then the recomputed values.
  Block reads, recomputed;
};

class StatementEmitter {
public:
  StatementEmitter(Nest &nest, Model &model, SetUp &setUp, Domains &domains,
                   Arrays &arrays, Liveness &liveness)
      : nest(nest), model(model), setUp(setUp), domains(domains),
        arrays(arrays), liveness(liveness) {}

  void run();

private:
  void cut(Block &block);
  /// From the loop of `argument` out through the guards around it.
  Liveness::Accumulation getWholeAccumulation(BlockArgument argument);
  /// The argument of the next loop out, if all it does is to continue this one.
  BlockArgument getOuterAccumulator(BlockArgument argument);
  ScalarOp getScalar(Value value);
  ScalarOp createScalar(Value value, bool isPhi);
  void assignMerge(Value merge);
  /// At the latest in `last`; sooner if that saves a scalar, and `overwritten`
  /// is not used any more.
  void assign(ScalarOp scalar, Value value, Segment &last,
              Value overwritten = {});

  void emitBlock(Block &block, std::vector<ScheduleNode> &nodes);
  ScheduleNode emitSegment(Segment &segment);
  void emitOp(Segment &segment, OpBuilder &builder, Operation *op);
  Value getValue(Segment &segment, Value value);

  Nest &nest;
  Model &model;
  SetUp &setUp;
  Domains &domains;
  Arrays &arrays;
  Liveness &liveness;
  std::deque<Segment> segments;
  DenseMap<Block *, SmallVector<Segment *>> segmentsIn;
  /// The segment that has an op, or that comes just before a modelled one.
  DenseMap<Operation *, Segment *> segmentAt;
  DenseMap<Value, ScalarOp> scalars;
  unsigned scalarCount = 0, statementCount = 0;
};
} // namespace

void StatementEmitter::cut(Block &block) {
  Segment *segment = nullptr;
  auto start = [&] {
    segment = &segments.emplace_back();
    segment->block = &block;
    segmentsIn[&block].push_back(segment);
  };
  auto touches = [&](Operation *op, bool writes) {
    SmallVector<StorageOp> touched;
    op->walk([&](Operation *inner) {
      if (MemoryOp::matches(inner) && liveness.isLive(inner) &&
          MemoryOp(inner).isWrite() == writes)
        touched.push_back(arrays.get(inner).array);
    });
    return touched;
  };
  start();
  // The arrays that the segment writes, each with the last op to do so.
  DenseMap<Operation *, Operation *> writers;
  for (Operation &op : block.without_terminator()) {
    if (!liveness.isLive(&op))
      continue;
    if (domains.isModelled(&op)) {
      segment->next = &op;
      segmentAt[&op] = segment;
      start();
      continue;
    }
    // A read of what the segment has written starts a new one after the write.
    SmallVector<StorageOp> read = touches(&op, false);
    auto isWriter = [&](Operation *earlier) {
      return llvm::any_of(read, [&](StorageOp array) {
        return writers.lookup(array) == earlier;
      });
    };
    auto writer = llvm::find_if(llvm::reverse(segment->ops), isWriter);
    if (writer != segment->ops.rend()) {
      SmallVector<Operation *> rest(writer.base(), segment->ops.end());
      segment->ops.pop_back_n(rest.size());
      start();
      segment->ops = rest;
      for (Operation *moved : rest)
        segmentAt[moved] = segment;
    }
    segment->ops.push_back(&op);
    segmentAt[&op] = segment;
    for (StorageOp array : touches(&op, true))
      writers[array] = &op;
  }
  for (Segment *before : SmallVector<Segment *>(segmentsIn[&block]))
    if (Operation *op = before->next)
      for (Region &region : op->getRegions().drop_back(isa<scf::WhileOp>(op)))
        if (!region.empty())
          cut(region.front());
}

Liveness::Accumulation
StatementEmitter::getWholeAccumulation(BlockArgument argument) {
  Loop loop(argument.getOwner());
  Liveness::Accumulation whole{argument, loop.getInitial(argument),
                               loop.getOp()};
  auto continues = [&](Value result) {
    auto accumulation = liveness.findAccumulation(result);
    return accumulation && accumulation->argument == argument;
  };
  while (isa<scf::IfOp>(whole.op->getParentOp()) &&
         llvm::any_of(whole.op->getParentOp()->getResults(), continues))
    whole.op = whole.op->getParentOp();
  return whole;
}

BlockArgument StatementEmitter::getOuterAccumulator(BlockArgument argument) {
  Liveness::Accumulation whole = getWholeAccumulation(argument);
  auto outer = dyn_cast<BlockArgument>(whole.initial);
  if (!outer || outer.getOwner() != whole.op->getBlock() ||
      liveness.isRecomputed(outer))
    return nullptr;
  auto next = liveness.findAccumulation(Loop(outer.getOwner()).getNext(outer));
  // It is used as the initial value, and once by each guard.
  unsigned uses = 1;
  for (Operation *op = argument.getOwner()->getParentOp(); op != whole.op;
       op = op->getParentOp())
    ++uses;
  return next && next->argument == argument && outer.hasNUses(uses) ? outer
                                                                    : nullptr;
}

ScalarOp StatementEmitter::createScalar(Value value, bool isPhi) {
  return model.createScalar(value.getLoc(), "s" + std::to_string(scalarCount++),
                            value.getType(), isPhi);
}

ScalarOp StatementEmitter::getScalar(Value value) {
  if (ScalarOp known = scalars.lookup(value))
    return known;
  ScalarOp scalar;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    BlockArgument outer = getOuterAccumulator(argument);
    scalar = outer ? getScalar(outer) : createScalar(value, true);
  } else if (auto accumulation = liveness.findAccumulation(value)) {
    scalar = getScalar(accumulation->argument);
  } else if (domains.isModelled(value.getDefiningOp())) {
    scalar = createScalar(value, true);
  } else {
    scalar = createScalar(value, false);
    Segment &definer = *segmentAt.lookup(value.getDefiningOp());
    if (definer.statement) {
      auto builder = OpBuilder::atBlockEnd(definer.statement.getBody());
      model.createWrite(builder, value.getLoc(), definer.values.lookup(value),
                        scalar);
    }
  }
  return scalars[value] = scalar;
}

void StatementEmitter::assign(ScalarOp scalar, Value value, Segment &last,
                              Value overwritten) {
  if (isUndefined(value) || (llvm::is_contained(liveness.getMerges(), value) &&
                             getScalar(value) == scalar))
    return;
  Operation *op = value.getDefiningOp();
  Segment *segment = &last;
  if (op && op->getBlock() == last.block && !liveness.isRecomputed(value) &&
      !domains.isModelled(op)) {
    Segment *definer = segmentAt.lookup(op);
    auto isDone = [&](Operation *user) {
      return !definer->ops.back()->isBeforeInBlock(
          last.block->findAncestorOpInBlock(*user));
    };
    if (!overwritten || llvm::all_of(overwritten.getUsers(), isDone))
      segment = definer;
  }
  segment->assignments.emplace_back(scalar, value);
}

void StatementEmitter::assignMerge(Value merge) {
  ScalarOp scalar = getScalar(merge);
  auto getEnd = [&](Block *block) -> Segment & {
    return *segmentsIn[block].back();
  };
  if (auto argument = dyn_cast<BlockArgument>(merge)) {
    Liveness::Accumulation whole = getWholeAccumulation(argument);
    assign(scalar, whole.initial, *segmentAt.lookup(whole.op));
    Block *body = argument.getOwner();
    return assign(scalar, Loop(body).getNext(argument), getEnd(body), argument);
  }
  if (liveness.findAccumulation(merge))
    return;
  Operation *op = merge.getDefiningOp();
  unsigned index = cast<OpResult>(merge).getResultNumber();
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return assign(scalar, Loop(loop).getForwarded()[index],
                  getEnd(loop.getBeforeBody()));
  for (Region &arm : op->getRegions())
    assign(scalar, arm.front().getTerminator()->getOperand(index),
           getEnd(&arm.front()));
}

Value StatementEmitter::getValue(Segment &segment, Value value) {
  if (!nest.contains(value))
    return value;
  if (Value known = segment.values.lookupOrNull(value))
    return known;
  OpBuilder builder(value.getContext());
  if (const Polynomial *form = liveness.getClosedForm(value)) {
    SetUp::Counters counters;
    for (auto [counter, argument] :
         llvm::zip(domains.getScope(segment.block).counters,
                   segment.statement.getBody()->getArguments()))
      counters[counter] = argument;
    builder.setInsertionPointToEnd(&segment.recomputed);
    segment.values.map(value, setUp.emitVarying(builder, value.getLoc(), *form,
                                                value.getType(), counters));
  } else if (liveness.isRecomputed(value)) {
    for (Value operand : value.getDefiningOp()->getOperands())
      getValue(segment, operand);
    builder.setInsertionPointToEnd(&segment.recomputed);
    builder.clone(*value.getDefiningOp(), segment.values);
  } else {
    ScalarOp scalar = getScalar(value);
    builder.setInsertionPointToEnd(&segment.reads);
    segment.values.map(
        value, model.createRead(builder, value.getLoc(), scalar).getResult());
  }
  return segment.values.lookup(value);
}

void StatementEmitter::emitOp(Segment &segment, OpBuilder &builder,
                              Operation *op) {
  if (MemoryOp::matches(op)) {
    const Access &access = arrays.get(op);
    StorageOp array = access.array;
    Value address = access.needsAddress
                        ? getValue(segment, access.op.getAddress())
                        : nullptr;
    Operation *twin =
        access.op.isWrite()
            ? WriteOp::create(builder, op->getLoc(),
                              getValue(segment, op->getOperand(0)),
                              array.getHandle(), address, MapAttr(), MapAttr())
                  .getOperation()
            : ReadOp::create(builder, op->getLoc(), access.op.getType(),
                             array.getHandle(), address, MapAttr(), MapAttr());
    model.setRelation(
        cast<AccessOp>(twin),
        withRangeName(
            withDomainName(access.relation, model.getName(segment.statement)),
            array.getName()));
    return segment.values.map(op->getResults(), twin->getResults());
  }

  for (Value operand : op->getOperands())
    getValue(segment, operand);
  Operation *twin = builder.cloneWithoutRegions(*op, segment.values);
  for (auto [from, to] : llvm::zip(op->getRegions(), twin->getRegions())) {
    if (isa<scf::WhileOp>(op) && from.getRegionNumber() == 1) {
      from.cloneInto(&to, segment.values);
    } else if (!from.empty()) {
      Block &block = to.emplaceBlock();
      for (BlockArgument argument : from.getArguments())
        segment.values.map(
            argument, block.addArgument(argument.getType(), argument.getLoc()));
      auto inner = OpBuilder::atBlockEnd(&block);
      for (Operation &child : from.front())
        if (liveness.isLive(&child))
          emitOp(segment, inner, &child);
    }
  }
}

ScheduleNode StatementEmitter::emitSegment(Segment &segment) {
  const Scope &scope = domains.getScope(segment.block);
  std::string name = model.getFreshName("S" + std::to_string(statementCount++));
  Location loc = segment.ops.empty() ? segment.block->getParentOp()->getLoc()
                                     : segment.ops.back()->getLoc();
  segment.statement = model.createStatement(loc, withName(scope.domain, name));
  Block *body = segment.statement.getBody();
  auto builder = OpBuilder::atBlockEnd(body);
  for (Operation *op : segment.ops)
    emitOp(segment, builder, op);
  for (auto [scalar, value] : segment.assignments)
    model.createWrite(builder, loc, getValue(segment, value), scalar);
  for (Block *head : {&segment.recomputed, &segment.reads})
    body->getOperations().splice(body->begin(), head->getOperations());

  // A loop that counts down has the negated counter as its time.
  auto times = llvm::map_to_vector(scope.counters, [&](Symbol counter) {
    Loop loop(nest.symbols[counter].getLoopBody());
    return Polynomial({counter},
                      nest.evaluator.getCount(loop).getFactor({counter}));
  });
  return ScheduleNode::leaf(
      segment.statement,
      withDomainName(domains.translator.getMap(times, scope.counters), name));
}

void StatementEmitter::emitBlock(Block &block,
                                 std::vector<ScheduleNode> &nodes) {
  if (domains.neverRuns(&block))
    return;
  for (Segment *segment : segmentsIn.lookup(&block)) {
    if (model.hasFailed())
      return;
    if (!segment->ops.empty() || !segment->assignments.empty())
      nodes.push_back(emitSegment(*segment));
    if (auto loop = dyn_cast_if_present<scf::WhileOp>(segment->next)) {
      std::vector<ScheduleNode> children;
      emitBlock(*loop.getBeforeBody(), children);
      if (!children.empty())
        nodes.push_back(ScheduleNode::loop(std::move(children)));
    } else if (segment->next) {
      for (Region &arm : segment->next->getRegions())
        if (!arm.empty())
          emitBlock(arm.front(), nodes);
    }
  }
}

void StatementEmitter::run() {
  cut(nest.getBody());
  for (Value merge : liveness.getMerges())
    assignMerge(merge);
  SmallVector<Value> results;
  for (Value value : nest.getBody().getTerminator()->getOperands()) {
    bool isMerge = llvm::is_contained(liveness.getMerges(), value);
    ScalarOp scalar = isMerge ? getScalar(value) : createScalar(value, false);
    assign(scalar, value, *segmentsIn[&nest.getBody()].back());
    results.push_back(scalar);
  }
  nest.region.getBody().getTerminator()->setOperands(results);

  ScheduleNode root;
  emitBlock(nest.getBody(), root.children);
  if (!model.hasFailed())
    model.setSchedule(root);
}

void raising::emitStatements(Nest &nest, Model &model, SetUp &setUp,
                             Domains &domains, Arrays &arrays,
                             Liveness &liveness) {
  StatementEmitter(nest, model, setUp, domains, arrays, liveness).run();
}
