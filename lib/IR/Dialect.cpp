// Registration, and the syntax of attributes.

#include "ScopDialect/IR/Scop.h"
#include "ScopDialect/Support/Isl.h"
#include "Syntax.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::scop;

#include "ScopDialect/IR/ScopDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "ScopDialect/IR/ScopTypes.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "ScopDialect/IR/ScopAttributes.cpp.inc"

void ScopDialect::initialize() {
  addTypes<StorageType>();
  addAttributes<SetAttr, MapAttr, LoopAttr>();
  addOperations<
#define GET_OP_LIST
#include "ScopDialect/IR/ScopOps.cpp.inc"
      >();
}

LogicalResult SetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                              StringRef text) {
  if (IslContext isl; isl.parseSet(text).is_null())
    return emitError() << "malformed isl set \"" << text << "\"";
  return success();
}

LogicalResult MapAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                              StringRef text) {
  if (IslContext isl; isl.parseMap(text).is_null())
    return emitError() << "malformed isl relation \"" << text << "\"";
  return success();
}

Attribute LoopAttr::parse(AsmParser &parser, Type) {
  LoopAttr loop;
  if (parser.parseLess() || parseLoop(parser, loop) || parser.parseGreater())
    return {};
  return loop;
}

void LoopAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printLoop(printer, *this, [&](int) { printer << ' '; });
  printer << '>';
}
