// Where values come from, and when an element's value is needed.

#ifndef SCOP_ANALYSIS_VALUEFLOW_H
#define SCOP_ANALYSIS_VALUEFLOW_H

#include "ScopDialect/Analysis/Accesses.h"
#include "ScopDialect/Support/Relations.h"

namespace mlir::scop {

/// Pairs the instances of the access asked about with those of another.
struct Link {
  AccessOp other;
  /// { Asked[i] -> Other[j] }, never empty.
  isl::map instances;
};

enum class Direction { Earlier, Later };

/// For each instance of `access` and each element that it may touch, the
/// nearest instance of one of `candidates` that may touch it too.
struct Neighbours {
  SmallVector<Link> links;
  /// The instances with an element that has no such neighbour.
  isl::set unmatched;
};
Neighbours findNeighbours(Model &model, AccessOp access, Direction direction,
                          ArrayRef<AccessOp> candidates);

/// The nearest instance of one of `candidates`, whatever it touches.
SmallVector<Link> findNearestInTime(Model &model, AccessOp access,
                                    Direction direction,
                                    ArrayRef<AccessOp> candidates);

/// The last writes before `access` to its elements; for a read of a phi, the
/// incoming writes. Where a link is to a may-write, the value may be older.
Neighbours findSources(Model &model, AccessOp access);

/// Values that stay in storage from a write to a read.
struct Lifetime {
  AccessOp write;
  AccessOp read;
  /// { Read[j] -> Write[i] }
  isl::map instances;
};
/// Exact if `storage` has no may-writes, as scalars never do.
SmallVector<Lifetime> computeLifetimes(Model &model, StorageOp storage);

/// The instances of `other` that run after `first` and before `last`.
///   instances: { Last[j] -> First[i] }    result: { Last[j] -> Other[k] }
/// Only pairs in `candidates`, which is in the result's space, are considered.
isl::map findBetween(Model &model, AccessOp first, AccessOp last,
                     const isl::map &instances, AccessOp other,
                     const isl::map &candidates);

/// Likewise, for the instances of `write` that may touch what `first` did.
isl::map findClobbers(Model &model, AccessOp first, AccessOp last,
                      const isl::map &instances, AccessOp write);

/// The part of `instances`, { Last[j] -> First[i] }, for which nothing writes
/// the elements of `first` until `last` runs.
isl::map keepUnclobbered(Model &model, AccessOp first, AccessOp last,
                         isl::map instances);

/// Who needs the value that an element has just after a write.
struct Demand {
  /// The first reads of it.
  SmallVector<Link> reads;
  /// The instances whose value outlasts the region.
  isl::set liveOut;

  /// The instances with either kind of demand; the rest leave the element
  /// unused until it is overwritten.
  isl::set getLive() const;
};
/// Only the accesses in `among` count as reading or overwriting the element.
Demand findDemand(Model &model, AccessOp write, ArrayRef<AccessOp> among);

/// Marks an array that nothing reads once its region has ended.
inline constexpr llvm::StringLiteral localAttrName = "scop.local";

/// Whether what `storage` holds at the end of the region is seen after it.
bool isLiveOut(StorageOp storage);

} // namespace mlir::scop

#endif
