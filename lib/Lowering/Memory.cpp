#include "Memory.h"

#include "ScopDialect/Analysis/Target.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::scop;

Mask Mask::narrow(Emitter &emitter, Value condition) const {
  return condition
             ? Mask{emitter.both(active, condition), false, nullptr, mayOverrun}
             : *this;
}

Value Mask::any(Emitter &emitter) const {
  if (isOccupied)
    return nullptr;
  if (isRowOccupied)
    return isRowOccupied;
  if (!isVector(active))
    return active;
  return emitter.reuse(Emitter::makeKey<vector::ReductionOp>(active), [&] {
    return vector::ReductionOp::create(emitter, vector::CombiningKind::OR,
                                       active);
  });
}

Value scop::offsetPointer(Emitter &emitter, Value pointer, const Index &bytes) {
  if (bytes == Index(0))
    return pointer;
  Value offset = emitter.materialize(bytes);
  Type type = pointer.getType();
  if (isVector(offset) && !isVector(pointer))
    type = emitter.getVectorType(type);
  return emitter.reuse(Emitter::makeKey<LLVM::GEPOp>(pointer, offset), [&] {
    return LLVM::GEPOp::create(emitter, type, emitter.getI8Type(), pointer,
                               ValueRange(offset));
  });
}

/// `subscript * stride`, distributed so that neighbours differ by constants and
/// loop-invariant terms.
static Index scale(Emitter &emitter, const Index &subscript,
                   const Index &stride) {
  if (stride.isConstant())
    return subscript * stride.constant;
  Index bytes = stride * subscript.constant;
  for (auto [value, factor] : subscript.terms)
    bytes = bytes + Index(emitter.binary<arith::MulIOp>(
                        value, emitter.materialize(stride))) *
                        factor;
  return bytes;
}

static Address advance(Emitter &emitter, Value base, ArrayRef<Index> strides,
                       ArrayRef<Index> subscripts) {
  Index bytes, laneBytes;
  for (auto [subscript, stride] : llvm::zip(subscripts, strides)) {
    bytes = bytes + scale(emitter, subscript.atLane(0), stride);
    laneBytes = laneBytes + stride * subscript.laneStep;
  }
  Value pointer = offsetPointer(emitter, base, bytes - bytes.constant);
  return {offsetPointer(emitter, pointer, bytes.constant), laneBytes};
}

Address scop::locate(Emitter &emitter, const Layout &layout,
                     ArrayRef<Index> subscripts, const Mask &mask) {
  SmallVector<Index> offsets(subscripts);
  for (auto [offset, origin] : llvm::zip(offsets, layout.origin))
    offset = offset - origin;
  Value row = layout.base;
  Layout table;
  table.alignment = alignof(void *);
  // Stores to the rows leave the tables alone.
  table.otherScopes = layout.scopes;
  for (unsigned level : llvm::seq(layout.tables)) {
    Address slot = advance(emitter, row, layout.strides[level], offsets[level]);
    row = emitter.reuse(
        Emitter::makeKey<ArrayOp>(slot.pointer, mask.active,
                                  emitter.materialize(slot.laneBytes)),
        [&] {
          return load(emitter, table, slot, layout.base.getType(), mask);
        });
  }
  return advance(emitter, row,
                 ArrayRef(layout.strides).drop_front(layout.tables),
                 ArrayRef(offsets).drop_front(layout.tables));
}

void scop::prefetchAlongRow(Emitter &emitter, const Address &address) {
  constexpr int64_t widestTile = 256;
  if (!isVector(address.pointer))
    LLVM::Prefetch::create(emitter,
                           offsetPointer(emitter, address.pointer, widestTile),
                           /*rw=*/0, /*hint=*/2, /*cache=*/1);
}

namespace {
/// One access, in the best form that its address allows.
class Transfer {
public:
  Transfer(Emitter &emitter, const Layout &layout, const Address &address,
           Type type, const Mask &mask)
      : emitter(emitter), layout(layout), address(address), type(type),
        mask(mask),
        size(getByteSize(emitter.getInsertionBlock()->getParentOp(), type)) {}

