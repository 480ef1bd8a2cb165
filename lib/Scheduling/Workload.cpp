#include "Workload.h"

#include "Coordinates.h"
#include "Plan.h"
#include "ScopDialect/Analysis/AddressStride.h"
#include "ScopDialect/Analysis/Dependences.h"
#include "ScopDialect/Analysis/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <isl/aff.h>

using namespace mlir;
using namespace mlir::scop;

std::optional<int64_t> Walk::getStride(int dim) const {
  if (!(dims & dimBit(dim)))
    return 0;
  if (factors.empty() || (irregularDims & dimBit(dim)))
    return contiguousDims & dimBit(dim) ? std::optional(elementBytes)
                                        : std::nullopt;
  int64_t bytes = 0;
  for (auto [row, stride] : llvm::zip(factors, strides)) {
    int64_t term = 0;
    if (row[dim] != 0 &&
        (!stride || llvm::MulOverflow(row[dim], *stride, term) ||
         llvm::AddOverflow(bytes, term, bytes)))
      return std::nullopt;
  }
  return bytes;
}

int64_t Walk::getShortGap(int dim) const {
  int64_t gap = std::abs(getStride(dim).value_or(0)) / elementBytes;
  return gap <= maxShuffledStride ? gap : 0;
}

static Walk describeWalk(Model &model, AccessOp access, Dims addressDims) {
  Walk walk;
  walk.access = access;
  walk.elementBytes = getByteSize(access, access.getValue().getType());
  StorageOp storage = access.getStorage();
  walk.isReadOnly =
      llvm::none_of(access.getStatement().getAccesses(), [&](AccessOp other) {
        return other.isWrite() && other.getStorage() == storage;
      });
  walk.strides.resize(storage.getRank());
  if (auto array = dyn_cast<ArrayOp>(*storage)) {
    for (auto [i, stride] : llvm::enumerate(array.getStaticStrides()))
      if (ShapedType::isStatic(stride) && i >= array.getRows())
        walk.strides[i] = stride;
  } else {
    walk.strides.back() = walk.elementBytes;
  }
  if (access.getAddress()) {
    walk.dims = addressDims;
    for (unsigned dim : guessContiguousDims(model, access))
      walk.contiguousDims |= dimBit(dim);
    return walk;
  }

  isl::map relation = model.parse(access.getRelationAttr());
  if (!relation.is_single_valued().is_true())
    relation = model.getRelation(access);
  unsigned rank = getDomainRank(relation);
  bool isLinear = true;
  relation.as_pw_multi_aff().foreach_piece([&](isl::set, isl::multi_aff piece) {
    isLinear &= walk.factors.empty();
    for (unsigned i = 0; i < storage.getRank(); ++i) {
      isl::aff subscript = piece.at(i);
      walk.offsets.push_back(toInteger(subscript.constant_val()).value_or(0));
      auto &row = walk.factors.emplace_back();
      for (unsigned dim = 0; dim < rank; ++dim) {
        row.push_back(toInteger(isl::manage(isl_aff_get_coefficient_val(
                                    subscript.get(), isl_dim_in, dim)))
                          .value_or(0));
        if (isl_aff_involves_dims(subscript.get(), isl_dim_in, dim, 1))
          walk.dims |= dimBit(dim);
        isl::aff divisions = isl::manage(
            isl_aff_set_coefficient_si(subscript.copy(), isl_dim_in, dim, 0));
        if (isl_aff_involves_dims(divisions.get(), isl_dim_in, dim, 1)) {
          walk.irregularDims |= dimBit(dim);
          row.back() = 0;
        }
      }
    }
    return isl::stat::ok();
  });
  if (!isLinear) {
    walk.pieces = walk.factors.size() / storage.getRank();
    walk.factors.clear();
  }
  return walk;
}

static unsigned getBits(Type type) {
  return type.isIntOrFloat() ? std::max(type.getIntOrFloatBitWidth(), 8u) : 64;
}

