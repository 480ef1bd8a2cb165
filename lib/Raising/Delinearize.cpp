// Any choice of dimensions here gives the right addresses. A good one also
// gives plain subscripts, and passes the test that elements do not overlap.

#include "Delinearize.h"

#include <numeric>

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::raising;

static constexpr unsigned maxRunTimeStrides = 6;
/// Unless it is proved, a constant stride must span so many steps to be a row.
static constexpr int64_t minRowLength = 16;

/// In i - 7 * floor(i / 7), the 7 is no stride.
static bool isPartOfRemainder(Symbols &symbols, const Polynomial &offset,
                              const Monomial &monomial) {
  if (monomial.size() != 1 ||
      symbols[monomial.front()].kind != SymbolKind::Floor)
    return false;
  bool rises = offset.getFactor(monomial) > 0;
  return llvm::any_of(
      symbols[monomial.front()].operands.front().getTerms(),
      [&](const auto &term) {
        int64_t outside = term.first.empty() ? 0 : offset.getFactor(term.first);
        return outside != 0 && ((outside > 0) == (term.second > 0)) != rises;
      });
}

/// In n * i + i % 2, the stride is n and not n + 1.
static Polynomial dropRemainders(Symbols &symbols, Polynomial offset) {
  for (Symbol symbol : offset.getSymbols()) {
    if (!isPartOfRemainder(symbols, offset, {symbol}))
      continue;
    int64_t factor = offset.getFactor({symbol});
    int64_t divisor = symbols[symbol].operands.back().getConstantTerm();
    if (factor % divisor == 0 && !symbols.isAffine(offset))
      offset += symbols[symbol].operands.front() * (factor / divisor) -
                Polynomial(symbol) * factor;
  }
  return offset;
}

/// The invariant that each thing that varies is multiplied with.
static SmallVector<Polynomial, 0> getSteps(Symbols &symbols,
                                           ArrayRef<Polynomial> offsets) {
  SmallVector<Polynomial, 0> all;
  for (Polynomial offset : offsets) {
    offset = dropRemainders(symbols, offset);
    std::map<Monomial, Polynomial> steps;
    for (const auto &[monomial, factor] : offset.getTerms()) {
      Monomial varying, invariant;
      for (Symbol symbol : monomial)
        (symbols.isInvariant(symbol) ? invariant : varying).push_back(symbol);
      if (!llvm::all_of(varying, isIndicator) &&
          !isPartOfRemainder(symbols, offset, monomial))
        steps[varying] += Polynomial(invariant, factor);
    }
    llvm::append_range(all, llvm::make_second_range(steps));
  }
  return all;
}

static size_t countTerms(ArrayRef<Polynomial> values) {
  size_t count = 0;
  for (const Polynomial &value : values)
    count += value.getTerms().size();
  return count;
}

static int64_t getContent(ArrayRef<Polynomial> values) {
  int64_t content = 0;
  for (const Polynomial &value : values)
    content = std::gcd(content, value.getContent());
  return content;
}

/// Moves the common factor of the subscripts into the stride.
static Dimension reduce(Dimension dimension, int64_t factor) {
  dimension.stride = dimension.stride * factor;
  for (Polynomial &subscript : dimension.subscripts)
    subscript = subscript.divideFactors(factor);
  return dimension;
}

SmallVector<Dimension, 0>
raising::divideByStrides(Symbols &symbols,
                         MutableArrayRef<Polynomial> offsets) {
  SmallVector<Dimension, 0> dimensions;
  while (dimensions.size() < maxRunTimeStrides) {
    std::set<Polynomial> candidates;
    Monomial largest;
    for (const Polynomial &step : getSteps(symbols, offsets))
      if (step.isValid() && !step.asConstant()) {
        candidates.insert(step.getPrimitivePart());
        largest =
            std::max(largest, step.getLeadingTerm().first, MonomialOrder());
      }

    // Between a row's n and a diagonal's n + 1, the simpler subscripts decide.
    Dimension best;
    SmallVector<Polynomial, 0> bestRest;
    std::tuple<size_t, size_t, int64_t> leastCost(SIZE_MAX, 0, 0);
    for (const Polynomial &stride : candidates) {
      if (stride.getLeadingTerm().first != largest)
        continue;
      Dimension dimension{stride, {}};
      SmallVector<Polynomial, 0> rest(offsets.begin(), offsets.end());
      for (Polynomial &offset : rest)
        dimension.subscripts.push_back(symbols.takeQuotient(offset, stride));
      size_t longest = 0;
      for (const Polynomial &column : rest)
        longest = std::max(
            longest, countTerms(column - symbols.getInvariantPart(column)));
      std::tuple cost(longest,
                      countTerms(dimension.subscripts) + countTerms(rest),
                      std::abs(stride.getConstantTerm()));
      if (cost < leastCost)
        std::tie(leastCost, best, bestRest) = std::tie(cost, dimension, rest);
    }
    int64_t content = getContent(best.subscripts);
    if (content == 0)
      break;
    dimensions.push_back(reduce(best, content));
    llvm::copy(bestRest, offsets.begin());
  }
  return dimensions;
}

