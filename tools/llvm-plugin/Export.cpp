#include "Export.h"

#include "Optimizer.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace mlir;
using namespace mlir::scop::plugin;

/// Returns the source locations of the ops and block arguments, and gives each
/// the position of its own in that list as a line number.
static SmallVector<llvm::DebugLoc> numberLocations(Imported &imported,
                                                   bool hasDebugInfo) {
  MLIRContext *context = imported.function.getContext();
  SmallVector<llvm::DebugLoc> locations(1);
  auto number = [&](Location loc) -> Location {
    llvm::Instruction *source = findInstruction(loc);
    if (!source || !hasDebugInfo)
      return UnknownLoc::get(context);
    locations.push_back(source->getDebugLoc());
    return FileLineColLoc::get(context, "", locations.size() - 1, 0);
  };
  imported.module->walk([&](Operation *op) {
    op->setLoc(number(op->getLoc()));
    if (isa<LLVM::LLVMFuncOp>(op) && !isa<UnknownLoc>(op->getLoc()))
      op->setLoc(FusedLoc::get(context, op->getLoc(), imported.subprogram));
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          argument.setLoc(number(argument.getLoc()));
  });
  return locations;
}

/// Turns line numbers back into locations, in a subprogram of its own.
static void restoreLocations(llvm::Function &function, llvm::Function &original,
                             ArrayRef<llvm::DebugLoc> locations) {
  llvm::DISubprogram *parent = original.getSubprogram();
  llvm::DIBuilder builder(*original.getParent(), /*AllowUnresolved=*/false,
                          parent->getUnit());
  llvm::DISubprogram *scope = builder.createFunction(
      parent->getUnit(), function.getName(), "", parent->getFile(),
      parent->getLine(),
      builder.createSubroutineType(builder.getOrCreateTypeArray({})),
      parent->getScopeLine(), llvm::DINode::FlagZero,
      llvm::DISubprogram::toSPFlags(/*IsLocalToUnit=*/true,
                                    /*IsDefinition=*/true,
                                    /*IsOptimized=*/true));
  builder.finalizeSubprogram(scope);
  function.setSubprogram(scope);

  llvm::LLVMContext &context = function.getContext();
  DenseMap<const llvm::MDNode *, llvm::MDNode *> cache;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    const llvm::DebugLoc &number = instruction.getDebugLoc();
    llvm::DebugLoc source = locations[number ? number.getLine() : 0];
    instruction.setDebugLoc(
        source ? llvm::DebugLoc::replaceInlinedAtSubprogram(source, *scope,
                                                            context, cache)
               : llvm::DebugLoc(llvm::DILocation::get(context, 0, 0, scope)));
  }
}

/// Copies what says how to compile `original`, and not what says what it does.
static void inheritAttributes(llvm::Function &function,
                              llvm::Function &original) {
  using Kind = llvm::Attribute;
  static constexpr Kind::AttrKind inherited[] = {
      Kind::FnRetThunkExtern,   Kind::NoCfCheck,
      Kind::NoRedZone,          Kind::NullPointerIsValid,
      Kind::SafeStack,          Kind::SanitizeAddress,
      Kind::SanitizeHWAddress,  Kind::SanitizeMemTag,
      Kind::SanitizeMemory,     Kind::SanitizeThread,
      Kind::ShadowCallStack,    Kind::SpeculativeLoadHardening,
      Kind::StackProtect,       Kind::StackProtectReq,
      Kind::StackProtectStrong, Kind::UWTable,
      Kind::VScaleRange};
  for (llvm::Attribute attribute : original.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() ||
        llvm::is_contained(inherited, attribute.getKindAsEnum()))
      function.addFnAttr(attribute);
  // Without this, vectors of any width that the processor has are legal.
  function.removeFnAttr("min-legal-vector-width");
  function.addFnAttr(doneAttribute);
  function.setDoesNotThrow();
  // Where others have a profile, a function without one counts as cold.
  if (auto count = original.getEntryCount())
    function.setEntryCount(*count);
}

/// Moves the functions that print reports to the list of `target`.
static void moveDestructors(llvm::Module &source, llvm::Module &target) {
  llvm::GlobalVariable *list = source.getNamedGlobal("llvm.global_dtors");
  if (!list)
    return;
  for (llvm::Value *value : list->getInitializer()->operand_values()) {
    auto *entry = cast<llvm::Constant>(value);
    llvm::appendToGlobalDtors(
        target, cast<llvm::Function>(entry->getOperand(1)),
        cast<llvm::ConstantInt>(entry->getOperand(0))->getSExtValue());
  }
  list->eraseFromParent();
}

FailureOr<Exported> scop::plugin::exportFunctions(Imported &imported,
                                                  llvm::Function &original) {
  Location loc = imported.module->getLoc();
  llvm::Module &target = *original.getParent();
  SmallVector<llvm::DebugLoc> locations =
      numberLocations(imported, original.getSubprogram());
  std::unique_ptr<llvm::Module> source = translateModuleToLLVMIR(
      *imported.module, target.getContext(), "", /*disableVerification=*/true);
  if (!source)
    return failure();
  // The line numbers share one scope, which is no valid debug information.
  bool hasBrokenDebugInfo = false;
  if (llvm::verifyModule(*source, nullptr, &hasBrokenDebugInfo))
    return emitError(loc, "the new code does not verify");

  SmallVector<std::pair<llvm::GlobalValue *, llvm::GlobalValue *>> existing;
  for (llvm::GlobalValue &global : source->global_values()) {
    if (!global.isDeclaration())
      continue;
    llvm::GlobalValue *meant = imported.globals.lookup(global.getName());
    if (!meant) {
      meant = target.getNamedValue(global.getName());
      if (meant && (meant->hasLocalLinkage() || !isa<llvm::Function>(meant)))
        return emitError(loc, "the file has its own meaning for ")
               << global.getName();
    }
    if (meant)
      existing.emplace_back(&global, meant);
  }
  for (auto [declaration, meant] : existing) {
    declaration->replaceAllUsesWith(meant);
    declaration->eraseFromParent();
  }

  moveDestructors(*source, target);
  for (llvm::GlobalVariable &variable :
       llvm::make_early_inc_range(source->globals())) {
    variable.removeFromParent();
    target.insertGlobalVariable(&variable);
  }
  Exported exported;
  for (llvm::Function &function : llvm::make_early_inc_range(*source)) {
    std::string name = function.getName().str();
    if (!function.isDeclaration())
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.removeFromParent();
    target.getFunctionList().push_back(&function);
    if (function.isDeclaration())
      continue;
    inheritAttributes(function, original);
    if (llvm::any_of(llvm::instructions(function), [](llvm::Instruction &each) {
          return each.getType()->isVectorTy();
        }))
      function.addFnAttr(vectorizedAttribute);
    if (function.getSubprogram())
      restoreLocations(function, original, locations);
    exported.functions.push_back(&function);
    exported.byName[name] = &function;
  }
  return exported;
}
