// How far loops run: known from their domains, or else guessed.

#include "Problem.h"

#include <bit>

using namespace mlir;
using namespace mlir::scop;

/// The trips guessed for a window in several dimensions, and in one.
static constexpr double shortWindow = 7, longWindow = 48;

/// A guess at trip counts that are known only at run time: deep nests have
/// short loops.
static double guessTrips(unsigned depth) {
  constexpr double guesses[] = {2000, 2000, 2000, 1000, 200, 100, 64};
  return guesses[std::min<size_t>(depth, std::size(guesses) - 1)];
}

/// How far each dimension runs while those of the loops outside it stay fixed;
/// zero where that has no bound.
static SmallVector<double> getKnownExtents(const Item &item) {
  SmallVector<double> extents(getRank(item.domain), 1);
  isl::map pairs = isl::map::from_domain_and_range(item.domain, item.domain);
  for (const Loop &loop : item.loops) {
    if (loop.dim < 0)
      continue;
    std::optional<int64_t> distance = getConstantMax(pairs.deltas(), loop.dim);
    // A bound that only the range of a type gives is no estimate.
    constexpr int64_t implausible = 1 << 22;
    if (extents[loop.dim] == 1)
      extents[loop.dim] =
          distance && *distance < implausible ? *distance + 1 : 0;
    pairs = pairs.equate(isl::dim::in, loop.dim, isl::dim::out, loop.dim);
  }
  return extents;
}

/// The steps along `dim` that fit in the rows of arrays of a constant shape.
static double getRowLength(const Workload &work, unsigned dim) {
  double length = INFINITY;
  for (const Walk &walk : work.walks) {
    int64_t step = std::abs(walk.getStride(dim).value_or(0));
    for (std::optional<int64_t> stride : walk.strides)
      if (step != 0 && stride && *stride > step && *stride % step == 0)
        length = std::min(length, double(*stride) / step);
  }
  return length;
}

/// The dimensions that slide a window over an array: they share a subscript
/// with an outer dimension, and lead no subscript of the output.
static Dims getWindowDims(const Workload &work) {
  auto getDims = [](ArrayRef<int64_t> row) {
    // A large negative factor is that of a strip, whose start is subtracted.
    constexpr int64_t leastStep = -4;
    Dims dims = 0;
    for (auto [dim, factor] : llvm::enumerate(row))
      dims |= factor != 0 && factor >= leastStep ? dimBit(dim) : 0;
    return dims;
  };
  Dims outputs = 0, windows = 0;
  for (const Walk &walk : work.walks)
    for (ArrayRef<int64_t> row : walk.factors)
      if (Dims dims = getDims(row); AccessOp(walk.access).isWrite())
        outputs |= dims & -dims;
  for (const Walk &walk : work.walks)
    for (ArrayRef<int64_t> row : walk.factors)
      if (Dims dims = getDims(row); llvm::popcount(dims) == 2)
        windows |= std::bit_floor(dims) & ~outputs;
  return windows;
}

/// The parameters that bound `dim`; none if only outer loops do, as in a
/// triangle.
static std::string getSizes(const Item &item, unsigned dim) {
  isl::set inner = item.domain.project_out(isl::dim::set, dim + 1,
                                           getRank(item.domain) - dim - 1);
  isl::set outer = inner.eliminate(isl::dim::set, dim, 1);
  SmallVector<std::string> names = getParamNames(inner.gist(outer));
  llvm::sort(names);
  return llvm::join(names, " ");
}

/// At a clamped border, only the other pieces of a statement show its windows.
static Dims getWindowDims(const Problem &problem, const Item &item) {
  Dims windows = 0;
  for (const Item &other : problem.items)
    if (other.extents.size() == item.extents.size() &&
        llvm::equal(item.loops, other.loops, [](const Loop &a, const Loop &b) {
          return a.id == b.id && a.dim == b.dim;
        }))
      windows |= getWindowDims(*other.work);
  return windows;
}

/// Windows are short. Forms of the region may hide them, so their sizes are
/// remembered, unless those bound other loops too.
static void guessWindows(Problem &problem) {
  llvm::StringMap<double> &known = problem.setting->windows;
  auto windows = llvm::map_to_vector(problem.items, [&](const Item &item) {
    return getWindowDims(problem, item);
  });
  if (known.empty() && llvm::all_of(windows, std::logical_not()))
    return;
  llvm::StringMap<double> found;
  SmallVector<std::string> others;
  for (auto [item, dims] : llvm::zip(problem.items, windows))
    for (auto [dim, extent] : llvm::enumerate(item.extents)) {
      std::string sizes = extent == 0 ? getSizes(item, dim) : "";
      if (sizes.empty())
        continue;
      if (known.contains(sizes))
        extent = known[sizes];
      else if (dims & dimBit(dim))
        found[sizes] = extent =
            llvm::popcount(dims) > 1 ? shortWindow : longWindow;
      else
        others.push_back(sizes);
    }
  for (const auto &[sizes, extent] : found)
    if (!llvm::is_contained(others, sizes))
      known[sizes] = extent;
}

void scop::guessExtents(Problem &problem) {
  for (Item &item : problem.items)
    item.extents = getKnownExtents(item);
  guessWindows(problem);
  unsigned depth = 0;
  for (const Item &item : problem.items)
    depth = std::max<unsigned>(depth, llvm::count(item.extents, 0));
  // No array is taken to have more than a few million elements.
  constexpr double elements = 4e6;
  double guess =
      problem.setting->guess != 0 ? problem.setting->guess : guessTrips(depth);
  for (const Item &item : problem.items)
    for (const Walk &walk : item.work->walks) {
      double open = llvm::count_if(walk.factors, [&](ArrayRef<int64_t> row) {
        return llvm::any_of(llvm::zip(row, item.extents), [](auto entry) {
          return std::get<0>(entry) != 0 && std::get<1>(entry) == 0;
        });
      });
      guess = std::min(guess,
                       std::round(std::pow(elements, 1 / std::max(open, 1.0))));
    }
  for (Item &item : problem.items)
    for (auto [dim, extent] : llvm::enumerate(item.extents))
      if (extent == 0)
        extent = std::min(guess, getRowLength(*item.work, dim));
  // A border is thin in some dimension. Which one matters little. In a settled
  // region it lies between several statements as heavy as the heaviest.
  double borderShare = problem.setting->isSettled ? 1.0 / 8 : 1.0 / 64;
  for (Item &item : problem.items)
    if (item.isBorder() && !item.extents.empty() &&
        item.getCount() > problem.getHeaviest().getCount() * borderShare) {
      double &longest = *llvm::max_element(item.extents);
      longest = std::ceil(longest * borderShare);
    }
}
