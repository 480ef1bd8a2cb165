// Lets a scalar fit an element that is wider than it.

#ifndef SCOP_LIB_TRANSFORMS_WIDENING_H
#define SCOP_LIB_TRANSFORMS_WIDENING_H

#include "ScopDialect/Analysis/Model.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::scop {

/// Keeps the values of scalars in the low bits of wider integers.
class Widening {
public:
  explicit Widening(Model &model) : model(model) {}

  /// Gives `scalar` the size of `type`, if both are numbers and that is wider.
  void widen(ScalarOp scalar, Type type);
  /// Restores the type of each scalar that still exists, and turns the
  /// conversions that are left into arithmetic.
  void finish();

private:
  void retype(ScalarOp scalar, Type type);

  Model &model;
  /// By the scalar's name.
  llvm::StringMap<Type> originalTypes;
  SmallVector<UnrealizedConversionCastOp> casts;
};

} // namespace mlir::scop

#endif
