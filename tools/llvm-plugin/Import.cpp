// A whole module does not survive the way to MLIR and back, least of all its
// debug information. So only one function goes, with line numbers that count
// its instructions.

#include "Import.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Target/LLVMIR/Import.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace mlir;
using namespace mlir::scop::plugin;

namespace {
/// Declares the globals that the copy refers to.
class Declarer final : public llvm::ValueMaterializer {
public:
  Declarer(llvm::Module &scratch, Imported &imported)
      : scratch(scratch), imported(imported) {}

  llvm::Value *materialize(llvm::Value *value) override {
    auto *global = dyn_cast<llvm::GlobalValue>(value);
    if (!global)
      return nullptr;
    llvm::GlobalValue *declaration = declare(*global);
    imported.globals[declaration->getName()] = global;
    return declaration;
  }

  /// Whether some name may stand for the same variable as another.
  bool hasMetAlias = false;

private:
  llvm::GlobalValue *declare(llvm::GlobalValue &global);

  llvm::Module &scratch;
  Imported &imported;
};
} // namespace

llvm::GlobalValue *Declarer::declare(llvm::GlobalValue &global) {
  // The name of a local symbol must not pass for that of a library function.
  std::string name = global.hasName() ? global.getName().str() : "unnamed";
  if (global.hasLocalLinkage() && isa<llvm::Function>(global))
    name += ".local";
  auto linkage = global.hasExternalWeakLinkage()
                     ? llvm::GlobalValue::ExternalWeakLinkage
                     : llvm::GlobalValue::ExternalLinkage;
  if (auto *type = dyn_cast<llvm::FunctionType>(global.getValueType())) {
    auto *declaration = llvm::Function::Create(
        type, linkage, global.getAddressSpace(), name, &scratch);
    if (auto *function = dyn_cast<llvm::Function>(&global)) {
      declaration->setAttributes(function->getAttributes());
      declaration->setCallingConv(function->getCallingConv());
    }
    return declaration;
  }
  auto *variable = dyn_cast<llvm::GlobalVariable>(&global);
  hasMetAlias |= !variable;
  auto *declaration = new llvm::GlobalVariable(
      scratch, global.getValueType(), variable && variable->isConstant(),
      linkage, /*Initializer=*/nullptr, name, /*InsertBefore=*/nullptr,
      global.getThreadLocalMode(), global.getAddressSpace());
  if (variable)
    declaration->setAlignment(variable->getAlign());
  return declaration;
}

static llvm::DISubprogram *createScope(llvm::Module &scratch) {
  llvm::DIBuilder builder(scratch);
  llvm::DIFile *file = builder.createFile("instructions", "");
  builder.createCompileUnit(llvm::dwarf::DW_LANG_C, file, "", true, "", 0);
  llvm::DISubprogram *scope = builder.createFunction(
      file, "copy", "", file, 0,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), 0,
      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
  builder.finalize();
  return scope;
}

/// Returns the instructions of `function`; line n of `copy` is the nth.
static SmallVector<llvm::Instruction *>
copyBody(llvm::Function &function, llvm::Function &copy, Declarer &declarer) {
  using llvm::LLVMContext;
  static constexpr unsigned keptMetadata[] = {
      LLVMContext::MD_tbaa,    LLVMContext::MD_alias_scope,
      LLVMContext::MD_noalias, LLVMContext::MD_invariant_load,
      LLVMContext::MD_range,   LLVMContext::MD_nontemporal};

  llvm::ValueToValueMapTy mapping;
  mapping[&function] = &copy;
  for (auto [argument, own] : llvm::zip(function.args(), copy.args()))
    mapping[&argument] = &own;
  llvm::DISubprogram *scope = createScope(*copy.getParent());
  copy.setSubprogram(scope);

  SmallVector<llvm::Instruction *> instructions;
  for (llvm::BasicBlock &block : function) {
    auto *own = llvm::BasicBlock::Create(copy.getContext(), "", &copy);
    mapping[&block] = own;
    for (llvm::Instruction &instruction : block) {
      instructions.push_back(&instruction);
      llvm::Instruction *clone = instruction.clone();
      clone->insertInto(own, own->end());
      clone->dropUnknownNonDebugMetadata(keptMetadata);
      clone->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      clone->setDebugLoc(llvm::DILocation::get(copy.getContext(),
                                               instructions.size(), 0, scope));
      mapping[&instruction] = clone;
    }
  }

  llvm::ValueMapper mapper(mapping, llvm::RF_NoModuleLevelChanges,
                           /*TypeMapper=*/nullptr, &declarer);
  for (llvm::BasicBlock &block : copy)
    for (llvm::Instruction &clone : block)
      mapper.remapInstruction(clone);
  if (function.hasPersonalityFn())
    copy.setPersonalityFn(mapper.mapConstant(*function.getPersonalityFn()));
  return instructions;
}