  Value load();
  void store(Value value);

private:
  /// The distance between lanes in elements, if one run of memory that is at
  /// most a few vectors long holds them all; otherwise zero.
  int64_t getShortStride() const;
  /// Spreads lanes over that run, or collects them from it.
  Value spread(Value lanes, Value filler, int64_t stride);
  Value collect(Value run, int64_t stride);
  Value getRunStart(int64_t stride);
  Value getRunMask(int64_t stride);
  Value getPointer(unsigned lane);
  Value getPointers();
  Value loadRun(int64_t stride);
  Value gather();
  void storeLanes(Value value);

  template <typename Op>
  Op annotate(Op op) {
    op.setAliasScopes(layout.scopes);
    op.setNoAliasScopes(layout.otherScopes);
    return op;
  }
  Value loadFrom(Value pointer, Type loaded) {
    return annotate(
        LLVM::LoadOp::create(emitter, loaded, pointer, layout.alignment));
  }
  void storeTo(Value pointer, Value value) {
    annotate(LLVM::StoreOp::create(emitter, value, pointer, layout.alignment));
  }

  Emitter &emitter;
  const Layout &layout;
  const Address &address;
  Type type;
  const Mask &mask;
  int64_t size;
};
} // namespace

int64_t Transfer::getShortStride() const {
  const Index &bytes = address.laneBytes;
  if (isVector(address.pointer) || !bytes.isConstant() ||
      bytes.constant % size != 0)
    return 0;
  int64_t stride = bytes.constant / size;
  int64_t longest = emitter.target.hasMasks ? maxShuffledStride : 1;
  longest = std::min<int64_t>(longest, maxLanes / emitter.lanes);
  return stride >= -1 && stride <= longest ? stride : 0;
}

Value Transfer::spread(Value lanes, Value filler, int64_t stride) {
  if (stride == 1)
    return lanes;
  int64_t count = emitter.lanes;
  SmallVector<int64_t> order(count * std::abs(stride), count);
  for (int64_t lane = 0; lane < count; ++lane)
    order[stride < 0 ? count - 1 - lane : lane * stride] = lane;
  return vector::ShuffleOp::create(emitter, lanes, filler, order);
}

Value Transfer::collect(Value run, int64_t stride) {
  if (stride <= 1)
    return spread(run, run, stride);
  SmallVector<int64_t> order;
  for (int64_t lane = 0; lane < emitter.lanes; ++lane)
    order.push_back(lane * stride);
  return vector::ShuffleOp::create(emitter, run, run, order);
}

Value Transfer::getRunStart(int64_t stride) {
  return stride < 0 ? getPointer(emitter.lanes - 1) : address.pointer;
}

/// Null if the whole run is accessed.
Value Transfer::getRunMask(int64_t stride) {
  if (!mask.active && stride <= 1)
    return nullptr;
  Type bit = emitter.getI1Type();
  Value active =
      emitter.broadcast(mask.active ? mask.active : emitter.constant(1, bit));
  return spread(active, emitter.broadcast(emitter.constant(0, bit)), stride);
}

Value Transfer::getPointer(unsigned lane) {
  return offsetPointer(emitter, emitter.getLane(address.pointer, lane),
                       address.laneBytes * lane);
}

Value Transfer::getPointers() {
  Index lane;
  lane.laneStep = 1;
  Value numbers = emitter.materialize(lane);
  return emitter.broadcast(
      offsetPointer(emitter, address.pointer,
                    emitter.binary<arith::MulIOp>(
                        numbers, emitter.materialize(address.laneBytes))));
}

Value Transfer::gather() {
  VectorType vectorType = emitter.getVectorType(type);
  Value pointers = getPointers(), active = emitter.broadcast(mask.active);
  return LLVM::masked_gather::create(emitter, vectorType, pointers, active,
                                     emitter.getUndefined(vectorType),
                                     layout.alignment);
}

