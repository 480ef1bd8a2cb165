#include "Module.h"

#include "ScopDialect/Analysis/Accesses.h"
#include "ScopDialect/IR/ReferenceSchedule.h"
#include "ScopDialect/Pipelines/Registration.h"
#include "ScopDialect/Support/Parsing.h"
#include "mlir/IR/Remarks.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::python;
using remark::detail::Remark;

nb::object python::toPython(Location loc) {
  auto position = loc->findInstanceOf<FileLineColLoc>();
  if (!position)
    return nb::none();
  return nb::make_tuple(position.getFilename().str(), position.getLine(),
                        position.getColumn());
}

std::string python::toString(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

void python::raise(const char *kind, const std::string &message,
                   std::optional<Location> loc) {
  nb::object type = nb::module_::import_("scop.errors").attr(kind);
  PyErr_SetObject(type.ptr(),
                  type(message, loc ? toPython(*loc) : nb::none()).ptr());
  nb::raise_python_error();
}

bool python::runSafely(function_ref<void()> work) {
  llvm::CrashRecoveryContext::Enable();
  bool survived = llvm::CrashRecoveryContext().RunSafely(work);
  llvm::CrashRecoveryContext::Disable();
  return survived;
}

ErrorCatcher::ErrorCatcher(MLIRContext *context)
    : ScopedDiagnosticHandler(context) {
  setHandler([this](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    message += (loc ? "\n" : "") + diagnostic.str();
    loc = loc.value_or(diagnostic.getLocation());
  });
}

void ErrorCatcher::raiseErrors(const char *kind, const std::string &fallback) {
  raise(kind, loc ? message : fallback, loc);
}

namespace {
struct RemarkList : remark::detail::MLIRRemarkStreamerBase {
  explicit RemarkList(nb::list *&sink) : sink(sink) {}

  void streamOptimizationRemark(const Remark &remark) override {
    nb::list details;
    for (const Remark::Arg &part : remark.getArgs())
      details.append(nb::make_tuple(part.key, part.val));
    if (sink)
      sink->append(nb::make_tuple(remark.getRemarkTypeString().lower(),
                                  remark.getCategoryName().str(),
                                  remark.getRemarkName().str(),
                                  toPython(remark.getLocation()), details));
  }

  nb::list *&sink;
};
} // namespace

struct [[gnu::visibility("hidden")]] Module::Context : MLIRContext {
  Context() : MLIRContext(Threading::DISABLED) {
    DialectRegistry registry;
    registerAllDialects(registry);
    registerAllExtensions(registry);
    registerAllToLLVMIRTranslations(registry);
    registerAllFromLLVMIRTranslations(registry);
    registerDialect(registry);
    appendDialectRegistry(registry);
    printOpOnDiagnostic(false);
    std::string all = ".*";
    (void)remark::enableOptimizationRemarks(
        *this, std::make_unique<RemarkList>(remarks),
        std::make_unique<remark::RemarkEmittingPolicyAll>(),
        {all, all, all, all, all});
  }

  /// Where remarks go while passes run.
  nb::list *remarks = nullptr;
};

Module Module::parseMlir(const std::string &text, const std::string &name) {
  auto context = std::make_shared<Context>();
  ErrorCatcher errors(context.get());
  llvm::SourceMgr source;
  source.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, name), {});
  OwningOpRef<ModuleOp> module = parseSafely(source, *context.get());
  if (!module || failed(verify(*module)))
    errors.raiseErrors("ParseError", "the text is not MLIR");
  return Module(context, std::move(module));
}

Module Module::parseLlvm(const std::string &text) {
  auto context = std::make_shared<Context>();
  ErrorCatcher errors(context.get());
  llvm::LLVMContext llvmContext;
  llvm::SMDiagnostic error;
  auto source = llvm::parseAssemblyString(text, error, llvmContext);
  if (!source)
    raise("ParseError", error.getMessage().str(),
          FileLineColLoc::get(context.get(), "<llvm>", error.getLineNo(),
                              error.getColumnNo() + 1));
  std::string fault;
  if (llvm::raw_string_ostream stream(fault); verifyModule(*source, &stream))
    raise("ParseError", fault);

  llvm::StringMap<SmallVector<std::string>> argumentNames;
  for (llvm::Function &function : *source)
    for (llvm::Argument &argument : function.args())
      argumentNames[function.getName()].push_back(argument.getName().str());

  context->getOrLoadDialect("llvm");
  context->getOrLoadDialect("dlti");
  auto module = translateLLVMIRToModule(
      std::move(source), context.get(), /*emitExpensiveWarnings=*/false,
      /*dropDICompositeTypeElements=*/true, /*loadAllDialects=*/false);
  if (!module)
    errors.raiseErrors("ParseError", "MLIR cannot import the code");
  // The hints are those of a compile that had to keep loops whole.
  module->walk([](Operation *branch) {
    auto hints = dyn_cast_if_present<LLVM::LoopAnnotationAttr>(
        branch->getAttr("loop_annotation"));
    if (!hints)
      return;
    if (hints.getStartLoc())
      branch->setLoc(hints.getStartLoc());
    branch->removeAttr("loop_annotation");
  });
  // Arrays and parameters take their names from these.
  for (auto function : module->getOps<LLVM::LLVMFuncOp>())
    for (auto [argument, name] :
         llvm::zip(function.getArguments(), argumentNames[function.getName()]))
      argument.setLoc(NameLoc::get(StringAttr::get(context.get(), name)));
  return Module(context, std::move(module));
}

Module Module::copy() const {
  Module other(context, get().clone());
  other.lowered = lowered;
  return other;
}

