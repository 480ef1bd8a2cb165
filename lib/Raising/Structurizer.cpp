// With its inner loops taken as single nodes, a loop's body is acyclic. A
// branch becomes an `scf.if` that reaches to its post-dominator, and blocks
// that both arms share before that are copied.

#include "Structurizer.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;
using namespace mlir::scop::raising::structuring;

CFGLoop *Structurizer::getInnerLoop(Block *node) {
  for (CFGLoop *inner : loop)
    if (inner->getHeader() == node)
      return inner;
  return nullptr;
}

FailureOr<Block *> Structurizer::getJoin(Block *node) {
  auto [entry, isNew] = joins.try_emplace(node);
  if (entry->second)
    return entry->second->first;
  SmallVector<Block *> targets(node->getSuccessors());
  if (CFGLoop *inner = getInnerLoop(node))
    inner->getExitBlocks(targets = {});
  llvm::erase_if(targets,
                 [&](Block *target) { return shared.isFailure(target); });
  if (!isNew || targets.empty())
    return shared.nest.refuse(node->getTerminator()->getLoc(),
                              "the control flow is irreducible",
                              "avoid jumping into the middle of a loop");

  auto getHeight = [&](Block *block) {
    return block ? joins[block]->second : 0;
  };
  std::optional<Block *> join;
  for (Block *target : targets) {
    Block *other = ends(target) ? nullptr : target;
    if (other && failed(getJoin(other)))
      return failure();
    while (join && *join != other) {
      Block *&higher = getHeight(*join) > getHeight(other) ? *join : other;
      higher = joins[higher]->first;
    }
    join = other;
  }
  unsigned height = getHeight(*join) + 1;
  joins[node] = {*join, height};
  return *join;
}

FailureOr<SmallVector<Edge>> Structurizer::emitBlock(OpBuilder &builder,
                                                     IRMapping &mapping,
                                                     Block *block,
                                                     ValueRange arguments) {
  Operation *branch = block->getTerminator();
  Location loc = branch->getLoc();
  shared.allowance -= block->getOperations().size();
  if (shared.allowance < 0)
    return shared.nest.refuse(loc, "the branches are too tangled",
                              "use fewer jumps and early exits");
  mapping.map(block->getArguments(), arguments);
  for (Operation &op : block->without_terminator())
    if (failed(shared.copy(builder, mapping, op)))
      return failure();

  if (!isa<LLVM::BrOp, LLVM::CondBrOp, LLVM::SwitchOp, cf::BranchOp,
           cf::CondBranchOp, cf::SwitchOp>(branch))
    return shared.nest.refuse(loc, "'" + branch->getName().getStringRef() +
                                       "' is no plain branch");
  SmallVector<Edge> edges;
  for (auto [index, target] : llvm::enumerate(branch->getSuccessors())) {
    edges.push_back({nullptr, target, {}});
    for (Value operand : cast<BranchOpInterface>(branch)
                             .getSuccessorOperands(index)
                             .getForwardedOperands())
      edges.back().operands.push_back(mapping.lookupOrDefault(operand));
  }
  if (edges.size() == 1)
    return edges;
  Value selector = mapping.lookupOrDefault(branch->getOperand(0));
  if (isa<LLVM::CondBrOp, cf::CondBranchOp>(branch)) {
    edges.front().condition = selector;
    return assertAgainstFailures(builder, loc, edges);
  }
  // The default of a switch is its first successor.
  std::rotate(edges.begin(), edges.begin() + 1, edges.end());
  auto cases = branch->getAttrOfType<DenseIntElementsAttr>("case_values");
  for (auto [edge, value] : llvm::zip(edges, cases.getValues<IntegerAttr>()))
    edge.condition =
        arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, selector,
                              arith::ConstantOp::create(builder, loc, value));
  return assertAgainstFailures(builder, loc, edges);
}