Value Transfer::loadRun(int64_t stride) {
  auto runType = VectorType::get(emitter.lanes * std::abs(stride), type);
  Value start = getRunStart(stride), active = getRunMask(stride);
  if (!active)
    return collect(loadFrom(start, runType), stride);
  auto loadMasked = [&] {
    return SmallVector<Value>{
        collect(LLVM::MaskedLoadOp::create(emitter, runType, start, active,
                                           emitter.getUndefined(runType),
                                           layout.alignment),
                stride)};
  };
  if ((!mask.mayOverrun && stride > 0) || !layout.base || layout.tables ||
      !isVector(mask.active))
    return loadMasked()[0];

  // Idle lanes on an unmapped page cost hundreds of cycles, unless they gather.
  // Large allocations start just after such a page.
  if (mask.mayOverrun)
    start = emitter.pure<LLVM::SelectOp>(Mask{mask.active, false}.any(emitter),
                                         start, layout.base);
  if (layout.strides.size() > 1)
    return loadMasked()[0];
  constexpr int64_t pageBytes = 4096;
  auto getAddress = [&](Value pointer) {
    return emitter.pure<LLVM::PtrToIntOp>(Type(emitter.getI64Type()), pointer);
  };
  Value page = emitter.binary<arith::AndIOp>(getAddress(layout.base),
                                             emitter.constant(-pageBytes));
  Value isBefore = LLVM::ExpectOp::create(
      emitter,
      emitter.pure<LLVM::FreezeOp>(
          emitter.compare(arith::CmpIPredicate::ult, getAddress(start), page)),
      emitter.constant(0, emitter.getI1Type()));
  Value undefined = emitter.getUndefined(emitter.getVectorType(type));
  return emitter.when(
      isBefore, emitter.when(emitter.negate(isBefore), undefined, loadMasked),
      [&] { return SmallVector<Value>{gather()}; })[0];
}

Value Transfer::load() {
  if (address.isUniform()) {
    Value any = mask.any(emitter);
    if (!any)
      return loadFrom(address.pointer, type);
    return emitter.when(any, emitter.getUndefined(type), [&] {
      return SmallVector<Value>{loadFrom(address.pointer, type)};
    })[0];
  }

  if (int64_t stride = getShortStride())
    return loadRun(stride);
  if (mask.active)
    return gather();
  // Gather instructions are slower than single loads on many processors.
  SmallVector<Value> elements;
  for (unsigned lane = 0; lane < emitter.lanes; ++lane)
    elements.push_back(loadFrom(getPointer(lane), type));
  return vector::FromElementsOp::create(emitter, emitter.getVectorType(type),
                                        elements);
}

/// LLVM 22 stores the whole untruncated element when a truncating store has a
/// constant mask of one lane. So no mask of such a store may be known to it.
static Value hideFromLLVM(Emitter &emitter, Value mask) {
  auto type = cast<VectorType>(mask.getType());

  Type bits = emitter.getIntegerType(type.getNumElements()),
       word = emitter.getI64Type();
  Value value = LLVM::BitcastOp::create(emitter, bits, mask);
  if (bits != word)
    value = arith::ExtUIOp::create(emitter, word, value);
  value = LLVM::InlineAsmOp::create(emitter, word, value, "", "=r,0",
                                    /*has_side_effects=*/false,
                                    /*is_align_stack=*/false,
                                    LLVM::TailCallKind::None, nullptr, nullptr)
              .getRes();
  if (bits != word)
    value = arith::TruncIOp::create(emitter, bits, value);
  return LLVM::BitcastOp::create(emitter, type, value);
}

/// LLVM would store a selection between an old and a new value under a mask,
/// which without mask registers is several times slower.
static Value keepStoreWhole(Emitter &emitter, Value value) {
  return !emitter.target.hasMaskRegisters &&
                 isa_and_present<LLVM::SelectOp, arith::SelectOp>(
                     value.getDefiningOp())
             ? emitter.pure<LLVM::FreezeOp>(value)
             : value;
}