/// Whether a chain of such ops gives the same result in any order.
static bool isReorderable(Operation *op) {
  if (auto flags = dyn_cast<LLVM::FastmathFlagsInterface>(op))
    if (isa<FloatType>(op->getResult(0).getType()))
      return bitEnumContainsAll(flags.getFastmathAttr().getValue(),
                                LLVM::FastmathFlags::reassoc);
  return isa<LLVM::AddOp, LLVM::SubOp, LLVM::AndOp, LLVM::OrOp, LLVM::XOrOp,
             LLVM::SMinOp, LLVM::SMaxOp, LLVM::UMinOp, LLVM::UMaxOp,
             arith::AddIOp, arith::SubIOp, arith::AndIOp, arith::OrIOp,
             arith::XOrIOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
             arith::MaxUIOp>(op);
}

/// The dimensions along which `read` soon gets what `write` wrote.
static Dims getCarriers(const Walk &read, const Walk &write, Dims descending) {
  if (read.factors.empty() || read.factors != write.factors)
    return 0;
  if (read.offsets == write.offsets)
    return ~write.dims;
  Dims carriers = write.dims;
  for (auto [row, from, to] :
       llvm::zip(read.factors, read.offsets, write.offsets))
    for (auto [dim, factor] : llvm::enumerate(row))
      if ((factor != 0) != (from != to) ||
          (factor != 0 &&
           ((from < to) != (factor > 0)) != bool(descending & dimBit(dim))))
        carriers &= ~dimBit(dim);
  return carriers;
}

/// The dimensions that go down as their loops go on.
static Dims getDescending(Model &model, StmtOp statement) {
  isl::multi_aff counters = getCounterFunction(model, statement);
  Dims dims = 0;
  for (unsigned depth : llvm::seq(countOf(counters.size())))
    if (Loop loop = Loop::get(0, counters.at(depth)); loop.descends)
      dims |= dimBit(loop.dim);
  return dims;
}

static void findRecurrences(Workload &work, Dims descending) {
  for (auto [start, read] : llvm::enumerate(work.tasks)) {
    auto source = dyn_cast<ReadOp>(read.op);
    if (!source)
      continue;
    // The longest path from the read to each task, or negative.
    SmallVector<double> delay(work.tasks.size(), -1);
    delay[start] = 0;
    bool reorderable = true, isPredicted = false;
    for (auto [index, task] : llvm::enumerate(work.tasks)) {
      for (unsigned operand : task.operands)
        if (delay[operand] >= 0)
          delay[index] = std::max(
              delay[index], delay[operand] + task.latency * task.scalarParts);
      if (delay[index] < 0 || index == start)
        continue;
      auto write = dyn_cast<WriteOp>(task.op);
      if (!write) {
        isPredicted |=
            isa<scf::IfOp>(task.op) &&
            task.op->walk([](WriteOp) { return WalkResult::interrupt(); })
                .wasInterrupted();
        reorderable &= task.op->getNumResults() && isReorderable(task.op);
      } else if (write.getHandle() == source.getHandle()) {
        const Walk *from = read.walk < 0 ? nullptr : &work.walks[read.walk];
        const Walk *to = from ? &work.walks[task.walk] : nullptr;
        bool accumulates = !from || from->offsets == to->offsets;
        if (Dims dims = from ? getCarriers(*from, *to, descending) : ~Dims(0))
          work.recurrences.push_back({dims, delay[index], accumulates,
                                      accumulates && reorderable, read.bits,
                                      read.walk, isPredicted});
      }
    }
  }
}

static void findRepeats(Workload &work) {
  for (Walk &walk : work.walks)
    for (Walk &other : work.walks) {
      if (!walk.isReadOnly || walk.factors.empty() ||
          walk.factors != other.factors ||
          walk.access.getHandle() != other.access.getHandle())
        continue;
      for (size_t dim = 0; dim < walk.factors.front().size(); ++dim)
        if (llvm::all_of(llvm::seq(walk.offsets.size()), [&](size_t i) {
              return other.offsets[i] + walk.factors[i][dim] == walk.offsets[i];
            }))
          walk.repeats |= dimBit(dim);
    }
}

