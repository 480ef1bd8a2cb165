// Operations on sets and maps that isl's C++ bindings lack.

#ifndef SCOP_SUPPORT_RELATIONS_H
#define SCOP_SUPPORT_RELATIONS_H

#include "ScopDialect/Support/Isl.h"

namespace mlir::scop {

inline isl::map subtractDomain(isl::map map, isl::set set) {
  return isl::manage(isl_map_subtract_domain(map.release(), set.release()));
}

inline isl::map subtractRange(isl::map map, isl::set set) {
  return isl::manage(isl_map_subtract_range(map.release(), set.release()));
}

/// Adds `more` to `sum`, which starts out null.
inline void accumulate(isl::map &sum, const isl::map &more) {
  sum = sum.is_null() ? more : sum.unite(more).coalesce();
}

/// The functions that are zero, or at least zero, on `set`.
SmallVector<isl::aff> getConstraints(const isl::basic_set &set);

/// { [x] -> [x] } for an anonymous tuple of `rank` dimensions.
inline isl::multi_aff getIdentityFunction(isl::ctx ctx, unsigned rank) {
  return isl::space(ctx, 0, rank).identity_multi_aff_on_domain();
}

} // namespace mlir::scop

#endif
