// What can be read from isl's notation without isl's own parser.

#ifndef SCOP_SUPPORT_NOTATION_H
#define SCOP_SUPPORT_NOTATION_H

#include "ScopDialect/Support/Isl.h"

namespace mlir::scop {

/// The name right after the opening brace: that of a set, or of a relation's
/// domain. This works even once isl has failed.
StringRef getLeadingName(StringRef text);

/// Reads the commonest texts, which are one conjunction of affine constraints,
/// in a tenth of the time that isl takes. Null for any other text.
isl::set readConjunctionAsSet(isl::ctx ctx, StringRef text);
isl::map readConjunctionAsMap(isl::ctx ctx, StringRef text);

} // namespace mlir::scop

#endif