/// Integers may be summed in any order, so a long run of them makes a vector.
static unsigned findUnrolledLanes(Workload &work) {
  constexpr unsigned shortestRun = 8, likelyLanes = 8;
  for (Walk &walk : work.walks)
    if (walk.access.getValue().getType().isInteger() && !walk.factors.empty() &&
        llvm::count_if(work.walks, [&](Walk &other) {
          return other.access.getHandle() == walk.access.getHandle() &&
                 other.factors == walk.factors &&
                 ArrayRef(other.offsets).drop_back() ==
                     ArrayRef(walk.offsets).drop_back();
        }) >= shortestRun)
      return walk.elementBytes == 1 ? 4 * likelyLanes : likelyLanes;
  return 1;
}

/// Whether another statement in the same innermost loop writes the storage.
static bool isShared(Model &model, AccessOp access) {
  StmtOp statement = access.getStatement();
  return llvm::any_of(access.getHandle().getUsers(), [&](Operation *user) {
    auto other = user->getParentOfType<StmtOp>();
    return isa<WriteOp>(user) && other != statement &&
           model.getCommonDepth(other, statement) ==
               model.getCommonDepth(statement, statement);
  });
}

/// Whether it writes an element of `storage` that a neighbouring instance
/// writes too, as a sweep of rotations does.
static bool overwritesItself(Workload &work, Value storage) {
  auto writes = llvm::make_filter_range(work.walks, [&](Walk &walk) {
    return walk.access.isWrite() && walk.access.getHandle() == storage;
  });
  for (Walk &first : writes)
    for (Walk &second : writes)
      if (first.offsets != second.offsets && getCarriers(first, second, 0))
        return true;
  return false;
}

/// A scalar changes with the loops that its reader shares with a writer.
static Dims getScalarDims(Model &model, AccessOp read) {
  unsigned depth = 0;
  for (Operation *user : read.getHandle().getUsers())
    if (auto write = dyn_cast<WriteOp>(user))
      depth =
          std::max(depth, model.getCommonDepth(AccessOp(write).getStatement(),
                                               read.getStatement()));
  return llvm::maskTrailingOnes<Dims>(depth);
}

