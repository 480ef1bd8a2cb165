#include "Jit.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;
using mlir::scop::python::Jit;

static constexpr char entryName[] = "scop_python_entry";

static void addEntry(Function &callee) {
  IRBuilder<> builder(callee.getContext());
  Type *pointer = builder.getPtrTy();
  Function *entry = Function::Create(
      FunctionType::get(builder.getVoidTy(), {pointer, pointer}, false),
      Function::ExternalLinkage, entryName, callee.getParent());
  builder.SetInsertPoint(BasicBlock::Create(callee.getContext(), "", entry));
  auto getSlot = [&](unsigned list, unsigned index) {
    return builder.CreateConstGEP1_64(builder.getInt64Ty(), entry->getArg(list),
                                      index);
  };

  SmallVector<Value *> arguments;
  for (Argument &argument : callee.args())
    arguments.push_back(builder.CreateLoad(argument.getType(),
                                           getSlot(0, argument.getArgNo())));
  CallInst *call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  call->setIsNoInline();
  if (auto *results = dyn_cast<StructType>(call->getType()))
    for (unsigned index : seq(results->getNumElements()))
      builder.CreateStore(builder.CreateExtractValue(call, index),
                          getSlot(1, index));
  else if (!call->getType()->isVoidTy())
    builder.CreateStore(call, getSlot(1, 0));
  builder.CreateRetVoid();
}

/// Drops what the entry does not need, and does to the rest what `-O3` does.
static void optimize(Module &module, TargetMachine &machine) {
  for (Function &function : module)
    function.removeFnAttr("min-legal-vector-width");
  PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  PassBuilder builder(&machine, tuning);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  ModulePassManager passes;
  passes.addPass(InternalizePass(
      [](const GlobalValue &global) { return global.getName() == entryName; }));
  passes.addPass(GlobalDCEPass());
  passes.addPass(builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3));
  passes.run(module, modules);
}

static void addLibraries(orc::JITDylib &code, const Module &module) {
  SmallVector<const char *> paths = {"libm.so.6", "libstdc++.so.6"};
  if (any_of(module, [](const Function &function) {
        return function.getName().starts_with("__kmpc_");
      }))
    paths.push_back(SCOP_LLVM_PREFIX "/lib/libomp.so");
  if (module.getFunction("memrefCopy"))
    paths.push_back(SCOP_LLVM_PREFIX "/lib/libmlir_c_runner_utils.so");
  // If one is missing, so are its symbols, and that is the error to report.
  for (const char *path : paths)
    if (auto library =
            expectedToOptional(orc::DynamicLibrarySearchGenerator::Load(
                path, module.getDataLayout().getGlobalPrefix())))
      code.addGenerator(std::move(*library));
}

Jit::Jit() = default;

Jit::~Jit() {
  if (jit)
    consumeError(jit->deinitialize(jit->getMainJITDylib()));
}

Expected<Jit::Entry> Jit::compile(mlir::ModuleOp source, StringRef function,
                                  Symbols symbols) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  auto host = orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(CodeGenOptLevel::Aggressive);
  auto machine = host->createTargetMachine();
  if (!machine)
    return machine.takeError();

  source.walk([](mlir::Operation *op) {
    op->setLoc(mlir::UnknownLoc::get(op->getContext()));
  });
  auto context = std::make_unique<LLVMContext>();
  std::unique_ptr<Module> module =
      mlir::translateModuleToLLVMIR(source, *context);
  if (!module)
    return createStringError("the module has no translation to LLVM IR");
  module->setDataLayout((*machine)->createDataLayout());
  module->setTargetTriple((*machine)->getTargetTriple());
  addEntry(*module->getFunction(function));
  optimize(*module, **machine);

  if (Error error = orc::LLJITBuilder()
                        .setJITTargetMachineBuilder(std::move(*host))
                        .create()
                        .moveInto(jit))
    return error;
  // The reason for a failed look-up comes this way.
  auto reasons = std::make_shared<std::string>();
  jit->getExecutionSession().setErrorReporter(
      [reasons](Error error) { *reasons += toString(std::move(error)); });
  orc::JITDylib &code = jit->getMainJITDylib();
  addLibraries(code, *module);
  orc::SymbolMap addresses;
  for (auto [name, address] : symbols)
    addresses[jit->mangleAndIntern(name)] = {
        orc::ExecutorAddr::fromPtr(address), JITSymbolFlags::Exported};
  if (Error error = code.define(orc::absoluteSymbols(addresses)))
    return error;
  if (Error error = jit->addIRModule({std::move(module), std::move(context)}))
    return error;
  Expected<orc::ExecutorAddr> entry = jit->lookup(entryName);
  if (!entry) {
    std::string summary = toString(entry.takeError());
    return createStringError(reasons->empty() ? summary : *reasons);
  }
  if (Error error = jit->initialize(code))
    return error;
  return entry->toPtr<Entry>();
}
