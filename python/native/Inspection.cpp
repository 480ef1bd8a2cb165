// What a region holds, as plain Python data.

#include "Module.h"
#include "ScopDialect/Analysis/Reductions.h"
#include "ScopDialect/Analysis/ValueFlow.h"
#include "ScopDialect/Lowering/Passes.h"
#include "Signature.h"

#include <nanobind/stl/map.h>

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::python;

static std::string show(const isl::map &map) {
  return toString(dropUnusedParams(map.coalesce()));
}

static nb::dict describeStorage(StorageOp storage) {
  nb::dict fields;
  fields["name"] = storage.getName().str();
  fields["type"] = python::toString(storage.getElementType());
  if (auto scalar = dyn_cast<ScalarOp>(*storage)) {
    fields["kind"] = scalar.escapes()  ? "exit"
                     : scalar.getPhi() ? "phi"
                                       : "value";
    return fields;
  }
  fields["rank"] = storage.getRank();
  auto array = dyn_cast<ArrayOp>(*storage);
  fields["is_buffer"] = !array;
  BlockArgument base = array ? python::findArgument(array.getBase()) : nullptr;
  fields["base"] = base ? nb::cast(base.getArgNumber()) : nb::none();
  nb::list strides;
  if (array)
    for (int64_t stride : array.getStaticStrides())
      strides.append(ShapedType::isDynamic(stride) ? nb::none()
                                                   : nb::cast(stride));
  fields["strides"] = nb::tuple(strides);
  fields["extent"] = array && array.getExtentAttr()
                         ? nb::cast(array.getExtentAttr().getText().str())
                         : nb::none();
  return fields;
}

static nb::dict describeRegion(RegionView &view) {
  RegionOp region = view.getRegion();
  nb::list params, arrays, scalars, statements;
  for (ParamOp param : region.getBody().getOps<ParamOp>())
    params.append(param.getName().str());
  for (StorageOp storage : region.getStorage())
    (isa<ScalarOp>(storage) ? scalars : arrays)
        .append(describeStorage(storage));
  for (StmtOp statement : region.getStatements())
    statements.append(view.getName(statement));

  auto function = region->getParentOfType<FunctionOpInterface>();
  nb::dict fields;
  fields["function"] = function ? function.getName().str() : "";
  fields["location"] = toPython(region.getLoc());
  fields["context"] = toString(view.getContext());
  fields["params"] = params;
  fields["arrays"] = arrays;
  fields["scalars"] = scalars;
  fields["statements"] = statements;
  return fields;
}

static nb::dict describeStatement(RegionView &view, const std::string &name) {
  StmtOp statement = view.findStatement(name);
  nb::list loops;
  for (unsigned depth : llvm::seq(getRangeRank(view.getCounters(statement))))
    loops.append(view.getKey({statement, depth}));
  nb::dict fields;
  fields["domain"] = statement.getDomain().getText().str();
  fields["location"] = toPython(statement.getLoc());
  fields["loops"] = loops;
  return fields;
}

static nb::list describeAccesses(RegionView &view, const std::string &name) {
  StmtOp statement = view.findStatement(name);
  isl::map counters = view.getCounters(statement);
  nb::list accesses;
  for (AccessOp access : statement.getAccesses()) {
    nb::list strides;
    for (unsigned depth : llvm::seq(getRangeRank(counters)))
      strides.append(getStride(view, access, counters, depth));
    MapAttr relation = access.getRelationAttr(), was = access.getOriginalAttr();
    AccessKind kind = getKind(access);
    accesses.append(nb::make_tuple(
        kind == AccessKind::Read        ? "read"
        : kind == AccessKind::MustWrite ? "write"
                                        : "may-write",
        access.getStorage().getName().str(),
        relation ? relation.getText().str()
                 : show(view.getRelation(access).gist_domain(
                       view.getDomain(statement))),
        was ? nb::cast(was.getText().str()) : nb::none(), strides));
  }
  return accesses;
}

/// The relation of an access within the domain of its statement.
static std::string describeTouched(RegionView &view, const std::string &name,
                                   unsigned index) {
  SmallVector<AccessOp> accesses = view.findStatement(name).getAccesses();
  if (index >= accesses.size())
    raise("StaleHandle", name + " no longer has that access");
  return show(view.getRelation(accesses[index]));
}

/// A leaf is a statement's name; a loop is its key, its marks and its children.
static nb::list describeChildren(RegionView &view, const ScheduleNode &parent,
                                 unsigned depth) {
  nb::list children;
  for (const ScheduleNode &node : parent.children) {
    if (node.isLeaf())
      children.append(view.getName(node.statement));
    else
      children.append(nb::make_tuple(
          view.getKey({node.getLeaves().front()->statement, depth}),
          node.marks.lanes, node.marks.copies, node.marks.parallel,
          describeChildren(view, node, depth + 1)));
  }
  return children;
}

