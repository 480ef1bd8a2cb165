#include "Syntax.h"

using namespace mlir;
using namespace mlir::scop;

/// Bounds the recursion over a schedule tree.
static constexpr unsigned maxScheduleDepth = 64;

ParseResult scop::parseRelation(AsmParser &parser, MapAttr &relation) {
  SMLoc loc = parser.getCurrentLocation();
  std::string text;
  if (failed(parser.parseOptionalString(&text)))
    return success();
  relation =
      parser.getChecked<MapAttr>(loc, parser.getContext(), StringRef(text));
  return success(relation != nullptr);
}

void scop::printRelation(AsmPrinter &printer, Operation *op, MapAttr relation) {
  if (relation)
    printIsl(printer << ' ', op, relation);
}

ParseResult scop::parseDefaultPointer(AsmParser &parser, Type &type) {
  type = LLVM::LLVMPointerType::get(parser.getContext());
  if (failed(parser.parseOptionalLParen()))
    return success();
  return failure(parser.parseType(type) || parser.parseRParen());
}

void scop::printDefaultPointer(AsmPrinter &printer, Operation *op, Type type) {
  if (type != LLVM::LLVMPointerType::get(op->getContext()))
    printer << " (" << type << ')';
}

ParseResult scop::parseRows(AsmParser &parser, IntegerAttr &levels) {
  int32_t count = 0;
  while (succeeded(parser.parseOptionalKeyword("rows")))
    ++count;
  if (count != 0)
    levels = parser.getBuilder().getI32IntegerAttr(count);
  return success();
}

void scop::printRows(AsmPrinter &printer, Operation *, IntegerAttr levels) {
  for (int64_t level = 0; levels && level < levels.getInt(); ++level)
    printer << " rows";
}

static ParseResult parseChildren(AsmParser &parser,
                                 SmallVectorImpl<Attribute> &children,
                                 unsigned depth) {
  if (depth > maxScheduleDepth)
    return parser.emitError(parser.getCurrentLocation())
           << "a schedule may nest at most " << maxScheduleDepth << " loops";
  if (parser.parseLBrace())
    return failure();
  while (failed(parser.parseOptionalRBrace())) {
    LoopAttr loop;
    MapAttr leaf;
    if (succeeded(parser.parseOptionalKeyword("loop"))
            ? parseLoop(parser, loop, depth + 1)
            : parseIsl(parser, leaf))
      return failure();
    children.push_back(loop ? Attribute(loop) : leaf);
  }
  return success();
}

static void printChildren(AsmPrinter &printer, ArrayRef<Attribute> children,
                          function_ref<void(int)> breakLine) {
  printer << '{';
  for (auto [index, child] : llvm::enumerate(children)) {
    breakLine(index == 0);
    if (auto loop = dyn_cast<LoopAttr>(child))
      printLoop(printer << "loop ", loop, breakLine);
    else
      printIsl(printer, nullptr, cast<MapAttr>(child));
  }
  if (!children.empty())
    breakLine(-1);
  printer << '}';
}

ParseResult scop::parseLoop(AsmParser &parser, LoopAttr &loop, unsigned depth) {
  auto parseMark = [&](StringRef keyword, unsigned &count) {
    return succeeded(parser.parseOptionalKeyword(keyword)) &&
           (parser.parseLParen() || parser.parseInteger(count) ||
            parser.parseRParen());
  };
  bool parallel = succeeded(parser.parseOptionalKeyword("parallel"));
  unsigned lanes = 1, copies = 1;
  SmallVector<Attribute> children;
  if (parseMark("vector", lanes) || parseMark("jam", copies) ||
      parseChildren(parser, children, depth))
    return failure();
  loop = LoopAttr::get(parser.getContext(), lanes, copies, parallel, children);
  return success();
}

void scop::printLoop(AsmPrinter &printer, LoopAttr loop,
                     function_ref<void(int)> breakLine) {
  if (loop.getParallel())
    printer << "parallel ";
  if (loop.getLanes() != 1)
    printer << "vector(" << loop.getLanes() << ") ";
  if (loop.getCopies() != 1)
    printer << "jam(" << loop.getCopies() << ") ";
  printChildren(printer, loop.getChildren(), breakLine);
}

ParseResult scop::parseSchedule(AsmParser &parser, ArrayAttr &schedule) {
  SmallVector<Attribute> children;
  if (parseChildren(parser, children, 0))
    return failure();
  schedule = ArrayAttr::get(parser.getContext(), children);
  return success();
}

void scop::printSchedule(OpAsmPrinter &printer, Operation *,
                         ArrayAttr schedule) {
  printChildren(printer, schedule.getValue(), [&](int change) {
    if (change > 0)
      printer.increaseIndent();
    if (change < 0)
      printer.decreaseIndent();
    printer.printNewline();
  });
}
