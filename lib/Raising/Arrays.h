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
  /// Outermost first.
  SmallVector<Hop, 0> hops;
  /// Whether the counters of its statement do not determine the element.
  bool needsAddress = true;
  bool mustBeUnchanged = false;

  /// These are set when the arrays are declared.
  StorageOp array;
  /// { [counters of the statement] -> [subscripts] }
  isl::map relation;

  /// Which member of the first table's entries holds the pointer.
  int64_t getField() const;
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
    Polynomial origin;
    Value pointer;
    SmallVector<Polynomial, 0> strides;
    Type element;
    /// Null if it is unbounded.
    isl::set extent;
    SmallVector<MemoryOp> ops;
    bool isWritten = false;
    /// Whether different subscripts within a row are different memory.
    bool isInjective = true;
    /// How many subscripts choose a pointer, and where the last pointers lie.
    unsigned levels = 0;
    Area *table = nullptr;
    /// Whether each row is the storage of a `std::vector` in that table.
    bool hasOwnRows = false;
    /// Whether a test may follow the pointers to all rows in the extent's box.
    bool mayBeScanned = true;
    /// Null until something needs it.
    ArrayOp array;
  };

  LogicalResult findBase(Access &access, Polynomial &offset);
  bool isModellable(const Polynomial &offset, Block *block);
  /// Whether, with bounds on the indices that it reads, `offset` is modellable.
  bool boundIndices(MemoryOp op, Polynomial &offset);
  /// Replaces a product of counters with data between its extremes.
  bool boundProduct(MemoryOp op, Polynomial &offset);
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
  /// Gives `area` a stride, and each access a subscript, for each table.
  void describeHops(Area &area, ArrayRef<Access *> members,
                    MutableArrayRef<SmallVector<Polynomial, 0>> subscripts);
  /// Adds the areas of the tables that lead to `area`.
  void addTables(Area &area, ArrayRef<Access *> members,
                 ArrayRef<SmallVector<Polynomial, 0>> subscripts);
  bool mayScan(const Area &area, ArrayRef<Access *> members,
               ArrayRef<SmallVector<Polynomial, 0>> subscripts);
  /// The size of its table, if it is a `std::vector`.
  std::optional<Symbol> findTableBytes(const Access &access);
  void describe(ArrayRef<Access *> members);
  void setRelation(Access &access, ArrayRef<Polynomial> subscripts, Area &area);
  ArrayOp getArray(Area &area);
  /// For the accesses to a temporary; null after a refusal.
  BufferOp getBuffer(Area &area, ArrayRef<Access *> members);
  LogicalResult check(Area &written, Area &other);
  /// Has the set-up test that they are apart, or that one is injective.
  LogicalResult require(Area &first, Area &second);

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
