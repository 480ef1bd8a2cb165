#include "ScopDialect/Pipelines/Registration.h"

#include "ScopDialect/IR/Scop.h"

using namespace mlir;

void scop::registerDialect(DialectRegistry &registry) {
  registry.insert<ScopDialect>();
}

void scop::registerPasses() {}
