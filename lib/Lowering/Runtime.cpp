#include "Runtime.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::scop;

static std::pair<StringRef, LLVM::LLVMFunctionType>
getSignature(MLIRContext *context, Function function) {
  Type i32 = IntegerType::get(context, 32), i64 = IntegerType::get(context, 64);
  Type pointer = LLVM::LLVMPointerType::get(context);
  using Signature = LLVM::LLVMFunctionType;
  switch (function) {
  case Function::Malloc:
    return {"malloc", Signature::get(pointer, i64)};
  case Function::Free:
    return {"free", Signature::get(LLVM::LLVMVoidType::get(context), pointer)};
  case Function::MaxThreads:
    return {"omp_get_max_threads", Signature::get(i32, {})};
  case Function::ThreadNumber:
    return {"omp_get_thread_num", Signature::get(i32, {})};
  case Function::Errno:
    return {"__errno_location", Signature::get(pointer, {})};
  case Function::Dprintf:
    return {"dprintf", Signature::get(i32, {i32, pointer}, /*isVarArg=*/true)};
  }
  std::unreachable();
}

bool scop::canCall(ModuleOp module, Function function) {
  auto [name, type] = getSignature(module.getContext(), function);
  Operation *existing = module.lookupSymbol(name);
  auto declared = dyn_cast_if_present<LLVM::LLVMFuncOp>(existing);
  return !existing || (declared && declared.getFunctionType() == type &&
                       declared.getLinkage() != LLVM::Linkage::Internal);
}

static ModuleOp getModule(Emitter &emitter) {
  return emitter.getInsertionBlock()->getParent()->getParentOfType<ModuleOp>();
}

Value scop::emitLibraryCall(Emitter &emitter, Function function,
                            ValueRange args) {
  ModuleOp module = getModule(emitter);
  auto [name, type] = getSignature(emitter.getContext(), function);
  auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!callee) {
    auto builder = OpBuilder::atBlockEnd(module.getBody());
    callee = LLVM::LLVMFuncOp::create(builder, module.getLoc(), name, type);
  }
  return LLVM::CallOp::create(emitter, callee, args).getResult();
}

static std::string describe(Location loc) {
  auto position = loc->findInstanceOf<FileLineColLoc>();
  if (!position)
    return "unknown location";
  return (position.getFilename().getValue() + ":" + Twine(position.getLine()))
      .str();
}

void scop::emitReport(Emitter &emitter, Value passed) {
  ModuleOp module = getModule(emitter);
  SymbolTable symbols(module);
  Type i64 = emitter.getI64Type();
  ImplicitLocOpBuilder top(emitter.getUnknownLoc(), emitter.getContext());
  auto addGlobal = [&](Type type, bool isConstant, Attribute value) {
    auto global =
        LLVM::GlobalOp::create(top, type, isConstant, LLVM::Linkage::Internal,
                               "scop.report.data", value);
    symbols.insert(global);
    return global;
  };
  auto addText = [&](std::string text) {
    text.push_back('\0');
    return addGlobal(LLVM::LLVMArrayType::get(top.getI8Type(), text.size()),
                     true, top.getStringAttr(text));
  };

  SmallVector<LLVM::GlobalOp> counters;
  for (Value increment :
       {emitter.pure<arith::ExtUIOp>(i64, passed), emitter.constant(1)}) {
    counters.push_back(addGlobal(i64, false, top.getI64IntegerAttr(0)));
    LLVM::AtomicRMWOp::create(
        emitter, LLVM::AtomicBinOp::add,
        LLVM::AddressOfOp::create(emitter, counters.back()), increment,
        LLVM::AtomicOrdering::monotonic);
  }

  auto print = LLVM::LLVMFuncOp::create(
      top, "scop.report",
      LLVM::LLVMFunctionType::get(top.getType<LLVM::LLVMVoidType>(), {}),
      LLVM::Linkage::Internal);
  symbols.insert(print);
  top.setInsertionPointToStart(print.addEntryBlock(top));
  Emitter body(LLVM::ReturnOp::create(top, ValueRange()));
  top.clearInsertionPoint();
  constexpr int standardError = 2;
  SmallVector<Value> args = {
      body.constant(standardError, body.getI32Type()),
      LLVM::AddressOfOp::create(
          body, addText("scop: %s: %lld of %lld run-time tests passed\n")),
      LLVM::AddressOfOp::create(body, addText(describe(emitter.getLoc())))};
  for (LLVM::GlobalOp counter : counters)
    args.push_back(LLVM::LoadOp::create(
        body, i64, LLVM::AddressOfOp::create(body, counter)));
  emitLibraryCall(body, Function::Dprintf, args);

  constexpr int defaultPriority = 65535;
  top.setInsertionPointToEnd(module.getBody());
  LLVM::GlobalDtorsOp::create(
      top, top.getArrayAttr(SymbolRefAttr::get(print)),
      top.getI32ArrayAttr(defaultPriority),
      top.getArrayAttr(LLVM::ZeroAttr::get(top.getContext())));
}
