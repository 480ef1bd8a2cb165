// One name for each integer op of the `llvm`, `arith` and `index` dialects.

#ifndef SCOP_RAISING_OPCODE_H
#define SCOP_RAISING_OPCODE_H

#include "mlir/IR/Operation.h"

namespace mlir::scop::raising {

enum class Opcode {
  Other,
  Add,
  Sub,
  Mul,
  ShiftLeft,
  ShiftRight,
  Div,
  Rem,
  FloorDiv,
  CeilDiv,
  And,
  Or,
  Xor,
  Cast,
  Freeze,
  Max,
  Min,
  Abs,
  SaturatingSub,
  Compare,
};

struct Meaning {
  Opcode opcode;
  bool isUnsigned = false;
};

Meaning getMeaning(Operation *op);

} // namespace mlir::scop::raising

#endif