SmallVector<Edge> Structurizer::assertAgainstFailures(OpBuilder &builder,
                                                      Location loc,
                                                      ArrayRef<Edge> edges) {
  SmallVector<Edge> kept;
  for (const Edge &edge : edges) {
    if (!shared.isFailure(edge.target)) {
      kept.push_back(edge);
      continue;
    }
    Value isAvoided;
    if (edge.condition)
      isAvoided = arith::XOrIOp::create(builder, loc, edge.condition,
                                        shared.getInteger(loc, 1, 1));
    else
      for (const Edge &other : kept)
        isAvoided = isAvoided ? arith::OrIOp::create(builder, loc, isAvoided,
                                                     other.condition)
                              : other.condition;
    cf::AssertOp::create(builder, loc, isAvoided, "");
  }
  return kept;
}

Values Structurizer::getOutcome(const IRMapping &mapping, const Edge &edge) {
  Location loc = header->getTerminator()->getLoc();
  bool continues = edge.target == header;
  Values outcome{shared.getInteger(loc, continues, 1)};
  auto addArguments = [&](Block *target) {
    outcome.append(target == edge.target ? edge.operands
                                         : Values(target->getNumArguments()));
  };
  addArguments(header);
  llvm::for_each(boundary.exits, addArguments);
  for (Value value : boundary.liveOuts)
    outcome.push_back(continues ? nullptr : mapping.lookupOrNull(value));
  int64_t exit =
      llvm::find(boundary.exits, edge.target) - boundary.exits.begin();
  if (boundary.exits.size() > 1)
    outcome.push_back(continues ? nullptr : shared.getInteger(loc, exit, 32));
  return outcome;
}

FailureOr<Values> Structurizer::emitUntil(OpBuilder &builder,
                                          IRMapping &mapping, Edge edge,
                                          Block *stop) {
  while (edge.target != stop) {
    if (ends(edge.target))
      return getOutcome(mapping, edge);
    Block *node = edge.target;
    CFGLoop *inner = getInnerLoop(node);
    FailureOr<SmallVector<Edge>> edges =
        inner ? Structurizer(shared, *inner)
                    .emitLoop(builder, mapping, edge.operands)
              : emitBlock(builder, mapping, node, edge.operands);
    if (failed(edges))
      return failure();
    Block *join = *getJoin(node);
    FailureOr<Values> values = emitChoice(
        builder, mapping, node->getTerminator()->getLoc(), *edges, join);
    if (failed(values) || !join)
      return values;
    edge = {nullptr, join, *values};
  }
  return edge.operands;
}

FailureOr<Values> Structurizer::emitChoice(OpBuilder &builder,
                                           IRMapping &mapping, Location loc,
                                           ArrayRef<Edge> edges, Block *stop) {
  if (edges.size() == 1)
    return emitUntil(builder, mapping, edges.front(), stop);
  // The arms are part of the copy at once, so that a failure frees them too.
  auto shell = scf::IfOp::create(builder, loc, TypeRange(),
                                 edges.front().condition, true, true);
  std::array<Block *, 2> arms{shell.thenBlock(), shell.elseBlock()};
  std::array<Values, 2> values;
  for (unsigned side : {0, 1}) {
    OpBuilder inner = OpBuilder::atBlockEnd(arms[side]);
    IRMapping onPath = mapping;
    FailureOr<Values> found =
        emitChoice(inner, onPath, loc,
                   side ? edges.drop_front() : edges.take_front(), stop);
    if (failed(found))
      return failure();
    values[side] = *found;
  }
  Values merged = merge(builder, loc, shell.getCondition(), arms, values);
  shell.erase();
  return merged;
}

