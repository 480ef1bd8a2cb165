// The checked transformations, by the names of what they work on.

#include "Module.h"
#include "ScopDialect/Scheduling/Locality.h"
#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::python;
using primitives::LoopRef;

using Key = const std::string &;

static void apply(RegionView &view, function_ref<Violation()> step) {
  if (Violation violation = primitives::attempt(view, step))
    raise("IllegalTransform", *violation, view.getRegion().getLoc());
}

static void reschedule(RegionView &view, function_ref<Violation()> step) {
  apply(view, [&] { return primitives::reschedule(view, step); });
}

static SmallVector<LoopRef> findLoops(RegionView &view,
                                      const std::vector<LoopKey> &keys) {
  return llvm::map_to_vector(
      keys, [&](const LoopKey &key) { return view.findLoop(key); });
}

/// Binds a primitive of one loop; the method returns the loop that results.
template <typename... Args, typename Primitive>
static auto onLoop(Primitive primitive) {
  return [=](Module &module, Key region, const LoopKey &key, Args... args) {
    RegionView view(module, region);
    LoopRef loop = view.findLoop(key);
    reschedule(view, [&] { return primitive(view, loop, args...); });
    return view.getKey(loop);
  };
}

template <typename... Args, typename Primitive>
static auto onTwoLoops(Primitive primitive) {
  return [=](Module &module, Key region, const LoopKey &first,
             const LoopKey &second, Args... args) {
    RegionView view(module, region);
    LoopRef loop = view.findLoop(first), other = view.findLoop(second);
    reschedule(view, [&] { return primitive(view, loop, other, args...); });
    return view.getKey(loop);
  };
}

template <typename T>
static auto onMark(T LoopMarks::*field) {
  return onLoop<T>([=](Model &model, LoopRef loop, T value) {
    return primitives::mark(model, loop,
                            [&](LoopMarks &marks) { marks.*field = value; });
  });
}

static void reorder(Module &module, Key region,
                    const std::vector<LoopKey> &keys) {
  RegionView view(module, region);
  SmallVector<LoopRef> loops = findLoops(view, keys);
  reschedule(view, [&] { return primitives::reorder(view, loops); });
}

static std::vector<LoopKey> tile(Module &module, Key region,
                                 const std::vector<LoopKey> &keys,
                                 const std::vector<int64_t> &sizes) {
  RegionView view(module, region);
  SmallVector<LoopRef> loops = findLoops(view, keys);
  reschedule(view, [&] { return primitives::tile(view, loops, sizes); });
  llvm::sort(loops, [](LoopRef a, LoopRef b) { return a.depth < b.depth; });
  std::vector<LoopKey> strips;
  for (unsigned index : llvm::seq(loops.size()))
    strips.push_back(
        view.getKey({loops.back().statement, loops.front().depth + index}));
  return strips;
}

static void setTimes(Module &module, Key region, const std::string &text) {
  RegionView view(module, region);
  reschedule(view, [&] { return primitives::setTimes(view, text); });
}

static void pack(Module &module, Key region, const LoopKey &key, Key name) {
  RegionView view(module, region);
  LoopRef loop = view.findLoop(key);
  StorageOp storage = view.findStorage(name);
  apply(view, [&] { return primitives::pack(view, loop, storage); });
}

static void promote(Module &module, Key region) {
  RegionView view(module, region);
  apply(view, [&] {
    promoteAccumulators(view);
    return Violation();
  });
}

static std::string createArray(Module &module, Key region, Key name,
                               const std::string &typeText, unsigned rank) {
  RegionView view(module, region);
  Location loc = view.getRegion().getLoc();
  Type type;
  {
    ErrorCatcher errors(loc.getContext());
    if (!(type = parseType(typeText, loc.getContext())))
      errors.raiseErrors("ParseError", "expected a type");
  }
  std::string chosen;
  apply(view, [&] {
    chosen = view.createBuffer(loc, name, type, rank).getName();
    return Violation();
  });
  return chosen;
}

/// Each edit is a statement, the number of an access in it, the storage that
/// the access is known to have, and its new relation.
using Edit = std::tuple<std::string, unsigned, std::string, std::string>;

static void redirect(Module &module, Key region,
                     const std::vector<Edit> &edits) {
  RegionView view(module, region);
  SmallVector<std::pair<AccessOp, StringRef>> found;
  for (auto &[statement, index, storage, relation] : edits) {
    SmallVector<AccessOp> accesses =
        view.findStatement(statement).getAccesses();
    if (index >= accesses.size() ||
        accesses[index].getStorage().getName() != storage)
      raise("StaleHandle", statement + " no longer has that access");
    found.emplace_back(accesses[index], relation);
  }
  apply(view, [&] { return primitives::redirect(view, found); });
}

static void mapScalar(Module &module, Key region, Key name,
                      const std::string &text) {
  RegionView view(module, region);
  auto scalar = dyn_cast<ScalarOp>(*view.findStorage(name));
  if (!scalar)
    raise("IllegalTransform", name + " is not a scalar");
  apply(view, [&] { return primitives::mapScalar(view, scalar, text); });
}

void python::bindPrimitives(nb::class_<Module> &module) {
  module.def("reorder", reorder)
      .def("tile", tile)
      .def("skew", onTwoLoops<int64_t>(primitives::skew))
      .def("fuse", onTwoLoops(primitives::fuse))
      .def("shift", onLoop<int64_t>(primitives::shift))
      .def("reverse", onLoop(primitives::reverse))
      .def("distribute", onLoop(primitives::distribute))
      .def("vectorize", onMark(&LoopMarks::lanes))
      .def("jam", onMark(&LoopMarks::copies))
      .def("parallelize", onMark(&LoopMarks::parallel))
      .def("set_times", setTimes)
      .def("pack", pack)
      .def("promote", promote)
      .def("create_array", createArray)
      .def("redirect", redirect)
      .def("map_scalar", ::mapScalar);
}
