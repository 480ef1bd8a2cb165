// The driver: `mlir-opt` with Scop's dialect and passes.

#include "ScopDialect/Pipelines/Registration.h"
#include "ScopDialect/Support/Parsing.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ToolOutputFile.h"

using namespace mlir;

/// `MlirOptMain` may crash after it has reported a syntax error.
static LogicalResult checkSyntax(const llvm::MemoryBuffer &input,
                                 const DialectRegistry &registry,
                                 const MlirOptMainConfig &config) {
  if (isBytecode(input))
    return success();
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects(config.shouldAllowUnregisteredDialects());
  llvm::SourceMgr source;
  source.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input), {});
  SourceMgrDiagnosticHandler handler(source, &context);
  return success(bool(scop::parseSafely(source, context)));
}

static LogicalResult run(int argc, char **argv, DialectRegistry &registry) {
  auto [inputName, outputName] =
      registerAndParseCLIOptions(argc, argv, "Scop loop optimizer\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  // These read no input, or read it in their own way.
  if (config.shouldShowDialects() || config.shouldListPasses() ||
      config.shouldVerifyDiagnostics() || !config.inputSplitMarker().empty() ||
      !config.getIrdlFile().empty())
    return MlirOptMain(argc, argv, inputName, outputName, registry);

  llvm::InitLLVM signalHandlers(argc, argv);
  std::string error;
  auto input = openInputFile(inputName, &error);
  auto output = input ? openOutputFile(outputName, &error) : nullptr;
  if (!output) {
    llvm::errs() << error << '\n';
    return failure();
  }
  if (failed(checkSyntax(*input, registry, config)) ||
      failed(MlirOptMain(output->os(), std::move(input), registry, config)))
    return failure();
  output->keep();
  return success();
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  scop::registerDialect(registry);
  scop::registerPasses();
  return asMainReturnCode(run(argc, argv, registry));
}
