#include "Plan.h"

#include "Pieces.h"
#include "ScopDialect/Scheduling/Locality.h"
#include "ScopDialect/Support/Relations.h"
#include "llvm/ADT/SetVector.h"

#include <isl/aff.h>

using namespace mlir;
using namespace mlir::scop;

Loop Loop::get(unsigned id, isl::aff counter) {
  int dim = isl_aff_dim(counter.get(), isl_dim_in) - 1;
  while (dim >= 0 && !isl_aff_involves_dims(counter.get(), isl_dim_in, dim, 1))
    --dim;
  bool descends =
      dim >= 0 &&
      isl::manage(isl_aff_get_coefficient_val(counter.get(), isl_dim_in, dim))
          .is_neg()
          .is_true();
  return {id, std::move(counter), std::max(dim, -1), descends};
}

isl::aff scop::addCounters(const isl::aff &a, const isl::aff &b) {
  return isl::multi_aff(a).add(isl::multi_aff(b)).at(0);
}

isl::set scop::getSideOfBlock(const isl::aff &counter, const isl::aff &start,
                              int64_t size, int side) {
  isl::aff end = start.add_constant(size);
  if (side == 0)
    return counter.ge_set(start).intersect(counter.lt_set(end));
  return side < 0 ? counter.lt_set(start) : counter.ge_set(end);
}

bool scop::isRagged(const isl::set &domain, int dim, Dims inner) {
  bool found = false;
  domain.foreach_basic_set([&](isl::basic_set part) {
    for (const isl::aff &bound : getConstraints(part)) {
      Dims dims = 0;
      for (unsigned other : llvm::seq(getRank(domain)))
        if (isl_aff_involves_dims(bound.get(), isl_dim_in, other, 1))
          dims |= dimBit(other);
      found |= (dims & dimBit(dim)) && (dims & inner);
    }
    return isl::stat::ok();
  });
  return found;
}

isl::aff Step::getCounter() const {
  isl::aff counter = isReversed ? loop.counter.neg() : loop.counter;
  if (strip == 1)
    return counter;
  return counter.add_constant(-origin).scale_down(strip).floor();
}

const Loop *Item::find(unsigned id) const {
  auto *found = llvm::find_if(loops, [&](const Loop &l) { return l.id == id; });
  return found == loops.end() ? nullptr : found;
}

double Item::getTrips(unsigned id) const {
  int dim = find(id)->dim;
  return dim < 0 ? 1 : extents[dim];
}

double Item::getCount() const { return llvm::product_of(extents); }

bool Item::isBorder() const { return work->statement->hasAttr(borderAttrName); }

void Item::place(unsigned id, int64_t strip, int64_t origin) {
  placeStrips(*find(id), strip, origin);
  if (strip == 1)
    loops.erase(find(id));
}

void Item::placeStrips(const Loop &loop, int64_t strip, int64_t origin) {
  double trips = loop.dim < 0 ? 1 : extents[loop.dim];
  double within = std::min<double>(trips, strip);
  steps.push_back({loop, strip, origin, false, trips / within});
  if (loop.dim >= 0)
    extents[loop.dim] = within;
}

void Item::placeWaves(const Loop &outer, int64_t outerStrip, int64_t origin,
                      const Loop &inner, int64_t innerStrip) {
  placeStrips(inner, innerStrip);
  placeStrips(outer, outerStrip, origin);
  Step &wave = steps[steps.size() - 2];
  wave.loop.counter = addCounters(wave.getCounter(), steps.back().getCounter());
  wave.strip = 1;
}

isl::map Item::getCounters() const {
  isl::map counters = isl::map::from_domain(isl::set::universe(domain.space()));
  for (const Step &step : steps)
    counters =
        counters.flat_range_product(isl::map::from_aff(step.getCounter()));
  return counters;
}

void Sequence::append(Sequence other) {
  cycles = (plans.empty() ? 0 : cycles) + other.cycles;
  for (Plan &plan : other.plans)
    plans.push_back(std::move(plan));
  inherit(other);
}