namespace {
class ShapeFinder {
public:
  ShapeFinder(Symbols &symbols, Domains &domains,
              ArrayRef<Footprint> footprints, bool wraps)
      : symbols(symbols), domains(domains), translator(domains.translator),
        footprints(footprints), wraps(wraps) {}

  Shape find(bool isWritten);

private:
  void foldIntoRows(Dimension &outer, Dimension &inner, bool isWritten);
  void splitConstantRows();
  /// Takes the nearest multiples of `stride` out of the terms that vary.
  static Dimension roundTo(int64_t stride, MutableArrayRef<Polynomial> offsets);
  bool splitRow(int64_t stride);
  isl::set getImage(const Polynomial &value, unsigned access);
  /// The parameters for which the subscripts do not fit into a row.
  isl::set getOverruns(ArrayRef<Polynomial> subscripts,
                       const Polynomial &length, bool inBytes);

  Symbols &symbols;
  Domains &domains;
  Translator &translator;
  ArrayRef<Footprint> footprints;
  bool wraps;
  Shape shape;
  /// The bytes that no dimension accounts for yet.
  Dimension rest{1, {}};
  std::map<std::pair<Polynomial, Block *>, isl::set> images;
};
} // namespace

isl::set ShapeFinder::getImage(const Polynomial &value, unsigned access) {
  Block *block = footprints[access].block;
  auto [entry, isNew] = images.try_emplace({value, block});
  if (!isNew)
    return entry->second;
  // Without its divisions, { [8i] : 0 <= i < 10 } may reach as far as 79.
  isl::set exact = domains.getImage(value, block), image = dropStrides(exact);
  if (exact.involves_locals().is_true()) {
    if (isl::val min = exact.dim_min_val(0); min.is_int().is_true())
      image = image.lower_bound_val(isl::dim::set, 0, min);
    if (isl::val max = exact.dim_max_val(0); max.is_int().is_true())
      image = image.upper_bound_val(isl::dim::set, 0, max);
  }
  return entry->second = image;
}

isl::set ShapeFinder::getOverruns(ArrayRef<Polynomial> subscripts,
                                  const Polynomial &length, bool inBytes) {
  isl::set firsts = getImage(subscripts.front(), 0), lasts = firsts;
  for (auto [access, subscript] : llvm::enumerate(subscripts)) {
    int64_t extra = inBytes ? footprints[access].size - 1 : 0;
    firsts = firsts.unite(getImage(subscript, access));
    lasts = lasts.unite(getImage(subscript + extra, access));
  }
  Symbol span = symbols.getLoopSymbol(SymbolKind::Counter, nullptr);
  return isl::map::from_domain_and_range(firsts.coalesce(), lasts.coalesce())
      .deltas()
      .intersect(translator.getNonNegativeSet(span - length, span))
      .params();
}

/// Division leaves a[i * n + n - 1 - j] as [i + 1, -1 - j].
void ShapeFinder::foldIntoRows(Dimension &outer, Dimension &inner,
                               bool isWritten) {
  Polynomial remainder = outer.stride;
  Polynomial length = symbols.takeQuotient(remainder, inner.stride);
  auto isTranslatable = [&](const Polynomial &p) {
    return translator.canTranslate(p);
  };
  if (remainder != 0 || length.asConstant() || !isTranslatable(length) ||
      !llvm::all_of(inner.subscripts, isTranslatable))
    return;
  SmallVector<bool> isAlways, isSometimes;
  for (auto [access, subscript] : llvm::enumerate(inner.subscripts)) {
    isl::set image = getImage(subscript, access);
    isSometimes.push_back(getConstantMin(image, 0).value_or(-1) < 0);
    isAlways.push_back(getConstantMax(image, 0).value_or(0) < 0);
  }
  bool isKnown = wraps || translator.hasParameters(length);
  if (!isKnown && (!isWritten || isAlways != isSometimes ||
                   !llvm::is_contained(isAlways, false)))
    return;
  auto fold = [&](unsigned access, const Polynomial &condition) {
    inner.subscripts[access] += condition * length;
    outer.subscripts[access] -= condition;
  };
  for (auto [access, always] : llvm::enumerate(isAlways))
    if (always)
      fold(access, 1);

  // Cases are a last resort, for subscripts that run into a neighbouring row.
  if (!isKnown)
    return;
  bool overruns =
      isWritten &&
      (wraps || !domains.allowsLargeSizes(
                    getOverruns(inner.subscripts, length, &inner == &rest)
                        .complement()));
  for (unsigned access : llvm::seq(footprints.size())) {
    const Polynomial &row = outer.subscripts[access];
    if (!overruns && llvm::none_of(row.getSymbols(), isIndicator))
      continue;
    auto whereNegative = [&](const Polynomial &value) -> Polynomial {
      bool never = getConstantMin(getImage(value, access), 0).value_or(-1) >= 0;
      return never ? 0 : 1 - symbols.isNonNegative(value);
    };
    Polynomial column = inner.subscripts[access];
    Polynomial isBefore = whereNegative(column);
    Polynomial carry = isBefore - whereNegative(length - 1 - column);
    // They also take back what a column that wraps around has left in the row.
    if (overruns || (row - carry).getSymbols().size() < row.getSymbols().size())
      fold(access, carry);
  }
}