static nb::list describeTree(RegionView &view) {
  return describeChildren(view, view.getSchedule(), 0);
}

static nb::list describeDependences(RegionView &view) {
  nb::list dependences;
  for (Dependence &dependence : computeDependences(view))
    dependences.append(nb::make_tuple(
        view.getName(dependence.source), view.getName(dependence.sink),
        dependence.storage ? nb::cast(dependence.storage.getName().str())
                           : nb::none(),
        show(dependence.instances)));
  return dependences;
}

static nb::list describeReductions(RegionView &view) {
  nb::list reductions;
  for (Reduction &reduction : findReductions(view))
    reductions.append(
        nb::make_tuple(view.getName(reduction.write.getStatement()),
                       reduction.write.getStorage().getName().str(),
                       getName(reduction.kind).str(), reduction.isReorderable));
  return reductions;
}

static nb::list describeLifetimes(RegionView &view, const std::string &name) {
  nb::list lifetimes;
  for (Lifetime &lifetime : computeLifetimes(view, view.findStorage(name))) {
    // { Write[i] -> Read[j] } and { [Write[i] -> Read[j]] -> A[a] }
    isl::map pairs = lifetime.instances.reverse();
    isl::map elements =
        pairs.domain_map().apply_range(view.getRelation(lifetime.write));
    lifetimes.append(nb::make_tuple(view.getName(lifetime.write.getStatement()),
                                    view.getName(lifetime.read.getStatement()),
                                    show(pairs), show(elements)));
  }
  return lifetimes;
}

static std::string describeTimes(RegionView &view) {
  return toString(primitives::getTimes(view));
}

/// The instances of one statement, each followed by its time.
static std::string describeTimedInstances(RegionView &view,
                                          const std::string &name) {
  return toString(primitives::getTimes(view).intersect_domain(
      isl::union_set(view.getDomain(view.findStatement(name)))));
}

/// The points of a set, or of a relation with its tuples joined, in order.
static std::vector<std::vector<int64_t>>
enumerate(const std::string &text, bool isMap,
          const std::map<std::string, int64_t> &values) {
  constexpr size_t maxPoints = 1'000'000;
  IslContext isl(/*budget=*/0);
  isl::set set =
      isMap ? isl.parseMap(text).wrap().flatten() : isl.parseSet(text);
  if (set.is_null())
    raise("ScopError", "expected one set or relation, in one space: " + text);
  for (const std::string &name : getParamNames(set)) {
    auto value = values.find(name);
    if (value == values.end())
      raise("ScopError", "the parameter " + name + " needs a value");
    set = set.intersect_params(isl.parseSet(
        llvm::formatv("[{0}] -> {{ : {0} = {1} }", name, value->second).str()));
  }
  set = set.project_out_all_params();
  if (!set.is_bounded().is_true())
    raise("ScopError", "infinitely many points: " + text);

  std::vector<std::vector<int64_t>> points;
  set.foreach_point([&](isl::point point) {
    std::vector<int64_t> &coordinates = points.emplace_back();
    for (unsigned dim : llvm::seq(getRank(set)))
      coordinates.push_back(point.coordinate_val(isl::dim::set, dim).num_si());
    return points.size() > maxPoints ? isl::stat::error() : isl::stat::ok();
  });
  if (points.size() > maxPoints)
    raise("ScopError", "more than a million points: " + text);
  llvm::sort(points);
  return points;
}

/// Makes a method of the module, which takes the key of a region first.
template <typename Result, typename... Args>
static auto onRegion(Result (*query)(RegionView &, Args...)) {
  return [query](const Module &module, const std::string &key, Args... args) {
    RegionView view(module, key);
    Result result = query(view, args...);
    view.check();
    return result;
  };
}

void python::bindInspection(nb::module_ &core, nb::class_<Module> &module) {
  core.def("points", enumerate);
  module.def("region", onRegion(describeRegion))
      .def("statement", onRegion(describeStatement))
      .def("accesses", onRegion(describeAccesses))
      .def("touched", onRegion(describeTouched))
      .def("tree", onRegion(describeTree))
      .def("dependences", onRegion(describeDependences))
      .def("reductions", onRegion(describeReductions))
      .def("lifetimes", onRegion(describeLifetimes))
      .def("times", onRegion(describeTimes))
      .def("timed_instances", onRegion(describeTimedInstances))
      .def("loops",
           onRegion(+[](RegionView &view) { return printLoops(view); }))
      .def("locate", onRegion(+[](RegionView &view, const LoopKey &loop) {
             return view.findLoop(loop).depth;
           }))
      .def("print_region", onRegion(+[](RegionView &view) {
             std::string text;
             llvm::raw_string_ostream(text) << view.getRegion();
             return text;
           }));
}
