// The MLIR module behind `scop.Module`, and how errors reach Python.

#ifndef SCOP_PYTHON_MODULE_H
#define SCOP_PYTHON_MODULE_H

#include "ScopDialect/Scheduling/Primitives.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace mlir::scop::python {

namespace nb = nanobind;

/// Raises the class `kind` of `scop.errors`. Never call it from a callback of
/// MLIR or isl, whose frames cannot be unwound.
[[noreturn]] void raise(const char *kind, const std::string &message,
                        std::optional<Location> loc = std::nullopt);

/// `(file, line, column)`, or `None`.
nb::object toPython(Location loc);
std::string toString(Type type);

/// Runs `work`. Returns false if it crashed or met a fatal error of LLVM.
bool runSafely(function_ref<void()> work);

/// Keeps the errors of a context while it lives.
class ErrorCatcher : ScopedDiagnosticHandler {
public:
  explicit ErrorCatcher(MLIRContext *context);
  /// Raises them, or else `fallback`.
  [[noreturn]] void raiseErrors(const char *kind, const std::string &fallback);

private:
  std::string message;
  std::optional<Location> loc;
};

/// Python holds no pointer into the IR. It names things, and a name that no
/// longer means anything raises `StaleHandle`.
class Module {
public:
  static Module parseMlir(const std::string &text, const std::string &name);
  static Module parseLlvm(const std::string &text);

  Module copy() const;
  ModuleOp get() const { return *module; }
  /// With `pinned`, regions carry their schedule as a reference too.
  std::string print(bool pinned) const;
  /// Returns the remarks. After an error the module is as it was.
  nb::list run(const std::string &pipeline);

  /// Whether a pass has turned regions into loops.
  bool isLowered() const { return lowered; }

  /// Names that outlive passes and copying, for as long as the regions do.
  std::vector<std::string> getRegionKeys() const;
  RegionOp findRegion(const std::string &key) const;

private:
  struct Context;
  Module(std::shared_ptr<Context> context, OwningOpRef<ModuleOp> module)
      : context(std::move(context)), module(std::move(module)) {}

  std::shared_ptr<Context> context;
  OwningOpRef<ModuleOp> module;
  bool lowered = false;
};

/// A statement's name, a depth, and that loop's counter for the statement.
/// The counter is what identifies the loop once others have moved.
using LoopKey = std::tuple<std::string, unsigned, std::string>;

/// One region for the time of one call from Python.
class RegionView : public Model {
public:
  RegionView(const Module &module, const std::string &key)
      : Model(module.findRegion(key)) {}

  StmtOp findStatement(const std::string &name);
  StorageOp findStorage(const std::string &name);
  primitives::LoopRef findLoop(const LoopKey &key);
  LoopKey getKey(primitives::LoopRef loop);
  /// Raises if isl has failed.
  void check();
};

void bindInspection(nb::module_ &core, nb::class_<Module> &module);
void bindPrimitives(nb::class_<Module> &module);
void bindKernel(nb::module_ &core, nb::class_<Module> &module);

} // namespace mlir::scop::python

#endif
