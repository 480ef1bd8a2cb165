#include "Program.h"

#include "Neighbours.h"
#include "ScopDialect/Analysis/Accesses.h"
#include "ScopDialect/Analysis/AddressStride.h"

#include "ScopDialect/Analysis/Target.h"

#include <isl/ast.h>

using namespace mlir;
using namespace mlir::scop;

namespace {
class ProgramBuilder {
public:
  explicit ProgramBuilder(Model &model) : model(model), exprs(model) {}
  FailureOr<Program> build();

private:
  void convertSetUp();
  void findSmallSizes(RequireVolumeOp check);
  Box getBufferBox(BufferOp buffer);

  Subscripts getSubscripts(AccessOp access);
  Node convert(const isl::ast_node &ast);
  Node convertLoop(const isl::ast_node &ast);
  Node convertCall(const isl::ast_expr &call);
  void convertSchedule();
  bool isTorn(const Node &node);
  void prepareThreads(Node &node);
  void findBatches(const Node &node, bool isInVector);

  Model &model;
  ExprBuilder exprs;
  Program program;
  llvm::StringMap<StmtOp> statements;
  SmallVector<std::pair<unsigned, LoopMarks>> markTable;
  /// By depth, for the subtree being converted.
  DenseMap<unsigned, LoopMarks> activeMarks;
};
} // namespace

ArrayRef<Node> Node::getCalls() const {
  const Node &body = children.front();
  ArrayRef<Node> calls =
      body.kind == Node::Kind::Block ? ArrayRef(body.children) : body;
  auto isCall = [](const Node &node) { return node.kind == Node::Kind::Call; };
  return llvm::all_of(calls, isCall) ? calls : ArrayRef<Node>();
}

/// Drops the marks that cannot be honoured, and sums up what each node holds.
static void summarize(Node &node, bool inVector, bool inMarked) {
  if (inVector)
    node.marks.lanes = 1;
  if (inMarked)
    node.marks.parallel = false;
  for (Node &child : node.children) {
    summarize(child, inVector || node.marks.lanes > 1,
              inMarked || node.marks.any());
    node.statements.set_union(child.statements);
    node.changedScalars.set_union(child.changedScalars);
  }
  if (!llvm::all_of(node.statements, [](Operation *statement) {
        return isVectorizable(cast<StmtOp>(statement));
      }))
    node.marks.lanes = 1;
  if (node.marks.any())
    node.changedScalars.clear();
}

void ProgramBuilder::convertSchedule() {
  program.root = convert(buildAst(model, exprs, markTable));
  summarize(program.root, false, false);
}

/// Whether isl has moved a statement of a first or last iteration out of a
/// marked loop, away from the storage that is private to that iteration.
bool ProgramBuilder::isTorn(const Node &node) {
  if (llvm::any_of(node.children,
                   [&](const Node &child) { return isTorn(child); }))
    return true;
  if (!node.marks.any())
    return false;
  auto getIterations = [&](StmtOp statement) {
    return model.getCounters(statement, node.depth + 1).range();
  };
  for (StorageOp storage : model.getRegion().getStorage()) {
    if (!isa<ScalarOp>(storage) &&
        !(node.marks.parallel && isa<BufferOp>(storage)))
      continue;
    llvm::SmallSetVector<StmtOp, 4> inside, outside;
    for (AccessOp access : getAccesses(model, storage))
      (node.statements.contains(access.getStatement()) ? inside : outside)
          .insert(access.getStatement());
    for (StmtOp kept : inside)
      for (StmtOp moved : outside)
        if (model.getCommonDepth(kept, moved) > node.depth &&
            getIterations(kept).is_disjoint(getIterations(moved)).is_false())
          return true;
  }
  return false;
}

/// Finds the private buffers and the amount of work of each parallel loop.
void ProgramBuilder::prepareThreads(Node &node) {
  for (Node &child : node.children)
    prepareThreads(child);
  if (!node.marks.parallel || node.statements.empty())
    return;
  for (BufferOp buffer : model.getRegion().getBody().getOps<BufferOp>())
    if (getPrivateDepth(model, buffer) > node.depth)
      node.privateBuffers.insert(buffer);

  // How far the dimensions of the deepest statement run in one iteration.
  auto deepest = cast<StmtOp>(
      *llvm::max_element(node.statements, [](Operation *a, Operation *b) {
        return a->getRegion(0).getNumArguments() <
               b->getRegion(0).getNumArguments();
      }));
  isl::map iteration = model.getCounters(deepest, node.depth + 1);
  isl::set distances = iteration.apply_range(iteration.reverse())
                           .wrap()
                           .remove_divs()
                           .unwrap()
                           .deltas()
                           .remove_divs();
  for (unsigned dim : llvm::seq(getRank(distances)))
    distances = distances.lower_bound_si(isl::dim::set, dim, 0);
  node.work = exprs.getBox(distances, model.getContext());
}

