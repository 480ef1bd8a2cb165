#include "ScopDialect/Support/Relations.h"

#include <isl/constraint.h>

using namespace mlir;

SmallVector<isl::aff> scop::getConstraints(const isl::basic_set &set) {
  SmallVector<isl::aff> functions;
  isl_basic_set_foreach_constraint(
      set.get(),
      [](isl_constraint *constraint, void *found) {
        static_cast<SmallVector<isl::aff> *>(found)->push_back(
            isl::manage(isl_constraint_get_aff(constraint)));
        isl_constraint_free(constraint);
        return isl_stat_ok;
      },
      &functions);
  return functions;
}
