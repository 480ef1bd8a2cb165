#include "Widening.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::scop;

void Widening::retype(ScalarOp scalar, Type type) {
  Type old = scalar.getElementType();
  scalar.setElementType(type);
  for (Operation *access : scalar->getUsers()) {
    OpBuilder builder(access);
    auto convert = [&](Value value, Type to) {
      return casts.emplace_back(UnrealizedConversionCastOp::create(
          builder, access->getLoc(), to, value));
    };
    if (auto write = dyn_cast<WriteOp>(access)) {
      write.getValueMutable().set(convert(write.getValue(), type).getResult(0));
      continue;
    }
    Value value = access->getResult(0);
    value.setType(type);
    builder.setInsertionPointAfter(access);
    UnrealizedConversionCastOp cast = convert(value, old);
    value.replaceAllUsesExcept(cast.getResult(0), cast);
  }
  // Copies between widened scalars stay plain copies.
  SmallVector<UnrealizedConversionCastOp> remaining;
  reconcileUnrealizedCasts(casts, &remaining);
  casts = remaining;
}

void Widening::widen(ScalarOp scalar, Type type) {
  Type old = scalar.getElementType();
  if (scalar.escapes() || !old.isSignlessIntOrFloat() ||
      !type.isSignlessIntOrFloat() ||
      getByteSize(scalar, old) >= getByteSize(scalar, type))
    return;
  originalTypes[scalar.getName()] = old;
  retype(scalar,
         IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth()));
}

/// Extends or truncates the bits of `value`.
static Value convertBits(OpBuilder &builder, Location loc, Value value,
                         Type type) {
  unsigned from = value.getType().getIntOrFloatBitWidth();
  unsigned to = type.getIntOrFloatBitWidth();
  value = builder.createOrFold<arith::BitcastOp>(
      loc, builder.getIntegerType(from), value);
  if (from < to)
    value =
        arith::ExtUIOp::create(builder, loc, builder.getIntegerType(to), value);
  else if (from > to)
    value = arith::TruncIOp::create(builder, loc, builder.getIntegerType(to),
                                    value);
  return builder.createOrFold<arith::BitcastOp>(loc, type, value);
}

void Widening::finish() {
  for (ScalarOp scalar : model.getRegion().getBody().getOps<ScalarOp>())
    if (Type type = originalTypes.lookup(scalar.getName()))
      retype(scalar, type);
  for (UnrealizedConversionCastOp cast : casts) {
    OpBuilder builder(cast);
    cast.getResult(0).replaceAllUsesWith(convertBits(
        builder, cast.getLoc(), cast.getOperand(0), cast.getType(0)));
    cast.erase();
  }
}