FailureOr<Program> ProgramBuilder::build() {
  convertSetUp();
  for (StmtOp statement : model.getRegion().getStatements()) {
    statements[model.getName(statement)] = statement;
    for (AccessOp access : statement.getAccesses())
      program.subscripts[access] = getSubscripts(access);
  }
  if (!model.getContext().is_empty().is_true())
    convertSchedule();
  // Grouping is the exception, as it puts guards into all other loops too.
  if (isTorn(program.root)) {
    isl_options_set_ast_build_group_coscheduled(model.getIsl().get().get(), 1);
    convertSchedule();
  }
  prepareThreads(program.root);
  findBatches(program.root, false);
  if (model.hasFailed() || exprs.hasOverflowed())
    return failure();
  return std::move(program);
}

void ProgramBuilder::convertSetUp() {
  isl::set context = model.getIsl().parseSet("{ : }");
  auto addBox = [&](Operation *op, SetAttr set) {
    if (!program.boxes.contains(op))
      program.boxes[op] = exprs.getBox(model.parse(set), context);
  };
  for (Operation &op : model.getRegion().getBody()) {
    if (auto assume = dyn_cast<AssumeOp>(op)) {
      isl::set condition = model.parse(assume.getCondition());
      program.conditions[&op] = exprs.getCondition(condition, context);
      context = context.intersect(condition).coalesce();
    } else if (auto range = dyn_cast<RequireRangeOp>(op)) {
      addBox(range, range.getPoints());
    } else if (auto volume = dyn_cast<RequireVolumeOp>(op)) {
      addBox(volume, volume.getPoints());
      findSmallSizes(volume);
    } else if (isa<RequireInjectiveOp, RequireDisjointOp>(op)) {
      for (Value handle : op.getOperands()) {
        auto array = handle.getDefiningOp<ArrayOp>();
        addBox(array, array.getExtentAttr());
      }
    } else if (auto buffer = dyn_cast<BufferOp>(op)) {
      program.boxes[buffer] = getBufferBox(buffer);
    }
  }
}

void ProgramBuilder::findSmallSizes(RequireVolumeOp check) {
  isl::set points = dropUnusedParams(model.parse(check.getPoints()));
  unsigned count = countOf(points.dim(isl::dim::param)), rank = getRank(points);
  for (int64_t limit = 32; limit > 1 && rank > 1; limit /= 2) {
    isl::set small = points;
    for (unsigned param : llvm::seq(count))
      small =
          small.lower_bound_si(isl::dim::param, param, 0)
              .subtract(small.lower_bound_si(isl::dim::param, param, limit));
    double volume = 1;
    for (unsigned dim : llvm::seq(rank))
      volume *= 1.0 + getConstantMax(small, dim).value_or(INT32_MAX) -
                getConstantMin(small, dim).value_or(0);
    if (volume >= check.getMin())
      continue;
    auto &[params, bound] = program.smallSizes[check];
    for (const std::string &name : getParamNames(points))
      params.push_back(exprs.getParam(name));
    bound = limit;
    return;
  }
}

Box ProgramBuilder::getBufferBox(BufferOp buffer) {
  isl::set elements =
      isl::set::empty(isl::space(model.getIsl().get(), 0, buffer.getRank()));
  for (AccessOp access : getAccesses(model, buffer))
    elements = elements.unite(withName(model.getRelation(access).range(), ""));
  Box box = exprs.getBox(elements, model.getContext());
  // Short inner dimensions get constant strides, at the price of unused space.
  constexpr int64_t shortRow = 256;
  for (unsigned dim = 1; dim < box.lower.size(); ++dim) {
    std::optional<int64_t> min = getConstantMin(elements, dim);
    std::optional<int64_t> max = getConstantMax(elements, dim);
    if (!min || !max || *max - *min >= shortRow)
      continue;
    // In rows of several cache lines, the subscript zero starts one.
    int64_t line = std::max<int64_t>(
        64 / llvm::PowerOf2Ceil(getByteSize(buffer, buffer.getElementType())),
        1);
    if (dim + 1 < box.lower.size() || *max - *min < 2 * line)
      line = 1;
    box.lower[dim] = Expr::constant(llvm::divideFloorSigned(*min, line) * line);
    box.upper[dim] =
        Expr::constant(llvm::divideFloorSigned(*max, line) * line + line - 1);
  }
  return box;
}

void ProgramBuilder::findBatches(const Node &node, bool isInVector) {
  for (const Node &child : node.children)
    findBatches(child, isInVector || node.marks.lanes > 1);
  if (!isInVector || node.kind != Node::Kind::Loop || node.marks.any())
    return;
  // The answer is the same for all of the loop's accesses to one storage.
  DenseMap<Value, bool> answers;
  for (const Node &call : node.getCalls())
    for (AccessOp access : StmtOp(call.statement).getAccesses()) {
      if (isa<ScalarOp>(access.getStorage()) ||
          model.getCommonDepth(call.statement, call.statement) !=
              node.depth + 1)
        continue;
      auto [answer, isNew] = answers.try_emplace(access.getHandle());
      if (isNew)
        answer->second = mayBeBatched(model, access);
      program.subscripts[access].mayBeBatched = answer->second;
    }
}