Workload::Workload(Model &model, StmtOp statement) : statement(statement) {
  isVectorizable = scop::isVectorizable(statement);
  suitsLLVM = isVectorizable && !statement.hasEffects();
  DenseMap<Operation *, unsigned> indexOf;
  auto getGuardDims = [&](AccessOp access) {
    Dims dims = 0;
    for (Operation *op = access->getParentOp(); op != statement;
         op = op->getParentOp()) {
      auto branch = dyn_cast<scf::IfOp>(op);
      if (!branch)
        return ~Dims(0);
      if (auto found = indexOf.find(branch.getCondition().getDefiningOp());
          found != indexOf.end())
        dims |= tasks[found->second].dims;
    }
    return access.getAddress() ? ~Dims(0) : dims;
  };
  statement.getBody()->walk([&](Operation *op) {
    // An arm that lanes cannot share is taken to be a slow path.
    bool isRare = op->getBlock() != statement.getBody() && isVectorizable &&
                  !fitsInLanes(*op->getBlock());
    Task task{isRare ? OpCost() : getCost(op), op};
    SmallVector<Value> inputs(op->getOperands());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (block.mightHaveTerminator())
          llvm::append_range(inputs, block.getTerminator()->getOperands());
    for (Value input : inputs) {
      auto argument = dyn_cast<BlockArgument>(input);
      if (argument && argument.getOwner() == statement.getBody())
        task.dims |= dimBit(argument.getArgNumber());
      // What an inner loop carries may differ between any two instances.
      if (argument &&
          statement->isProperAncestor(argument.getOwner()->getParentOp())) {
        task.dims = llvm::maskTrailingOnes<Dims>(
            statement.getBody()->getNumArguments());
        task.isData = true;
      }
      auto found = indexOf.find(input.getDefiningOp());
      if (found == indexOf.end())
        continue;
      task.operands.push_back(found->second);
      task.dims |= tasks[found->second].dims;
      task.isData |= tasks[found->second].isData;
    }

    if (auto access = dyn_cast<AccessOp>(op)) {
      task.isData = true;
      task.bits = getBits(access.getValue().getType());
      if (isa<ScalarOp>(access.getStorage())) {
        task.dims |= getScalarDims(model, access);
      } else {
        task.walk = walks.size();
        walks.push_back(describeWalk(model, access, task.dims));
        task.dims = walks.back().dims;
        walks.back().guardDims = getGuardDims(access);
      }
    } else {
      task.bits = op->getNumResults() && !isRare
                      ? getBits(op->getResult(0).getType())
                      : 8;
      suitsLLVM &= !isRare && !isa<LLVM::CallOp, scf::WhileOp>(op);
      constexpr double innerTrips = 16;
      if (op->getParentOfType<scf::WhileOp>() &&
          statement->isAncestor(op->getParentOfType<scf::WhileOp>()))
        task.slots *= innerTrips;
    }
    indexOf[op] = tasks.size();
    tasks.push_back(std::move(task));
  });

  findRecurrences(*this, getDescending(model, statement));
  findRepeats(*this);
  unrolledLanes = findUnrolledLanes(*this);
  for (Walk &walk : walks)
    walk.mayBeBatched = !isShared(model, walk.access) &&
                        (walk.isReadOnly ||
                         llvm::all_of(walks,
                                      [&](Walk &other) {
                                        return other.access.getHandle() !=
                                                   walk.access.getHandle() ||
                                               (other.access.isCertain() &&
                                                other.factors == walk.factors);
                                      })) &&
                        !overwritesItself(*this, walk.access.getHandle());
  for (Task &task : tasks)
    if (task.isData &&
        (task.op->getNumResults() == 0 ||
         !isa<LLVM::LLVMPointerType>(task.op->getResult(0).getType())))
      bits = std::max(bits, std::min(task.bits, 64u));
}

bool Workload::onlyReadsAhead(int dim) const {
  for (const Walk &write : walks)
    for (const Walk &other : walks)
      if (AccessOp first = write.access, second = other.access;
          first.isWrite() && first.getHandle() == second.getHandle() &&
          (write.factors.empty() || write.factors != other.factors ||
           !(write.dims & dimBit(dim)) ||
           (second.isWrite() && write.offsets != other.offsets)))
        return false;
  return llvm::none_of(recurrences, [&](const Recurrence &recurrence) {
    return recurrence.dims & dimBit(dim);
  });
}

bool Workload::feeds(const Workload &other) const {
  for (const Task &from : tasks)
    if (auto write = dyn_cast<WriteOp>(from.op))
      for (const Task &to : other.tasks)
        if (auto read = dyn_cast<ReadOp>(to.op);
            read && read.getHandle() == write.getHandle())
          return true;
  return false;
}

double Workload::getLatency() const {
  SmallVector<double> ready;
  for (const Task &task : tasks) {
    double start = 0;
    for (unsigned operand : task.operands)
      start = std::max(start, ready[operand]);
    ready.push_back(start + task.latency);
  }
  return ready.empty() ? 0 : *llvm::max_element(ready);
}

Workload Workload::skew(int row, int column, int64_t lag) const {
  Workload skewed = *this;
  auto move = [&](Dims &dims) {
    dims |= dims & dimBit(column) ? dimBit(row) : 0;
  };
  for (Task &task : skewed.tasks)
    move(task.dims);
  for (Walk &walk : skewed.walks) {
    move(walk.dims);
    move(walk.irregularDims);
    walk.repeats = 0;
    for (auto &factors : walk.factors)
      if (row >= 0 && column >= 0)
        factors[row] -= lag * factors[column];
  }
  return skewed;
}
