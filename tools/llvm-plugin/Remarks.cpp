#include "Remarks.h"

#include "Import.h"
#include "Optimizer.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"

using namespace mlir;
using namespace mlir::scop::plugin;
using remark::detail::Remark;

template <typename Kind>
void RemarkForwarder::emit(Location loc, StringRef name,
                           ArrayRef<Remark::Arg> parts) {
  llvm::DiagnosticLocation location(function->getSubprogram());
  llvm::BasicBlock *block = &function->getEntryBlock();
  if (llvm::Instruction *instruction = findInstruction(loc)) {
    block = instruction->getParent();
    llvm::DebugLoc source = getUsersLocation(*instruction);
    if (source && source.getLine() != 0)
      location = source;
  }
  Kind remark(passName, name, location, block);
  if (parts.empty())
    remark << name;
  for (auto [index, part] : llvm::enumerate(parts)) {
    if (index > 0)
      remark << "; ";
    if (!llvm::is_contained({"Remark", "Reason", "Suggestion"}, part.key))
      remark << part.key + ": ";
    remark << llvm::ore::NV(part.key, part.val);
  }
  if (seen.insert(remark.getLocationStr() + remark.getMsg()).second)
    llvm::OptimizationRemarkEmitter(function).emit(remark);
}

void RemarkForwarder::forward(const Remark &remark) {
  // What other passes do or decline is a step on the way, not the outcome.
  bool isOutcome = llvm::is_contained(
      {"scop-raise", "scop-schedule", "scop-lower"}, remark.getCategoryName());
  Location loc = remark.getLocation();
  StringRef name = remark.getRemarkName();
  if (!isOutcome || remark.getRemarkType() == llvm::remarks::Type::Analysis) {
    SmallVector<Remark::Arg> parts = {remark.getCategoryName()};
    llvm::append_range(parts, remark.getArgs());
    emit<llvm::OptimizationRemarkAnalysis>(loc, name, parts);
  } else if (remark.getRemarkType() == llvm::remarks::Type::Passed) {
    emit<llvm::OptimizationRemark>(loc, name, remark.getArgs());
  } else {
    emit<llvm::OptimizationRemarkMissed>(loc, name, remark.getArgs());
  }
}

namespace {
struct Streamer : remark::detail::MLIRRemarkStreamerBase {
  explicit Streamer(RemarkForwarder &forwarder) : forwarder(forwarder) {}

  void streamOptimizationRemark(const Remark &remark) override {
    forwarder.forward(remark);
  }

  RemarkForwarder &forwarder;
};
} // namespace

RemarkForwarder::RemarkForwarder(MLIRContext &context, llvm::Function &first)
    : function(&first), errors(&context, [this](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
          emit<llvm::OptimizationRemarkMissed>(
              diagnostic.getLocation(), "NotTranslated",
              Remark::Arg(
                  "Reason",
                  "left as it was: " +
                      StringRef(diagnostic.str()).split('\n').first.str()));
        return success();
      }) {
  if (!llvm::OptimizationRemarkEmitter::allowExtraAnalysis(first, passName))
    return;
  std::string all = "scop.*";
  (void)remark::enableOptimizationRemarks(
      context, std::make_unique<Streamer>(*this),
      std::make_unique<remark::RemarkEmittingPolicyAll>(),
      {all, all, all, all, all});
}