Values Structurizer::merge(OpBuilder &builder, Location loc, Value condition,
                           std::array<Block *, 2> arms,
                           std::array<Values, 2> values) {
  bool isTrivial = arms[0]->empty() && arms[1]->empty();
  Values merged;
  SmallVector<unsigned> yielded;
  SmallVector<Type> types;
  for (auto [index, a, b] : llvm::enumerate(values[0], values[1])) {
    Value any = a ? a : b;
    merged.push_back(any);
    if (a == b ||
        (!(a && b) && !llvm::is_contained(arms, any.getParentBlock())))
      continue;
    APInt first, second;
    if (a && b && any.getType().isInteger(1) &&
        matchPattern(a, m_ConstantInt(&first)) &&
        matchPattern(b, m_ConstantInt(&second)) &&
        !llvm::is_contained(arms, b.getParentBlock()) &&
        !llvm::is_contained(arms, a.getParentBlock())) {
      if (first != second)
        merged.back() = first.isOne()
                            ? condition
                            : arith::XOrIOp::create(builder, loc, condition, b);
    } else if (isTrivial) {
      merged.back() = arith::SelectOp::create(builder, loc, condition, a, b);
    } else {
      yielded.push_back(index);
      types.push_back(any.getType());
    }
  }
  if (isTrivial)
    return merged;

  auto branch = scf::IfOp::create(builder, loc, types, condition, false, false);
  for (unsigned side : {0, 1}) {
    Values operands;
    for (auto [index, type] : llvm::zip(yielded, types)) {
      Value value = values[side][index];
      operands.push_back(value ? value : shared.getUndefined(loc, type));
    }
    OpBuilder inner = OpBuilder::atBlockEnd(arms[side]);
    scf::YieldOp::create(inner, loc, operands);
    branch->getRegion(side).takeBody(*arms[side]->getParent());
  }
  for (auto [index, result] : llvm::zip(yielded, branch.getResults()))
    merged[index] = result;
  return merged;
}

FailureOr<SmallVector<Edge>> Structurizer::emitLoop(OpBuilder &builder,
                                                    IRMapping &mapping,
                                                    ValueRange initial) {
  SmallVector<Block *> latches;
  loop.getLoopLatches(latches);
  Location loc =
      (latches.empty() ? header : latches.front())->getTerminator()->getLoc();
  if (boundary.exits.empty())
    return shared.nest.refuse(loc, "the loop never ends");
  FailureOr<Block *> join = getJoin(header);
  if (failed(join))
    return failure();

  auto shell = scf::ExecuteRegionOp::create(builder, loc, TypeRange());
  Block &body = shell.getRegion().emplaceBlock();
  for (BlockArgument argument : header->getArguments())
    body.addArgument(argument.getType(), argument.getLoc());
  OpBuilder inner = OpBuilder::atBlockEnd(&body);
  IRMapping inside = mapping;
  auto edges = emitBlock(inner, inside, header, body.getArguments());
  if (failed(edges))
    return failure();
  FailureOr<Values> outcome = emitChoice(
      inner, inside, header->getTerminator()->getLoc(), *edges, *join);
  if (succeeded(outcome) && *join)
    outcome = emitUntil(inner, inside, {nullptr, *join, *outcome}, nullptr);
  if (failed(outcome))
    return failure();
  // No way out defines a value that only failures use.
  SmallVector<Type> types = boundary.getResultTypes();
  for (auto [value, type] :
       llvm::zip(MutableArrayRef(*outcome).take_back(types.size()), types))
    if (!value)
      value = shared.getUndefined(loc, type);

  ValueRange results = ValueRange(*outcome).drop_front();
  if (latches.empty())
    builder.getBlock()->getOperations().splice(builder.getInsertionPoint(),
                                               body.getOperations());
  else
    results =
        Loop::create(builder, loc, initial, body, outcome->front(), results)
            .getOp()
            .getResults()
            .drop_front(initial.size());
  shell.erase();
  SmallVector<Edge> exits;
  for (auto [index, exit] : llvm::enumerate(boundary.exits)) {
    Value isTaken;
    if (exit != boundary.exits.back())
      isTaken = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                                      results.back(),
                                      shared.getInteger(loc, index, 32));
    exits.push_back(
        {isTaken, exit, results.take_front(exit->getNumArguments())});
    results = results.drop_front(exit->getNumArguments());
  }
  mapping.map(boundary.liveOuts, results);
  return exits;
}
