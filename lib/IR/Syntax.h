// The hand-written pieces of the dialect's syntax.

#ifndef SCOP_IR_SYNTAX_H
#define SCOP_IR_SYNTAX_H

#include "ScopDialect/IR/Scop.h"

namespace mlir::scop {

/// A set or relation, which ops write as a bare string.
template <typename Attr>
ParseResult parseIsl(AsmParser &parser, Attr &attr) {
  SMLoc loc = parser.getCurrentLocation();
  std::string text;
  if (parser.parseString(&text))
    return failure();
  attr = parser.getChecked<Attr>(loc, parser.getContext(), StringRef(text));
  return success(attr != nullptr);
}
template <typename Attr>
void printIsl(AsmPrinter &printer, Operation *, Attr attr) {
  printer.printString(attr.getText());
}

/// A relation that may be absent.
ParseResult parseRelation(AsmParser &parser, MapAttr &relation);
void printRelation(AsmPrinter &printer, Operation *op, MapAttr relation);

/// A pointer type in parentheses, left out for the default address space.
ParseResult parseDefaultPointer(AsmParser &parser, Type &type);
void printDefaultPointer(AsmPrinter &printer, Operation *op, Type type);

/// The keyword `rows`, once for each level of pointers.
ParseResult parseRows(AsmParser &parser, IntegerAttr &levels);
void printRows(AsmPrinter &printer, Operation *op, IntegerAttr levels);

/// A loop after its keyword. `breakLine` gets the change in nesting depth.
ParseResult parseLoop(AsmParser &parser, LoopAttr &loop, unsigned depth = 0);
void printLoop(AsmPrinter &printer, LoopAttr loop,
               function_ref<void(int)> breakLine);

ParseResult parseSchedule(AsmParser &parser, ArrayAttr &schedule);
void printSchedule(OpAsmPrinter &printer, Operation *op, ArrayAttr schedule);

} // namespace mlir::scop

#endif
