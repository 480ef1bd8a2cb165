#include "Shifts.h"

using namespace mlir;
using namespace mlir::scop;

static constexpr int64_t maxLag = 64;

std::optional<Lag> scop::getLag(ArrayRef<Loop> loops, unsigned from,
                                unsigned to, const isl::map &pairs,
                                int64_t gap) {
  std::optional<int64_t> distance =
      getConstantMin(pairs.apply_domain(isl::map::from_aff(loops[from].counter))
                         .apply_range(isl::map::from_aff(loops[to].counter))
                         .deltas(),
                     0);
  if (!distance || *distance < -maxLag)
    return std::nullopt;
  return Lag{from, to, gap - *distance};
}

/// The shifts are longest paths, which exist if no cycle gains.
LogicalResult scop::applyShifts(MutableArrayRef<Loop> loops,
                                ArrayRef<Lag> lags) {
  SmallVector<int64_t> shifts(loops.size());
  for (size_t round = 0; round <= loops.size(); ++round) {
    bool changed = false;
    for (Lag lag : lags)
      if (shifts[lag.from] + lag.least > shifts[lag.to]) {
        shifts[lag.to] = shifts[lag.from] + lag.least;
        changed = true;
      }
    if (changed)
      continue;
    for (auto [loop, shift] : llvm::zip(loops, shifts))
      loop.counter = loop.counter.add_constant(shift);
    return success();
  }
  return failure();
}
