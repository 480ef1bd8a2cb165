// What an entry point calls to make Scop available by name.

#ifndef SCOP_PIPELINES_REGISTRATION_H
#define SCOP_PIPELINES_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::scop {

void registerDialect(DialectRegistry &registry);

/// Registers every pass and pipeline.
void registerPasses();

} // namespace mlir::scop

#endif