Dimension ShapeFinder::roundTo(int64_t stride,
                               MutableArrayRef<Polynomial> offsets) {
  Dimension row{stride, {}};
  for (Polynomial &offset : offsets) {
    Polynomial quotient;
    for (const auto &[monomial, factor] : offset.getTerms())
      if (!monomial.empty())
        quotient += Polynomial(
            monomial, llvm::divideFloorSigned(factor + stride / 2, stride));
    offset -= quotient * stride;
    row.subscripts.push_back(quotient);
  }
  return row;
}

bool ShapeFinder::splitRow(int64_t stride) {
  SmallVector<Polynomial, 0> columns = rest.subscripts;
  Dimension row = roundTo(stride, columns);
  bool hasShortSteps = true;
  for (auto [access, column] : llvm::enumerate(columns)) {
    // The constant goes to the row in which most of the columns then lie.
    Polynomial varying = column.withoutConstant();
    isl::set image = getImage(varying, access);
    std::optional<int64_t> min = getConstantMin(image, 0);
    std::optional<int64_t> max = getConstantMax(image, 0);
    int64_t middle = min && max ? (*min + *max) / 2
                     : min      ? *min + stride / 8
                     : max      ? *max - stride / 8
                                : stride / 8;
    int64_t carry =
        llvm::divideFloorSigned(column.getConstantTerm() + middle, stride);
    row.subscripts[access] += carry;
    column -= Polynomial(carry) * stride;
    for (const auto &term : varying.getTerms())
      hasShortSteps &= std::abs(term.second) <= stride / minRowLength;
  }
  isl::set overruns = getOverruns(columns, stride, /*inBytes=*/true);
  bool isProved = overruns.is_empty().is_true();
  if (!isProved && (wraps || !hasShortSteps ||
                    !domains.allowsLargeSizes(overruns.complement())))
    return false;
  shape.isInjective &= isProved;
  shape.dimensions.push_back(row);
  rest.subscripts = columns;
  return true;
}

void ShapeFinder::splitConstantRows() {
  auto getCost = [&](int64_t stride) {
    SmallVector<Polynomial, 0> columns = rest.subscripts;
    size_t terms = countTerms(roundTo(stride, columns).subscripts);
    return terms + countTerms(columns);
  };
  for (int64_t limit = INT64_MAX;;) {
    std::set<int64_t, std::greater<>> steps;
    for (const Polynomial &step : getSteps(symbols, rest.subscripts))
      if (int64_t bytes = std::abs(step.getConstantTerm());
          bytes < limit && bytes > getContent(rest.subscripts))
        steps.insert(bytes);
    if (steps.empty())
      return;
    // A diagonal's step is just above a row's.
    limit = *steps.begin();
    for (int64_t step : steps)
      if (step > *steps.begin() / 3 * 2 && getCost(step) <= getCost(limit))
        limit = step;
    splitRow(limit);
  }
}

Shape ShapeFinder::find(bool isWritten) {
  int64_t size = 0;
  for (const Footprint &footprint : footprints) {
    rest.subscripts.push_back(footprint.offset);
    size = std::gcd(size, footprint.size);
  }
  shape.dimensions = divideByStrides(symbols, rest.subscripts);
  shape.isInjective = shape.dimensions.empty();
  Dimension *inner = &rest;
  for (Dimension &outer : llvm::reverse(shape.dimensions))
    foldIntoRows(outer, *std::exchange(inner, &outer), isWritten);
  if (llvm::all_of(rest.subscripts, [&](const Polynomial &offset) {
        return translator.canTranslate(offset);
      }))
    splitConstantRows();

  // Accesses that may overlap in part need a common, smaller element.
  int64_t step = getContent(rest.subscripts);
  bool isUniform = llvm::all_of(footprints, [&](const Footprint &footprint) {
    return footprint.size == size;
  });
  shape.elementSize =
      isUniform && (step == 0 || step >= size) ? size : std::gcd(size, step);
  if (!isUniform || step < size)
    step = shape.elementSize;
  if (shape.dimensions.empty() || !isUniform ||
      getContent(rest.subscripts) != 0)
    shape.dimensions.push_back(reduce(rest, step));
  return shape;
}

bool Shape::hasRivalDimensions() const {
  for (auto [outer, inner] :
       llvm::zip(dimensions, llvm::drop_begin(dimensions))) {
    // The accesses that move along just the outer, just the inner, and both.
    std::array<bool, 4> kinds{};
    for (auto [a, b] : llvm::zip(outer.subscripts, inner.subscripts))
      kinds[!a.asConstant() + 2 * !b.asConstant()] = true;
    if (kinds[1] && kinds[2] && !kinds[3])
      return true;
  }
  return false;
}

Shape raising::findShape(Symbols &symbols, Domains &domains,
                         ArrayRef<Footprint> footprints, bool isWritten,
                         bool wraps) {
  return ShapeFinder(symbols, domains, footprints, wraps).find(isWritten);
}
