// The library functions and counters that emitted code uses.

#ifndef SCOP_LOWERING_RUNTIME_H
#define SCOP_LOWERING_RUNTIME_H

#include "Emitter.h"

namespace mlir::scop {

enum class Function { Malloc, Free, MaxThreads, ThreadNumber, Errno, Dprintf };

/// Whether `module` leaves the function's name to the library.
bool canCall(ModuleOp module, Function function);

/// Declares the function if need be. Returns its result, if it has one.
Value emitLibraryCall(Emitter &emitter, Function function, ValueRange args);

/// Counts the outcome of a run-time test, and prints the totals at exit.
void emitReport(Emitter &emitter, Value passed);

} // namespace mlir::scop

#endif