llvm::DebugLoc
scop::plugin::getUsersLocation(const llvm::Instruction &instruction) {
  auto isInLibrary = [](const llvm::DILocation *frame) {
    StringRef file = frame->getFilename();
    return file.contains("/include/c++/") || file.contains("/usr/include/") ||
           file.contains("/lib/clang/");
  };
  llvm::DILocation *frame = instruction.getDebugLoc().get();
  if (auto *loop = instruction.getMetadata(llvm::LLVMContext::MD_loop))
    if (auto *start = llvm::find_if(loop->operands(),
                                    llvm::IsaAndPresentPred<llvm::DILocation>);
        start != loop->op_end())
      frame = cast<llvm::DILocation>(*start);
  while (frame && frame->getInlinedAt() && isInLibrary(frame))
    frame = frame->getInlinedAt();
  return frame;
}

llvm::Instruction *scop::plugin::findInstruction(Location loc) {
  auto opaque = loc->findInstanceOf<OpaqueLoc>();
  return opaque ? OpaqueLoc::getUnderlyingLocationOrNull<llvm::Instruction *>(
                      opaque)
                : nullptr;
}

/// Replaces each line number with the instruction that it stands for.
static void linkToOriginal(Imported &imported, llvm::Function &function,
                           ArrayRef<llvm::Instruction *> instructions) {
  MLIRContext *context = imported.function.getContext();
  auto translate = [&](Location loc) -> Location {
    auto number = loc->findInstanceOf<FileLineColLoc>();
    if (!number || number.getLine() == 0)
      return UnknownLoc::get(context);
    llvm::Instruction *instruction = instructions[number.getLine() - 1];
    Location shown = NameLoc::get(StringAttr::get(context, function.getName()));
    if (llvm::DebugLoc source = getUsersLocation(*instruction))
      shown = FileLineColLoc::get(context, source->getFilename(),
                                  source.getLine(), source.getCol());
    return OpaqueLoc::get(instruction, shown);
  };
  auto record = [&](Value value) {
    if (llvm::Instruction *instruction = findInstruction(value.getLoc()))
      imported.values[{value, value.getLoc()}] = instruction;
  };

  for (Block &block : imported.function.getBody()) {
    for (BlockArgument argument : block.getArguments()) {
      argument.setLoc(translate(argument.getLoc()));
      record(argument);
    }
    for (Operation &op : block) {
      op.setLoc(translate(op.getLoc()));
      llvm::for_each(op.getResults(), record);
    }
  }
  for (auto [own, argument] :
       llvm::zip(imported.function.getArguments(), function.args()))
    imported.values[{own, own.getLoc()}] = &argument;
}

FailureOr<Imported> scop::plugin::importFunction(llvm::Function &function,
                                                 MLIRContext &context) {
  if (llvm::any_of(function, [](llvm::BasicBlock &block) {
        return block.hasAddressTaken();
      }))
    return emitError(UnknownLoc::get(&context),
                     "it takes the address of a label");

  auto scratch = std::make_unique<llvm::Module>("", function.getContext());
  scratch->setDataLayout(function.getDataLayout());
  scratch->setTargetTriple(function.getParent()->getTargetTriple());
  Imported imported;
  Declarer declarer(*scratch, imported);
  auto *copy = cast<llvm::Function>(declarer.materialize(&function));
  std::string name = copy->getName().str();
  SmallVector<llvm::Instruction *> instructions =
      copyBody(function, *copy, declarer);
  if (declarer.hasMetAlias)
    return emitError(UnknownLoc::get(&context),
                     "it uses an alias of a global variable");

  context.loadDialect<LLVM::LLVMDialect, DLTIDialect>();
  imported.module = translateLLVMIRToModule(
      std::move(scratch), &context, /*emitExpensiveWarnings=*/false,
      /*dropDICompositeTypeElements=*/true, /*loadAllDialects=*/false,
      /*preferUnregisteredIntrinsics=*/false, /*importStructsAsLiterals=*/true);
  if (!imported.module)
    return failure();
  imported.function = imported.module->lookupSymbol<LLVM::LLVMFuncOp>(name);
  imported.subprogram =
      imported.function.getLoc()
          ->findInstanceOf<FusedLocWith<LLVM::DISubprogramAttr>>()
          .getMetadata();
  imported.function->setLoc(UnknownLoc::get(&context));
  linkToOriginal(imported, function, instructions);
  return imported;
}

void Imported::dropBody() {
  function.eraseBody();
  function.removePersonalityAttr();
  values.clear();
}