std::string Module::print(bool pinned) const {
  Module printed = copy();
  printed.get().walk([&](RegionOp region) {
    region->removeAttr(referenceAttrName);
    if (pinned)
      region->setAttr(referenceAttrName, region.getSchedule());
  });
  std::string text;
  llvm::raw_string_ostream(text) << printed.get() << '\n';
  return text;
}

nb::list Module::run(const std::string &pipeline) {
  static bool isRegistered = false;
  if (!std::exchange(isRegistered, true)) {
    registerAllPasses();
    registerPasses();
  }

  StringRef text = StringRef(pipeline).trim();
  if (text.starts_with("builtin.module(") && text.ends_with(")"))
    text = text.split('(').second.drop_back();
  PassManager passes(context.get(), ModuleOp::getOperationName(),
                     PassManager::Nesting::Implicit);
  std::string fault;
  if (llvm::raw_string_ostream stream(fault);
      failed(parsePassPipeline(text, passes, stream)))
    raise("PassError", StringRef(fault).trim().str());

  ErrorCatcher errors(context.get());
  OwningOpRef<ModuleOp> result = get().clone();
  nb::list remarks;
  context->remarks = &remarks;
  LogicalResult status = failure();
  if (!runSafely([&] { status = passes.run(*result); }))
    (void)result.release(); // It may be in no state to be erased.
  context->remarks = nullptr;
  if (failed(status))
    errors.raiseErrors("PassError", "the pipeline failed: " + pipeline);
  module = std::move(result);
  lowered |= llvm::any_of(passes.getPasses(), [](const Pass &pass) {
    return llvm::is_contained({"scop-lower", "scop-to-llvm"},
                              pass.getArgument());
  });
  return remarks;
}

static SmallVector<std::pair<std::string, RegionOp>>
nameRegions(ModuleOp module) {
  SmallVector<std::pair<std::string, RegionOp>> regions;
  llvm::StringMap<unsigned> totals, seen;
  module.walk([&](RegionOp region) {
    std::string key;
    llvm::raw_string_ostream stream(key);
    if (auto function = region->getParentOfType<FunctionOpInterface>())
      stream << function.getName();
    if (auto position = region.getLoc()->findInstanceOf<FileLineColLoc>())
      stream << ':' << position.getLine() << ':' << position.getColumn();
    ++totals[key];
    regions.emplace_back(key, region);
  });
  // If one of several copies of a nest goes, the others' keys must not shift.
  for (auto &[key, region] : regions)
    key += llvm::formatv(" {0}/{1}", ++seen[key], totals[key]).str();
  return regions;
}

std::vector<std::string> Module::getRegionKeys() const {
  std::vector<std::string> keys;
  llvm::append_range(keys, llvm::make_first_range(nameRegions(get())));
  return keys;
}

RegionOp Module::findRegion(const std::string &key) const {
  for (auto &[own, region] : nameRegions(get()))
    if (own == key)
      return region;
  raise("StaleHandle", "a pass has removed the region");
}

StmtOp RegionView::findStatement(const std::string &name) {
  for (StmtOp statement : getRegion().getStatements())
    if (getName(statement) == name)
      return statement;
  raise("StaleHandle", "the region no longer has a statement " + name);
}

StorageOp RegionView::findStorage(const std::string &name) {
  if (StorageOp storage = scop::findStorage(getRegion(), name))
    return storage;
  raise("StaleHandle", "the region has no array or scalar " + name);
}

/// { S[i] -> [c0, c1, ...] }, not restricted to the domain.
static isl::map getWrittenCounters(Model &model, StmtOp statement) {
  ScheduleNode root = model.getSchedule();
  for (ScheduleNode *leaf : root.getLeaves())
    if (leaf->statement == statement)
      return leaf->counters;
  return {};
}

LoopKey RegionView::getKey(primitives::LoopRef loop) {
  return {getName(loop.statement), loop.depth,
          scop::toString(sliceRange(getWrittenCounters(*this, loop.statement),
                                    loop.depth, 1))};
}

primitives::LoopRef RegionView::findLoop(const LoopKey &key) {
  auto &[name, oldDepth, text] = key;
  StmtOp statement = findStatement(name);
  isl::map counters = getWrittenCounters(*this, statement);
  isl::map wanted = getIsl().parseMap(text);
  // Packing gives a statement more dimensions, which the old ones determine.
  if (unsigned rank = getDomainRank(counters); rank > getDomainRank(wanted)) {
    counters = getCounters(statement);
    wanted =
        withDomainName(
            wanted.add_dims(isl::dim::in, rank - getDomainRank(wanted)), name)
            .intersect_domain(getDomain(statement));
  }
  std::optional<unsigned> found;
  for (unsigned depth : llvm::seq(getRangeRank(counters)))
    if (found != oldDepth &&
        sliceRange(counters, depth, 1).is_equal(wanted).is_true())
      found = depth;
  if (!found)
    raise("StaleHandle", "a transformation has replaced the loop " + text);
  return {statement, *found};
}

void RegionView::check() {
  if (hasFailed())
    raise("ScopError", getIsl().describeFailure(), getRegion().getLoc());
}

NB_MODULE(_core, core) {
  nb::class_<Module> module(core, "Module");
  module.def_static("parse_mlir", &Module::parseMlir)
      .def_static("parse_llvm", &Module::parseLlvm)
      .def("copy", &Module::copy)
      .def("print", &Module::print)
      .def("run", &Module::run)
      .def("region_keys", &Module::getRegionKeys);
  bindInspection(core, module);
  bindPrimitives(module);
  bindKernel(core, module);
}
