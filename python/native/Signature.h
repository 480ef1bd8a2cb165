// What a function expects of its arguments.

#ifndef SCOP_PYTHON_SIGNATURE_H
#define SCOP_PYTHON_SIGNATURE_H

#include "ScopDialect/IR/Scop.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::scop::python {

/// The type of a number or of an array's elements. It outlives MLIR's.
struct Number {
  bool isFloat = false;
  /// Zero if the type is not known.
  unsigned bits = 0;
  bool isUnsigned = false;

  std::string describe() const;
};

struct Parameter {
  enum class Kind { Number, Pointer, MemRef };
  Kind kind = Kind::Number;
  Number type;
  bool isWritten = false;
  /// A pointer to one number that is only read, as Fortran passes scalars.
  bool isReference = false;
  /// Of a memref, in elements; each may be dynamic.
  SmallVector<int64_t> shape, strides;
  int64_t offset = 0;
  bool isDense = false;
};

struct Signature {
  std::vector<Parameter> parameters;
  std::vector<Number> results;
};

/// The argument that an address is computed from, or null.
BlockArgument findArgument(Value address);

/// Fails with a diagnostic for a type that Python cannot pass.
FailureOr<Signature> getSignature(FunctionOpInterface function);

/// `i64 (i64 parameter, ptr address, i64 fromEnd)`: the bytes from the start or
/// the end of that argument to the address. A negative parameter announces a
/// new region.
inline constexpr char distanceName[] = "scop_python_distance";
/// `void (i64 line)`: abandons the call, blaming the last parameter asked
/// about.
inline constexpr char refuseName[] = "scop_python_refuse";

/// Tests before `region` that its arrays lie within the arguments that they
/// come from, by calling the two functions above.
void addBoundsCheck(RegionOp region);

} // namespace mlir::scop::python

#endif
