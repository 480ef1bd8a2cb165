// The isl objects of a region.

#ifndef SCOP_ANALYSIS_MODEL_H
#define SCOP_ANALYSIS_MODEL_H

#include "ScopDialect/Analysis/Schedule.h"
#include "mlir/IR/Builders.h"

namespace mlir::scop {

/// Reads and writes the isl text of a region as isl objects. The IR stays the
/// only state: setters change it at once, and caches are keyed by attribute, so
/// a pass may also edit ops directly.
class Model {
public:
  explicit Model(RegionOp region, uint64_t budget = defaultIslBudget)
      : isl(budget), region(region) {}

  RegionOp getRegion() const { return region; }
  const IslContext &getIsl() const { return isl; }
  bool hasFailed() const { return isl.hasFailed(); }

  isl::set parse(SetAttr attr);
  isl::map parse(MapAttr attr);
  SetAttr getAttr(const isl::set &set);
  MapAttr getAttr(const isl::map &map);

  /// The parameter values that pass every `scop.assume`.
  isl::set getContext();

  /// The instances, within the context.
  isl::set getDomain(StmtOp statement);
  std::string getName(StmtOp statement);
  /// { S[i] -> A[a] } within the domain, where `a` is the first element.
  isl::map getRelation(AccessOp access);
  /// Likewise, but to all the elements that a wide access covers.
  isl::map getElements(AccessOp access);
  /// Whether some instance of the statement skips the access.
  bool isPartial(AccessOp access);

  /// Whether each instance accesses exactly one whole element, whatever the
  /// data.
  bool isPlain(AccessOp access);

  ScheduleNode getSchedule();
  /// { S[i] -> [c0, c1, ...] } within the domain.
  isl::map getCounters(StmtOp statement);
  /// Likewise, for only the outer `depth` loops.
  isl::map getCounters(StmtOp statement, unsigned depth);
  /// { First[i] -> Second[j] } in one iteration of the outer `depth` loops.
  isl::map getTogether(StmtOp first, StmtOp second, unsigned depth);
  /// { [c0, c1, ...] -> A[a] }: what each such iteration touches.
  isl::map getTouched(AccessOp access, unsigned depth);
  /// The number of loops around both statements.
  unsigned getCommonDepth(StmtOp first, StmtOp second);
  /// { First[i] -> Second[j] : First[i] runs strictly before Second[j] },
  /// not restricted to the domains.
  isl::map getOrder(StmtOp first, StmtOp second);
  /// Likewise for two accesses, which may also be ordered within an instance.
  isl::map getOrder(AccessOp first, AccessOp second);

  /// A name that starts with `stem` and that nothing in the region has.
  std::string getFreshName(StringRef stem);

  void setDomain(StmtOp statement, const isl::set &domain);
  void setRelation(AccessOp access, const isl::map &relation);
  /// Points the access to other storage or elements, recording what it was.
  void redirect(AccessOp access, StorageOp storage, const isl::map &relation);
  /// Also sorts the statement ops into the order of the leaves.
  void setSchedule(const ScheduleNode &root);

  /// These two leave it to the caller to put the statement in the schedule.
  /// The tuple of `domain` names it.
  StmtOp createStatement(Location loc, const isl::set &domain);
  /// A copy under a fresh name that runs the given instances of `statement`.
  StmtOp cloneStatement(StmtOp statement, const isl::set &instances);
  /// Removes it from the schedule too.
  void eraseStatement(StmtOp statement);

  /// Declarations under a fresh name.
  ScalarOp createScalar(Location loc, StringRef stem, Type type, bool isPhi);
  BufferOp createBuffer(Location loc, StringRef stem, Type type, unsigned rank);

  /// The builder must be in a statement. A null relation means a whole scalar.
  ReadOp createRead(OpBuilder &builder, Location loc, StorageOp storage,
                    const isl::map &relation = {});
  WriteOp createWrite(OpBuilder &builder, Location loc, Value value,
                      StorageOp storage, const isl::map &relation = {});

private:
  /// Where the schedule puts a statement.
  struct Place {
    /// The index among its siblings of each node from the root to the leaf.
    SmallVector<unsigned> path;
    MapAttr counters;
  };
  const Place &getPlace(StmtOp statement);
  void recordPlaces(ArrayRef<Attribute> nodes, SmallVector<unsigned> path);
  /// Forgets what was derived from a context or schedule that has changed.
  void refresh();

  IslContext isl;
  RegionOp region;
  DenseMap<Attribute, isl::set> sets;
  DenseMap<Attribute, isl::map> maps;

  SmallVector<Attribute> assumptions;
  isl::set context;
  DenseMap<Attribute, isl::set> domains;
  /// By relation and domain.
  DenseMap<std::pair<Attribute, Attribute>, isl::map> relations;

  ArrayAttr placedSchedule;
  llvm::StringMap<Place> places;
  /// By the counters of the two statements.
  DenseMap<std::pair<Attribute, Attribute>, isl::map> orders;
};

/// Calls `transform` on each region below `root`. If isl fails or spends
/// `budget`, the region is put back as it was, with a remark in the category
/// `passName`. So a transformation need only survive null isl objects, and must
/// end its loops once the model `hasFailed`.
void transformRegions(Operation *root, llvm::StringLiteral passName,
                      uint64_t budget, function_ref<void(Model &)> transform);

} // namespace mlir::scop

#endif
