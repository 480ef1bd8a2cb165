// The search over the forms of a region.

#ifndef SCOP_SCHEDULING_ATTEMPT_H
#define SCOP_SCHEDULING_ATTEMPT_H

#include "Problem.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"

#include <list>

namespace mlir::scop {

/// Estimates are rough, so a smaller gain says little.
inline constexpr double minSpeedUp = 1.3;

/// Whether the region stands for several others, which its original code holds.
inline bool holdsSequence(RegionOp region) {
  return !region.getFallback().getOps<RegionOp>().empty();
}

/// The best plan for one form of a region.
struct Attempt {
  explicit Attempt(Setting initial)
      : setting(std::move(initial)), problem(Problem::get(setting)) {}

  bool isValid() const {
    return succeeded(problem) && !setting.model.hasFailed();
  }
  /// Prices the loops as they now are, as the original code.
  Cycles getOriginalPace(Code code) const {
    return estimateCycles(nestAsWritten(problem->items), 0, setting.target,
                          code) *
           getPace(1);
  }
  void plan();
  double getSpeedUp() const { return originalPace.all / pace.all; }
  double getSpeedUpInCache() const {
    return originalPace.inCache / pace.inCache;
  }
  bool isWorthwhile() const;
  /// Cycles for each instance of the heaviest statement, which forms share.
  double getPace(double cycles) const {
    return cycles / problem->getHeaviest().getCount();
  }

  /// Whether the heaviest statement has loops that the plan makes no use of.
  bool leavesRoom() const;

  Setting setting;
  FailureOr<Problem> problem;
  Sequence best;
  Cycles pace, originalPace;
  /// Whether LLVM would vectorize the original.
  bool rivalsVectors = false;
  /// The forms that led to it.
  SmallVector<StringRef> history;
};

/// A copy of a region, which lies beside it for as long as it is needed.
struct Twin {
  Twin(RegionOp original, uint64_t budget)
      : region(cast<RegionOp>(OpBuilder(original).clone(*original, mapping))),
        model(*region, budget) {}

  IRMapping mapping;
  OwningOpRef<RegionOp> region;
  Model model;
  std::optional<Attempt> attempt;
};

/// Returns the fastest of `plain` and its forms, which `twins` then own.
Attempt &tryForms(Attempt &plain, std::list<Twin> &twins, Code original,
                  bool canDecline, uint64_t budget);

} // namespace mlir::scop

#endif