void Transfer::store(Value value) {
  if (emitter.lanes == 1) {
    emitter.when(mask.active, {}, [&] {
      storeTo(address.pointer, value);
      return SmallVector<Value>();
    });
    return;
  }

  value = emitter.broadcast(value);
  // Where the store is slow, it pays to see first whether any lane needs it.
  bool mayBeIdle =
      mask.active && !mask.isOccupied && !emitter.target.hasMaskRegisters;
  emitter.when(mayBeIdle ? Mask{mask.active, false}.any(emitter) : nullptr, {},
               [&] {
                 storeLanes(value);
                 return SmallVector<Value>();
               });
}

void Transfer::storeLanes(Value value) {
  if (int64_t stride = getShortStride()) {
    Value start = getRunStart(stride), active = getRunMask(stride);
    Value run = spread(value, value, stride);
    if (active && emitter.target.hasMaskRegisters && type.isInteger() &&
        size < 8)
      active = hideFromLLVM(emitter, active);
    if (active)
      LLVM::MaskedStoreOp::create(emitter, run, start, active,
                                  layout.alignment);
    else
      storeTo(start, keepStoreWhole(emitter, run));
  } else if (mask.active) {
    Value pointers = getPointers(), active = emitter.broadcast(mask.active);
    LLVM::masked_scatter::create(emitter, value, pointers, active,
                                 layout.alignment);
  } else {
    for (unsigned lane = 0; lane < emitter.lanes; ++lane) {
      Value pointer = getPointer(lane);
      storeTo(pointer, emitter.getLane(value, lane));
    }
  }
}

/// Calls `transfer` with one run of memory if the active lanes point into one,
/// and otherwise with `address`.
static SmallVector<Value>
tryAsRun(Emitter &emitter, const Address &address, Type type, const Mask &mask,
         ArrayRef<Value> undefined,
         function_ref<SmallVector<Value>(const Address &)> transfer) {
  if (!address.seemsContiguous || !isVector(address.pointer))
    return transfer(address);
  // Idle lanes may hold poison.
  Value pointers = emitter.pure<LLVM::FreezeOp>(address.pointer);
  Address run{emitter.getLane(pointers, 0),
              getByteSize(emitter.getInsertionBlock()->getParentOp(), type)};
  Index offsets;
  offsets.laneStep = run.laneBytes.constant;
  Value differs =
      LLVM::ICmpOp::create(emitter, LLVM::ICmpPredicate::ne, pointers,
                           offsetPointer(emitter, run.pointer, offsets));
  Value isScattered = LLVM::ExpectOp::create(
      emitter, mask.narrow(emitter, differs).any(emitter),
      emitter.constant(0, emitter.getI1Type()));
  SmallVector<Value> adjacent = emitter.when(
      emitter.negate(isScattered), undefined, [&] { return transfer(run); });
  return emitter.when(isScattered, adjacent, [&] { return transfer(address); });
}

/// `type` with other elements.
static Type withElements(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

Value scop::load(Emitter &emitter, const Layout &layout, const Address &address,
                 Type type, const Mask &mask) {
  // LLVM's memory ops know no `index`.
  if (Type element = getElementTypeOrSelf(type); element.isIndex()) {
    Value bits = load(emitter, layout, address,
                      withElements(type, emitter.getI64Type()), mask);
    return emitter.pure<arith::IndexCastOp>(
        withElements(bits.getType(), element), bits);
  }
  if (!address.seemsContiguous)
    return Transfer(emitter, layout, address, type, mask).load();
  Value undefined = emitter.getUndefined(emitter.getVectorType(type));
  return tryAsRun(emitter, address, type, mask, undefined,
                  [&](const Address &where) {
                    return SmallVector<Value>{
                        Transfer(emitter, layout, where, type, mask).load()};
                  })[0];
}

void scop::store(Emitter &emitter, const Layout &layout, const Address &address,
                 Value value, const Mask &mask) {
  if (getElementTypeOrSelf(value).isIndex())
    value = emitter.pure<arith::IndexCastOp>(
        withElements(value.getType(), emitter.getI64Type()), value);
  Type type = emitter.lanes > 1 ? getElementTypeOrSelf(value) : value.getType();
  tryAsRun(emitter, address, type, mask, {}, [&](const Address &where) {
    Transfer(emitter, layout, where, type, mask).store(value);
    return SmallVector<Value>();
  });
}
