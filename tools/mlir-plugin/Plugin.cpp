// Scop's dialect and passes as a plugin for a stock `mlir-opt`.

#include "ScopDialect/Pipelines/Registration.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Scop", LLVM_VERSION_STRING,
          [](mlir::DialectRegistry *registry) {
            mlir::scop::registerDialect(*registry);
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Scop", LLVM_VERSION_STRING,
          mlir::scop::registerPasses};
}