void Sequence::inherit(const Sequence &part) {
  for (StringRef technique : part.techniques)
    note(technique);
  minExtent = std::max(minExtent, part.minExtent);
}

void Sequence::note(StringRef technique) {
  if (!does(technique))
    techniques.push_back(technique);
}

void Sequence::consider(Sequence other) {
  constexpr double margin = 0.97;
  if (other.cycles < cycles * margin)
    *this = std::move(other);
}

std::vector<Plan> scop::wrapInLoop(std::vector<Plan> body, LoopMarks marks) {
  std::vector<Plan> loop(1);
  loop[0].marks = marks;
  loop[0].children = std::move(body);
  return loop;
}

void scop::forEachLeaf(
    ArrayRef<Plan> plans,
    function_ref<void(const Plan &, ArrayRef<LoopMarks>)> visit) {
  SmallVector<LoopMarks> marks;
  auto descend = [&](this auto &descend, ArrayRef<Plan> nodes) -> void {
    for (const Plan &plan : nodes) {
      if (plan.item) {
        visit(plan, marks);
        continue;
      }
      marks.push_back(plan.marks);
      descend(plan.children);
      marks.pop_back();
    }
  };
  descend(plans);
}

std::vector<Plan> scop::nestAsWritten(std::vector<Item> items) {
  std::vector<Plan> plans;
  for (auto next = items.begin(); next != items.end();) {
    Plan &plan = plans.emplace_back();
    if (next->loops.empty()) {
      plan.item = std::move(*next++);
      continue;
    }
    unsigned id = next->loops.front().id;
    std::vector<Item> inner;
    while (next != items.end() && next->find(id)) {
      next->place(id);
      inner.push_back(std::move(*next++));
    }
    plan.children = nestAsWritten(std::move(inner));
  }
  return plans;
}

namespace {
/// Gives each leaf a statement of its own, and builds the schedule tree.
struct Materializer {
  Model &model;
  SmallVector<std::pair<const Plan *, StmtOp>> leaves;
  llvm::SetVector<StmtOp> divided;

  std::vector<ScheduleNode> convert(ArrayRef<Plan> plans) {
    std::vector<ScheduleNode> nodes;
    for (const Plan &plan : plans) {
      if (!plan.item) {
        nodes.push_back(ScheduleNode::loop(convert(plan.children), plan.marks));
        continue;
      }
      StmtOp statement = plan.item->work->statement;
      if (!model.getDomain(statement).is_subset(plan.item->domain).is_true()) {
        divided.insert(statement);
        statement = model.cloneStatement(statement, plan.item->domain);
      }
      leaves.emplace_back(&plan, statement);
      nodes.push_back(ScheduleNode::leaf(
          statement,
          withDomainName(plan.item->getCounters(), model.getName(statement))));
    }
    return nodes;
  }
};
} // namespace

void scop::applyPlans(Model &model, ArrayRef<Plan> plans,
                      const Target &target) {
  Materializer materializer{model, {}, {}};
  ScheduleNode root = ScheduleNode::loop(materializer.convert(plans));
  for (StmtOp statement : materializer.divided)
    statement.erase();
  model.setSchedule(root);

  SmallVector<StmtOp> transposed;
  for (auto [plan, statement] : materializer.leaves)
    if (plan->isTransposed)
      transposed.push_back(statement);
  transposeTiles(model, transposed, target);
  for (auto [plan, statement] : materializer.leaves) {
    // Tasks are numbered in the order of a walk, which a clone shares.
    SmallVector<Operation *> ops;
    statement.getBody()->walk([&](Operation *op) { ops.push_back(op); });
    for (const Pack &pack : plan->packs) {
      auto values =
          llvm::map_to_vector(pack.roots, [&](unsigned task) -> Value {
            return ops[task]->getResult(0);
          });
      // A refusal leaves the statement as it was, which is still right.
      (void)packValues(model, values, pack.depth, pack.dim,
                       target.vectorBits / plan->item->work->bits);
    }
  }
  promoteAccumulators(model);
  carryValues(model);
}
