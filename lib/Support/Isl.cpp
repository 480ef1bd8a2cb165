#include "ScopDialect/Support/Isl.h"

#include "ScopDialect/Support/Notation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <isl/ilp.h>
#include <isl/options.h>
#include <isl/stream.h>

using namespace mlir;
using namespace mlir::scop;

IslContext::IslContext(uint64_t budget) : ctx(isl_ctx_alloc()) {
  isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(ctx, budget);
}

IslContext::~IslContext() { isl_ctx_free(ctx); }

bool IslContext::hasFailed() const {
  return isl_ctx_last_error(ctx) != isl_error_none;
}

std::string IslContext::describeFailure() const {
  // Null results raise errors of their own, so ask the budget itself.
  if (isl::val(ctx, 0).is_null())
    return "the budget of isl operations is spent";
  const char *message = isl_ctx_last_error_msg(ctx);
  return std::string("isl failed: ") + (message ? message : "unknown error");
}

/// Reads one object, and refuses text that goes on after it.
template <typename Raw>
static auto parseWhole(isl_ctx *ctx, StringRef text,
                       Raw *(*read)(isl_stream *)) {
  std::string terminated = text.str();
  decltype(isl::manage(read(nullptr))) result;
  if (isl_stream *stream = isl_stream_new_str(ctx, terminated.c_str())) {
    result = isl::manage(read(stream));
    if (!isl_stream_is_empty(stream) || text.contains('\0'))
      result = {};
    isl_stream_free(stream);
  }
  return result;
}

isl::set IslContext::parseSet(StringRef text) const {
  isl::set set = readConjunctionAsSet(ctx, text);
  return set.is_null() ? parseWhole(ctx, text, isl_stream_read_set) : set;
}

isl::map IslContext::parseMap(StringRef text) const {
  isl::map map = readConjunctionAsMap(ctx, text);
  return map.is_null() ? parseWhole(ctx, text, isl_stream_read_map) : map;
}

static std::string borrow(const char *text) { return text ? text : ""; }

static std::string take(char *text) {
  std::string result = borrow(text);
  free(text);
  return result;
}

/// isl's printer crashes if the budget runs out within it.
template <typename Object, typename Printer>
static std::string print(const Object &object, Printer printer) {
  if (object.is_null())
    return "";
  isl_ctx *ctx = object.ctx().get();
  unsigned long budget = isl_ctx_get_max_operations(ctx);
  isl_ctx_set_max_operations(ctx, 0);
  std::string text = take(printer(object.get()));
  isl_ctx_set_max_operations(ctx, budget);
  return text;
}

std::string scop::toString(const isl::set &set) {
  return print(set, isl_set_to_str);
}
std::string scop::toString(const isl::map &map) {
  return print(map, isl_map_to_str);
}
std::string scop::toString(const isl::union_set &set) {
  return print(set, isl_union_set_to_str);
}
std::string scop::toString(const isl::union_map &map) {
  return print(map, isl_union_map_to_str);
}

bool scop::isIslName(StringRef name) {
  static constexpr llvm::StringLiteral keywords[] = {
      "and",    "ceil",    "ceild",    "exists", "false", "floor",
      "floord", "implies", "infinity", "infty",  "max",   "min",
      "mod",    "nan",     "not",      "or",     "rat",   "true"};
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; }) &&
         !llvm::is_contained(keywords, name.lower());
}

unsigned scop::countOf(isl::size size) { return std::max(size.release(), 0); }
unsigned scop::getRank(const isl::set &set) {
  return countOf(set.dim(isl::dim::set));
}
unsigned scop::getDomainRank(const isl::map &map) {
  return countOf(map.dim(isl::dim::in));
}
unsigned scop::getRangeRank(const isl::map &map) {
  return countOf(map.dim(isl::dim::out));
}

std::string scop::getName(const isl::set &set) {
  return borrow(isl_set_get_tuple_name(set.get()));
}
std::string scop::getDomainName(const isl::map &map) {
  return borrow(isl_map_get_tuple_name(map.get(), isl_dim_in));
}
std::string scop::getRangeName(const isl::map &map) {
  return borrow(isl_map_get_tuple_name(map.get(), isl_dim_out));
}

isl::set scop::withName(isl::set set, StringRef name) {
  if (name.empty())
    return set.reset_tuple_id();
  return isl::manage(isl_set_set_tuple_name(set.release(), name.str().c_str()));
}

static isl::map rename(isl::map map, isl_dim_type tuple, StringRef name) {
  if (name.empty())
    return isl::manage(isl_map_reset_tuple_id(map.release(), tuple));
  return isl::manage(
      isl_map_set_tuple_name(map.release(), tuple, name.str().c_str()));
}
isl::map scop::withDomainName(isl::map map, StringRef name) {
  return rename(std::move(map), isl_dim_in, name);
}
isl::map scop::withRangeName(isl::map map, StringRef name) {
  return rename(std::move(map), isl_dim_out, name);
}

isl::set scop::dropUnusedParams(isl::set set) {
  return isl::manage(isl_set_drop_unused_params(set.release()));
}
isl::map scop::dropUnusedParams(isl::map map) {
  return isl::manage(isl_map_drop_unused_params(map.release()));
}

SmallVector<std::string> scop::getParamNames(const isl::set &set) {
  isl::set used = dropUnusedParams(set);
  SmallVector<std::string> names;
  for (unsigned i : llvm::seq(countOf(used.dim(isl::dim::param))))
    names.push_back(borrow(isl_set_get_dim_name(used.get(), isl_dim_param, i)));
  return names;
}

isl::map scop::getIdentity(const isl::set &set) {
  return isl::manage(isl_set_identity(set.copy()));
}

isl::map scop::sliceRange(const isl::map &map, unsigned first, unsigned count) {
  unsigned end = first + count;
  return withRangeName(
      map.project_out(isl::dim::out, end, getRangeRank(map) - end)
          .project_out(isl::dim::out, 0, first),
      "");
}

isl::multi_aff scop::dropOutputs(isl::multi_aff function, unsigned first,
                                 unsigned count) {
  return isl::manage(
      isl_multi_aff_drop_dims(function.release(), isl_dim_out, first, count));
}

std::optional<int64_t> scop::toInteger(const isl::val &value) {
  if (!value.is_int().is_true() || value.cmp_si(INT64_MAX) > 0 ||
      value.cmp_si(-INT64_MAX) < 0)
    return std::nullopt;
  return value.num_si();
}

std::optional<int64_t> scop::getConstantMin(const isl::set &set, unsigned dim) {
  return toInteger(set.dim_min_val(dim));
}
std::optional<int64_t> scop::getConstantMax(const isl::set &set, unsigned dim) {
  return toInteger(set.dim_max_val(dim));
}

isl::multi_aff scop::findSingleFunction(const isl::map &map) {
  isl::multi_aff found;
  if (!map.is_single_valued().is_true())
    return found;
  map.as_pw_multi_aff().foreach_piece([&](isl::set, isl::multi_aff candidate) {
    if (found.is_null() &&
        map.is_subset(isl::map::from_multi_aff(candidate)).is_true())
      found = candidate;
    return isl::stat::ok();
  });
  return found;
}
