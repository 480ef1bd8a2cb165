// Groups accesses into arrays, and tests that those do not overlap.

#ifndef SCOP_RAISING_ARRAYS_H
#define SCOP_RAISING_ARRAYS_H

#include "Delinearize.h"
#include "Hoister.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::scop::raising {

struct Access {
  explicit Access(MemoryOp op) : op(op) {}

  MemoryOp op;
  /// The pointer that it starts from, or else the table that holds that.
  Symbol base{};
  /// In bytes; nothing if it could be anywhere.
  std::optional<Polynomial> offset;
  /// With a table of rows: the load from it, and the offset of that.
  std::optional<MemoryOp> rowLoad;
  Polynomial rowOffset;
  /// Whether the counters of its statement do not determine the element.
  bool needsAddress = true;
  bool mustBeUnchanged = false;

  /// These are set when the arrays are declared.
  StorageOp array;
  /// { [counters of the statement] -> [subscripts] }
  isl::map relation;
};

class Arrays {
public:
  Arrays(Nest &nest, Model &model, SetUp &setUp, Domains &domains,
         Hoister &hoister)
      : nest(nest), symbols(nest.symbols), model(model), setUp(setUp),
        domains(domains), hoister(hoister) {}

  /// The nest is refused if the access has no base.
  const Access &add(MemoryOp op);
  /// Likewise for a load whose array the nest must not write.
  void addUnchanged(MemoryOp load);
  const Access &get(Operation *op) const { return accesses.find(op)->second; }
  /// Declares the arrays of all added accesses, and their checks.
  LogicalResult declare();

private:
  /// Memory that the region relies on.
  struct Area {
    Value pointer;
    SmallVector<Polynomial, 0> strides;
    Type element;
    /// Null if it is unbounded.
    isl::set extent;
    SmallVector<MemoryOp> ops;
    bool isWritten = false, isInjective = true, hasRows = false;
    /// Null until something needs it.
    ArrayOp array;
  };

  LogicalResult findBase(Access &access, Polynomial &offset);
  bool isModellable(const Polynomial &offset, Block *block);
  /// Whether, with bounds on the indices that it reads, `offset` is modellable.
  bool boundIndices(MemoryOp op, const Polynomial &offset);
  /// Bounds `data` if it is a remainder by an invariant.
  bool boundRemainder(Symbol data);
  /// If `base` is from a Fortran descriptor, for its first dimension.
  void assumeContiguous(Symbol base, MutableArrayRef<Footprint> footprints);
  void unifyStrides(MutableArrayRef<Footprint> footprints);
  /// The invariant terms that are better off in the base than in subscripts.
  Polynomial getForeignTerms(const Polynomial &offset);
  SmallVector<SmallVector<Access *>> group();
  /// Makes sure that the set-up may load the row pointers of `members`.
  LogicalResult checkTable(ArrayRef<Access *> members);
  /// The size of its table, if it is a `std::vector`.
  std::optional<Symbol> findTableBytes(const Access &access);
  void describe(ArrayRef<Access *> members);
  void setRelation(Access &access, ArrayRef<Polynomial> subscripts, Area &area);
  ArrayOp getArray(Area &area);
  /// For the accesses to a temporary; null after a refusal.
  BufferOp getBuffer(Area &area, ArrayRef<Access *> members);
  LogicalResult check(Area &written, Area &other);

  Nest &nest;
  Symbols &symbols;
  Model &model;
  SetUp &setUp;
  Domains &domains;
  Hoister &hoister;
  llvm::MapVector<Operation *, Access> accesses;
  std::deque<Area> areas;
  /// For each array that statements access, its area and its accesses.
  SmallVector<std::pair<Area *, SmallVector<Access *>>> accessed;
};

} // namespace mlir::scop::raising

#endif
