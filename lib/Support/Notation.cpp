// isl's parser builds a piecewise function for each term and a set for each
// comparison. This one fills in the rows of the constraints directly.

#include "ScopDialect/Support/Notation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <isl/mat.h>

using namespace mlir;
using namespace mlir::scop;

static StringRef peekName(StringRef text) {
  return text.ltrim().take_while(
      [](char c) { return llvm::isAlnum(c) || c == '_' || c == '\''; });
}

StringRef scop::getLeadingName(StringRef text) {
  return peekName(text.split('{').second);
}

namespace {
/// A constant, then a factor for each variable; those at the end may be left
/// out.
using Row = SmallVector<int64_t, 16>;

/// Each `read` returns whether the text goes on in a way that it knows.
class Reader {
public:
  explicit Reader(StringRef text) : rest(text) {}

  /// Returns a set as a relation from nothing.
  isl_basic_map *read(isl_ctx *ctx, bool isMap);

private:
  struct Tuple {
    isl_dim_type type;
    StringRef name = "";
    unsigned rank = 0;
    bool exists = false;
  };

  bool eat(StringRef token);
  bool eatWord(StringRef word);
  /// The column of a variable; zero if there is none of that name.
  unsigned findColumn(StringRef name) const;
  bool readSum(Row &sum);
  bool readTuple(Tuple &tuple);
  bool readComparisons();
  isl_space *getSpace(isl_ctx *ctx) const;
  isl_mat *getMatrix(isl_ctx *ctx, ArrayRef<Row> rows) const;

  StringRef rest;
  Tuple params{isl_dim_param}, domain{isl_dim_in}, range{isl_dim_out};
  /// Of all three, in order. Primes tell equal names apart.
  SmallVector<StringRef> variables;
  /// What is zero, and what is not negative.
  SmallVector<Row, 8> equalities, inequalities;
};
} // namespace

/// Far enough below the limit of `int` that the difference of two sums fits.
static constexpr int64_t maxFactor = 1 << 29;

static int64_t &getEntry(Row &row, unsigned column) {
  row.resize(std::max<size_t>(row.size(), column + 1));
  return row[column];
}

static Row subtract(Row row, const Row &other) {
  for (auto [column, factor] : llvm::enumerate(other))
    getEntry(row, column) -= factor;
  return row;
}

bool Reader::eat(StringRef token) {
  rest = rest.ltrim();
  return rest.consume_front(token);
}

bool Reader::eatWord(StringRef word) {
  return peekName(rest) == word && eat(word);
}

unsigned Reader::findColumn(StringRef name) const {
  const StringRef *found = llvm::find(variables, name);
  return name.empty() || found == variables.end()
             ? 0
             : 1 + (found - variables.begin());
}

bool Reader::readSum(Row &sum) {
  for (bool isNegative = eat("-");;) {
    uint64_t factor = 1;
    rest = rest.ltrim();
    bool hasFactor = !rest.consumeInteger(10, factor);
    StringRef name = peekName(rest);
    unsigned column = findColumn(name);
    if (factor > maxFactor || !(column ? eat(name) : hasFactor))
      return false;
    int64_t &entry = getEntry(sum, column);
    entry += isNegative ? -int64_t(factor) : int64_t(factor);
    if (std::abs(entry) > maxFactor)
      return false;
    isNegative = eat("-");
    if (!isNegative && !eat("+"))
      return true;
  }
}

bool Reader::readTuple(Tuple &tuple) {
  tuple.exists = true;
  tuple.name = peekName(rest);
  if (!(tuple.name.empty() || isIslName(tuple.name)) || !eat(tuple.name) ||
      !eat("["))
    return false;
  if (eat("]"))
    return true;
  do {
    ++tuple.rank;
    // A new variable, a sum of earlier ones, or `variable = sum`.
    StringRef name = peekName(rest);
    bool isNew = isIslName(name.rtrim('\'')) && !findColumn(name) && eat(name);
    if (!isNew || eat("=")) {
      Row &value = equalities.emplace_back();
      if (&tuple == &params || !readSum(value))
        return false;
      getEntry(value, variables.size() + 1) = -1;
    }
    variables.push_back(isNew ? name : "");
  } while (eat(","));
  return eat("]");
}

/// A chain, such as `0 <= i < n`.
bool Reader::readComparisons() {
  Row left;
  if (!readSum(left))
    return false;
  for (bool isFirst = true;; isFirst = false) {
    bool isLess = eat("<"), isGreater = !isLess && eat(">");
    bool mayBeEqual = isLess || isGreater ? rest.consume_front("=") : eat("=");
    if (!isLess && !isGreater && !mayBeEqual)
      return !isFirst;
    Row right;
    if (!readSum(right))
      return false;
    Row excess = isLess ? subtract(right, left) : subtract(left, right);
    excess[0] -= !mayBeEqual;
    (isLess || isGreater ? inequalities : equalities).push_back(excess);
    left = right;
  }
}

isl_space *Reader::getSpace(isl_ctx *ctx) const {
  isl_space *space =
      domain.exists ? isl_space_alloc(ctx, params.rank, domain.rank, range.rank)
      : range.exists ? isl_space_set_alloc(ctx, params.rank, range.rank)
                     : isl_space_params_alloc(ctx, params.rank);
  const StringRef *name = variables.begin();
  for (const Tuple &tuple : {params, domain, range}) {
    if (!tuple.name.empty())
      space =
          isl_space_set_tuple_name(space, tuple.type, tuple.name.str().c_str());
    for (unsigned dim = 0; dim < tuple.rank; ++dim, ++name)
      if (!name->empty())
        space = isl_space_set_dim_name(space, tuple.type, dim,
                                       name->rtrim('\'').str().c_str());
  }
  return space;
}

isl_mat *Reader::getMatrix(isl_ctx *ctx, ArrayRef<Row> rows) const {
  unsigned columns = 1 + variables.size();
  isl_mat *matrix = isl_mat_alloc(ctx, rows.size(), columns);
  for (auto [index, row] : llvm::enumerate(rows))
    for (unsigned column = 0; column < columns; ++column)
      matrix = isl_mat_set_element_si(matrix, index, column,
                                      column < row.size() ? row[column] : 0);
  return matrix;
}

isl_basic_map *Reader::read(isl_ctx *ctx, bool isMap) {
  if (!eat("{") &&
      !(readTuple(params) && params.name.empty() && eat("->") && eat("{")))
    return nullptr;
  if (isMap && !(readTuple(domain) && eat("->")))
    return nullptr;
  if ((isMap || !rest.ltrim().starts_with(":")) && !readTuple(range))
    return nullptr;
  if (eat(":") && !rest.ltrim().starts_with("}"))
    do {
      if (!readComparisons())
        return nullptr;
    } while (eatWord("and"));
  if (!eat("}") || !rest.ltrim().empty())
    return nullptr;
  return isl_basic_map_from_constraint_matrices(
      getSpace(ctx), getMatrix(ctx, equalities), getMatrix(ctx, inequalities),
      isl_dim_cst, isl_dim_param, isl_dim_in, isl_dim_out, isl_dim_div);
}

isl::set scop::readConjunctionAsSet(isl::ctx ctx, StringRef text) {
  // isl itself keeps a set as such a relation.
  return isl::manage(isl_set_from_basic_set(reinterpret_cast<isl_basic_set *>(
      Reader(text).read(ctx.get(), /*isMap=*/false))));
}

isl::map scop::readConjunctionAsMap(isl::ctx ctx, StringRef text) {
  return isl::manage(
      isl_map_from_basic_map(Reader(text).read(ctx.get(), /*isMap=*/true)));
}
