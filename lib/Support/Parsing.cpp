#include "ScopDialect/Support/Parsing.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"

using namespace mlir;

/// The parser binds a use to a later definition, even one in a region that the
/// use cannot see. If the op of that region then fails to parse, the definition
/// is freed before its use, which writes to it. So the first error cuts all
/// uses loose, before anything is freed.
OwningOpRef<ModuleOp> scop::parseSafely(const llvm::SourceMgr &source,
                                        MLIRContext &context) {
  AsmParserState state;
  bool hasFailed = false;
  ScopedDiagnosticHandler guard(&context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error &&
        !std::exchange(hasFailed, true)) {
      for (const auto &definition : state.getOpDefs())
        definition.op->dropAllUses();
      for (const auto &definition : state.getBlockDefs())
        for (BlockArgument argument : definition.block->getArguments())
          argument.dropAllUses();
    }
    // The caller's handler shows it.
    return failure();
  });

  Block block;
  ParserConfig config(&context, /*verifyAfterParse=*/false);
  if (failed(parseAsmSourceFile(source, &block, config, &state)) || hasFailed)
    return nullptr;
  if (llvm::hasSingleElement(block))
    if (auto module = dyn_cast<ModuleOp>(block.front())) {
      module->remove();
      return module;
    }
  StringRef name =
      source.getMemoryBuffer(source.getMainFileID())->getBufferIdentifier();
  OwningOpRef module =
      ModuleOp::create(FileLineColLoc::get(&context, name, 0, 0));
  module->getBody()->getOperations().splice(module->end(),
                                            block.getOperations());
  return module;
}
