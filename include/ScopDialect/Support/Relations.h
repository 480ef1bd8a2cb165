// Operations on `isl::map` that the C++ bindings offer only for unions.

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

} // namespace mlir::scop

#endif