Subscripts ProgramBuilder::getSubscripts(AccessOp access) {
  Subscripts subscripts;
  if (!access.getRelationAttr())
    return subscripts;
  auto bind = [&](const isl::set &instances) {
    return exprs.bindCoordinates(isl::map::from_domain(instances)).params();
  };
  isl::map relation = model.getRelation(access);
  isl::set where = bind(model.getDomain(access.getStatement()));
  if (model.isPartial(access)) {
    subscripts.condition = exprs.getCondition(bind(relation.domain()), where);
    where = bind(relation.domain());
  }
  if (access.getAddress()) {
    subscripts.contiguousDims = guessContiguousDims(model, access);
    return subscripts;
  }

  if (!access.isWrite() && isa<BufferOp>(access.getStorage()))
    subscripts.offsetFromWrite = getOffsetFromWrite(model, access);
  // A relation that is a function as written is also the simplest as written.
  isl::map written = model.parse(access.getRelationAttr());
  if (written.is_single_valued().is_true())
    relation = written;
  isl::pw_multi_aff function =
      exprs.bindCoordinates(relation).range().as_pw_multi_aff();
  isl::set anywhere = isl::set::universe(where.space());
  for (unsigned dim = 0; dim < access.getStorage().getRank(); ++dim) {
    isl::pw_aff subscript = function.at(dim);
    subscripts.values.push_back(exprs.getValue(
        subscript, countOf(subscript.n_piece()) > 1 ? where : anywhere));
  }
  return subscripts;
}

Node ProgramBuilder::convert(const isl::ast_node &ast) {
  isl_ast_node *raw = ast.get();
  Node node;
  switch (isl_ast_node_get_type(raw)) {
  case isl_ast_node_block:
    isl::manage(isl_ast_node_block_get_children(raw))
        .foreach ([&](isl::ast_node child) {
          node.children.push_back(convert(child));
          return isl::stat::ok();
        });
    return node;
  case isl_ast_node_if:
    node.kind = Node::Kind::Branch;
    node.exprs = {exprs.convert(isl::manage(isl_ast_node_if_get_cond(raw)))};
    node.children.push_back(
        convert(isl::manage(isl_ast_node_if_get_then_node(raw))));
    if (isl_ast_node_if_has_else_node(raw) == isl_bool_true)
      node.children.push_back(
          convert(isl::manage(isl_ast_node_if_get_else_node(raw))));
    return node;
  case isl_ast_node_mark: {
    isl::id name = isl::manage(isl_ast_node_mark_get_id(raw));
    auto [depth, marks] = markTable[atoi(isl_id_get_name(name.get()))];
    activeMarks[depth] = marks;
    node = convert(isl::manage(isl_ast_node_mark_get_node(raw)));
    activeMarks.erase(depth);
    return node;
  }
  case isl_ast_node_for:
    return convertLoop(ast);
  case isl_ast_node_user:
    return convertCall(isl::manage(isl_ast_node_user_get_expr(raw)));
  case isl_ast_node_error:
    return node;
  }
  std::unreachable();
}

Node ProgramBuilder::convertLoop(const isl::ast_node &ast) {
  auto get = [&](isl_ast_expr *(*part)(isl_ast_node *)) {
    return exprs.convert(isl::manage(part(ast.get())));
  };
  Node loop;
  loop.kind = Node::Kind::Loop;
  loop.depth = get(isl_ast_node_for_get_iterator).value;
  loop.step = get(isl_ast_node_for_get_inc).value;
  Expr condition = get(isl_ast_node_for_get_cond);
  if (condition.args.size() != 2)
    return {};
  Expr last = condition.args[1];
  if (condition.op == isl_ast_expr_op_lt)
    last = Expr::apply(isl_ast_expr_op_sub, {last, Expr::constant(1)});
  loop.exprs = {get(isl_ast_node_for_get_init), last};
  if (isl_ast_node_for_is_degenerate(ast.get()) != isl_bool_true)
    loop.marks = activeMarks.lookup(loop.depth);
  loop.children.push_back(
      convert(isl::manage(isl_ast_node_for_get_body(ast.get()))));
  program.usesThreads |= loop.marks.parallel;
  return loop;
}

Node ProgramBuilder::convertCall(const isl::ast_expr &call) {
  Node node;
  isl::id name = call.op_arg(0).id();
  if (name.is_null())
    return node;
  node.kind = Node::Kind::Call;
  node.statement = statements.lookup(isl_id_get_name(name.get()));
  for (int i = 1; i < isl_ast_expr_op_get_n_arg(call.get()); ++i)
    node.exprs.push_back(exprs.convert(call.op_arg(i)));
  if (!node.statement)
    return {};
  node.statements.insert(node.statement);
  for (AccessOp access : node.statement.getAccesses())
    if (access.isWrite() && isa<ScalarOp>(access.getStorage()))
      node.changedScalars.insert(access.getStorage());
  return node;
}

FailureOr<Program> scop::buildProgram(Model &model) {
  return ProgramBuilder(model).build();
}
