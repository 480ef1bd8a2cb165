// isl for a program without exceptions.
//
// Errors are sticky. After one, a spent budget included, results are null and
// `IslContext::hasFailed` holds; work done meanwhile must be thrown away.
// Converting an `isl::boolean` or `isl::size` that holds an error aborts, so
// ask `is_true()` or use the functions here, which all accept null objects.

#ifndef SCOP_SUPPORT_ISL_H
#define SCOP_SUPPORT_ISL_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <isl/isl-noexceptions.h>
#include <optional>
#include <string>

namespace mlir::scop {

/// The isl operations that one pass may spend on one region.
inline constexpr uint64_t defaultIslBudget = 6'000'000;

/// Owns an `isl_ctx`, and must outlive the objects made in it.
class IslContext {
public:
  explicit IslContext(uint64_t budget = defaultIslBudget);
  IslContext(const IslContext &) = delete;
  IslContext &operator=(const IslContext &) = delete;
  ~IslContext();

  isl::ctx get() const { return ctx; }
  bool hasFailed() const;
  /// What went wrong, as a phrase for a message.
  std::string describeFailure() const;

  /// Each returns null for malformed text.
  isl::set parseSet(StringRef text) const;
  isl::map parseMap(StringRef text) const;

private:
  isl_ctx *ctx;
};

std::string toString(const isl::set &set);
std::string toString(const isl::map &map);
std::string toString(const isl::union_set &set);
std::string toString(const isl::union_map &map);

/// Whether isl reads `name` as the name of a tuple or a parameter.
bool isIslName(StringRef name);

/// A count, or zero after an error.
unsigned countOf(isl::size size);
unsigned getRank(const isl::set &set);
unsigned getDomainRank(const isl::map &map);
unsigned getRangeRank(const isl::map &map);

/// Tuple names; empty if there is none.
std::string getName(const isl::set &set);
std::string getDomainName(const isl::map &map);
std::string getRangeName(const isl::map &map);
/// Renames a tuple; an empty name makes it anonymous.
isl::set withName(isl::set set, StringRef name);
isl::map withDomainName(isl::map map, StringRef name);
isl::map withRangeName(isl::map map, StringRef name);

isl::set dropUnusedParams(isl::set set);
isl::map dropUnusedParams(isl::map map);
/// The parameters that a constraint mentions.
SmallVector<std::string> getParamNames(const isl::set &set);

/// { x -> x } for the points of `set`.
isl::map getIdentity(const isl::set &set);
/// Keeps `count` dimensions of the range from `first` on, in an anonymous
/// tuple.
isl::map sliceRange(const isl::map &map, unsigned first, unsigned count);

isl::multi_aff dropOutputs(isl::multi_aff function, unsigned first,
                           unsigned count);

/// The value, if it is an integer that fits.
std::optional<int64_t> toInteger(const isl::val &value);
/// Bounds on a dimension that hold for all parameter values, if there are any.
std::optional<int64_t> getConstantMin(const isl::set &set, unsigned dim);
std::optional<int64_t> getConstantMax(const isl::set &set, unsigned dim);

/// One quasi-affine function that equals `map` on its whole domain; null if
/// none of its pieces does.
isl::multi_aff findSingleFunction(const isl::map &map);

} // namespace mlir::scop

#endif
