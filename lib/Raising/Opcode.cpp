#include "Opcode.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

Meaning raising::getMeaning(Operation *op) {
  if (!llvm::is_contained({"llvm", "arith", "index", "math"},
                          op->getName().getDialectNamespace()))
    return {Opcode::Other};
  return llvm::StringSwitch<Meaning>(op->getName().stripDialect())
      .Cases({"add", "addi"}, {Opcode::Add})
      .Cases({"sub", "subi"}, {Opcode::Sub})
      .Cases({"mul", "muli"}, {Opcode::Mul})
      .Cases({"shl", "shli"}, {Opcode::ShiftLeft})
      .Cases({"ashr", "shrsi", "shrs"}, {Opcode::ShiftRight})
      .Cases({"lshr", "shrui", "shru"}, {Opcode::ShiftRight, true})
      .Cases({"sdiv", "divsi", "divs"}, {Opcode::Div})
      .Cases({"udiv", "divui", "divu"}, {Opcode::Div, true})
      .Cases({"srem", "remsi", "rems"}, {Opcode::Rem})
      .Cases({"urem", "remui", "remu"}, {Opcode::Rem, true})
      .Cases({"floordivsi", "floordivs"}, {Opcode::FloorDiv})
      .Cases({"ceildivsi", "ceildivs"}, {Opcode::CeilDiv})
      .Cases({"ceildivui", "ceildivu"}, {Opcode::CeilDiv, true})
      .Cases({"and", "andi"}, {Opcode::And})
      .Cases({"or", "ori"}, {Opcode::Or})
      .Cases({"xor", "xori"}, {Opcode::Xor})
      .Cases({"sext", "extsi", "trunc", "trunci", "index_cast", "casts"},
             {Opcode::Cast})
      .Cases({"zext", "extui", "ptrtoint", "index_castui", "castu"},
             {Opcode::Cast, true})
      .Case("freeze", {Opcode::Freeze})
      .Cases({"intr.smax", "maxsi", "maxs"}, {Opcode::Max})
      .Cases({"intr.umax", "maxui", "maxu"}, {Opcode::Max, true})
      .Cases({"intr.smin", "minsi", "mins"}, {Opcode::Min})
      .Cases({"intr.umin", "minui", "minu"}, {Opcode::Min, true})
      .Cases({"intr.abs", "absi"}, {Opcode::Abs})
      .Case("intr.usub.sat", {Opcode::SaturatingSub, true})
      .Cases({"icmp", "cmpi"}, {Opcode::Compare})
      .Default({Opcode::Other});
}
