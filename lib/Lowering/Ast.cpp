// From the schedule tree to isl's AST.

#include "Program.h"
#include "ScopDialect/Lowering/Passes.h"

#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>

using namespace mlir;
using namespace mlir::scop;

using MarkTable = SmallVectorImpl<std::pair<unsigned, LoopMarks>>;

static isl::schedule convertChildren(Model &model, const ScheduleNode &parent,
                                     unsigned depth, MarkTable &marks);

/// The domain must declare the parameters that only the counters use.
static isl::schedule convertLeaf(Model &model, const ScheduleNode &leaf) {
  return isl::schedule::from_domain(model.getDomain(leaf.statement)
                                        .intersect_params(isl::set::universe(
                                            leaf.counters.space().params())));
}

static isl::schedule convertLoop(Model &model, const ScheduleNode &loop,
                                 unsigned depth, MarkTable &marks) {
  isl::ctx ctx = model.getIsl().get();
  isl::union_map counter = isl::union_map::empty(ctx);
  for (const ScheduleNode *leaf : loop.getLeaves())
    counter = counter.unite(sliceRange(leaf->counters, depth, 1));
  isl::schedule body = convertChildren(model, loop, depth + 1, marks);
  if (!counter.is_empty().is_false())
    return body;
  isl_schedule_node *band = isl_schedule_node_child(
      body.insert_partial_schedule(counter.as_multi_union_pw_aff())
          .root()
          .release(),
      0);
  // isl must not multiply code that is multiplied again for vectors and edges.
  if (loop.hasMarks())
    band = isl_schedule_node_band_member_set_ast_loop_type(band, 0,
                                                           isl_ast_loop_atomic);
  if (loop.marks.any()) {
    band = isl_schedule_node_insert_mark(
        band,
        isl_id_alloc(ctx.get(), std::to_string(marks.size()).c_str(), nullptr));
    marks.emplace_back(depth, loop.marks);
  }
  return isl::manage(band).schedule();
}

static isl::schedule convertChildren(Model &model, const ScheduleNode &parent,
                                     unsigned depth, MarkTable &marks) {
  isl::schedule sequence =
      isl::schedule::from_domain(isl::union_set::empty(model.getIsl().get()));
  for (const ScheduleNode &node : parent.children) {
    isl::schedule next = node.isLeaf() ? convertLeaf(model, node)
                                       : convertLoop(model, node, depth, marks);
    sequence = &node == parent.children.data() ? next : sequence.sequence(next);
  }
  return sequence;
}

/// isl shifts statements with strides onto one another, by their distances from
/// one of them. A third that runs where that one does not may then be put out
/// of order. isl does not shift above a guard, so this inserts an empty one.
static isl_schedule_node *preventShifts(isl_schedule_node *node, void *) {
  isl::schedule_node band = isl::manage(node);
  if (isl_schedule_node_get_type(node) != isl_schedule_node_band ||
      isl_schedule_node_is_subtree_anchored(node) != isl_bool_false ||
      isl_union_set_n_set(band.universe_domain().get()) < 3)
    return band.release();
  isl::schedule_node body = band.child(0);
  isl::space counters(band.ctx(), 0, countOf(body.schedule_depth()));
  return body.insert_guard(isl::set::universe(counters)).parent().release();
}

isl::ast_node scop::buildAst(Model &model, ExprBuilder &exprs,
                             MarkTable &marks) {
  isl_ctx *ctx = model.getIsl().get().get();
  isl_options_set_ast_build_atomic_upper_bound(ctx, 1);
  isl_options_set_ast_build_detect_min_max(ctx, 1);

  ScheduleNode root = model.getSchedule();
  for (StmtOp statement : model.getRegion().getStatements())
    if (model.getDomain(statement).is_empty().is_true())
      root.erase(statement);
  unsigned depth = 0;
  for (ScheduleNode *leaf : root.getLeaves())
    depth = std::max(depth, getRangeRank(leaf->counters) +
                                getDomainRank(leaf->counters));
  isl_id_list *counters = isl_id_list_alloc(ctx, depth);
  for (unsigned i = 0; i < depth; ++i)
    counters = isl_id_list_add(counters,
                               exprs.getId(Expr::Kind::Counter, i).release());
  isl::ast_build build = isl::manage(isl_ast_build_set_iterators(
      isl::ast_build::from_context(model.getContext()).release(), counters));
  return build.node_from(isl::manage(isl_schedule_map_schedule_node_bottom_up(
      convertChildren(model, root, 0, marks).release(), preventShifts,
      nullptr)));
}

std::string scop::printLoops(Model &model) {
  ExprBuilder exprs(model);
  SmallVector<std::pair<unsigned, LoopMarks>> marks;
  isl::ast_node ast = buildAst(model, exprs, marks);
  char *code = isl_ast_node_to_C_str(ast.get());
  std::string text;
  for (StringRef line : llvm::split(StringRef(code).rtrim(), '\n')) {
    // isl prints a mark as a comment that holds its name.
    auto [indent, name] = line.split("// ");
    text += indent;
    if (unsigned index = 0; !name.getAsInteger(10, index)) {
      auto [depth, loop] = marks[index];
      text += "// c" + std::to_string(depth) + ":";
      if (loop.parallel)
        text += " parallel";
      if (loop.lanes > 1)
        text += " vector(" + std::to_string(loop.lanes) + ")";
      if (loop.copies > 1)
        text += " jam(" + std::to_string(loop.copies) + ")";
    }
    text += '\n';
  }
  free(code);
  return text;
}
