// What one instance of a statement does, in the terms of the cost model.

#ifndef SCOP_SCHEDULING_WORKLOAD_H
#define SCOP_SCHEDULING_WORKLOAD_H

#include "ScopDialect/Analysis/Model.h"
#include "ScopDialect/Analysis/OpCost.h"

namespace mlir::scop {

/// A set of dimensions of a statement's domain.
using Dims = uint64_t;
inline Dims dimBit(int dim) { return dim < 0 ? 0 : Dims(1) << dim; }
inline constexpr unsigned maxDims = 64;

/// How an access moves through an array or buffer.
struct Walk {
  AccessOp access;
  int64_t elementBytes = 0;
  /// The factor of each dimension in each subscript; empty if the subscripts
  /// are not known to be linear.
  SmallVector<SmallVector<int64_t>> factors;
  SmallVector<int64_t> offsets;
  /// Bytes per subscript; empty where they are known only at run time.
  SmallVector<std::optional<int64_t>> strides;
  Dims dims = 0;
  /// Those that a subscript divides; they have no factors.
  Dims irregularDims = 0;
  /// For a computed address, those along which it goes to the next element.
  Dims contiguousDims = 0;
  /// The dimensions along which the next instance reads this element too.
  Dims repeats = 0;
  /// Those along which instances may differ in whether they make the access.
  Dims guardDims = 0;
  /// The formulas among which its subscripts choose.
  unsigned pieces = 1;
  /// Whether its statement only reads the storage.
  bool isReadOnly = false;
  /// Whether it does, or all that it reads of its own writes can stay in
  /// registers.
  bool mayBeBatched = false;

  /// Whether steps along `dim` can be loaded or stored as one vector.
  bool isStreamed(int dim) const {
    return mayBeBatched && !factors.empty() && isContiguous(dim);
  }
  /// Whether it walks a table whose rows lie across the lanes.
  bool isTransposable(int laneDim, int innerDim) const {
    return AccessOp(access).isCertain() && !factors.empty() &&
           isContiguous(innerDim) &&
           llvm::any_of(factors, [&](ArrayRef<int64_t> row) {
             return laneDim >= 0 && row[laneDim] != 0 && row[innerDim] == 0;
           });
  }
  /// The bytes that a step along `dim` moves it, if that is a constant.
  std::optional<int64_t> getStride(int dim) const;
  /// The elements that a step along `dim` moves it, if a vector and a shuffle
  /// can serve so few; otherwise zero.
  int64_t getShortGap(int dim) const;
  bool isContiguous(int dim) const {
    return std::abs(getStride(dim).value_or(0)) == elementBytes;
  }
};

/// An op of the body.
struct Task : OpCost {
  Operation *op = nullptr;
  /// The dimensions that its value changes with.
  Dims dims = 0;
  unsigned bits = 0;
  /// Whether it depends on anything read, and not just on the counters.
  bool isData = false;
  int walk = -1;
  SmallVector<unsigned, 3> operands = {};
};

/// A read whose value comes from a write of an earlier instance.
struct Recurrence {
  /// The dimensions of which a single step can carry it.
  Dims dims = 0;
  double latency = 0;
  /// Whether the instances update one element, which a register can hold.
  bool accumulates = false;
  /// Whether the updates may be reordered, as LLVM's vectorizer then does.
  bool isReorderable = false;
  unsigned bits = 0;
  /// Of the read; -1 for a scalar.
  int walk = -1;
  /// Whether it passes a branch that scalar code keeps, and so does not wait
  /// for.
  bool isPredicted = false;
};

struct Workload {
  Workload(Model &model, StmtOp statement);

  /// Whether the only dependences along `dim` are from reads of elements that
  /// later instances write.
  bool onlyReadsAhead(int dim) const;
  /// Whether it writes storage that `other` reads.
  bool feeds(const Workload &other) const;
  /// The cycles of the longest chain of ops.
  double getLatency() const;
  /// As seen from a loop along `row` that moves `column` back by `lag`.
  Workload skew(int row, int column, int64_t lag) const;

  StmtOp statement;
  /// Operands come before their users.
  SmallVector<Task, 0> tasks;
  SmallVector<Walk, 0> walks;
  SmallVector<Recurrence> recurrences;
  /// The widest value that depends on data.
  unsigned bits = 8;
  bool isVectorizable = false;
  /// Whether LLVM's loop vectorizer would take the body.
  bool suitsLLVM = false;
  /// The lanes in which LLVM would run one instance, a loop that it unrolled.
  unsigned unrolledLanes = 1;
};

} // namespace mlir::scop

#endif
