#ifndef SCOP_OPS_TD
#define SCOP_OPS_TD

include "ScopDialect/IR/ScopBase.td"
include "ScopDialect/IR/ScopInterfaces.td"
include "mlir/Dialect/LLVMIR/LLVMOpBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Scop_Op<string mnemonic, list<Trait> traits = []>
    : Op<Scop_Dialect, mnemonic, traits>;

// An op that stands directly in the body of a region.
class Scop_ModelOp<string mnemonic, list<Trait> traits = []>
    : Scop_Op<mnemonic, traits # [HasParent<"RegionOp">]>;

def Scop_RegionOp : Scop_Op<"region"> {
  let summary = "A loop nest as a polyhedral model, with its original code";
  let description = [{
    The body first runs its set-up, in order: ordinary ops that write no
    memory, declarations, and checks. At the first check that fails, the `else`
    region runs instead; it is optional when there are no checks. Otherwise the
    instances of the statements run in the order of the schedule (see
    `#scop.loop`), and the results are the last values of the yielded scalars.

    ```mlir
    %total = scop.region -> f64 {
      scop.param "n" = %n : i64
      %A = scop.array "A" of %a strides [8] : f64
      %s = scop.scalar "s" phi : f64
      scop.stmt "{ Init[] }" {
        scop.write %zero, %s : f64
      }
      scop.stmt "[n] -> { Add[i] : 0 <= i < n }" {
      ^bb0(%i: i64):
        %x = scop.read %A "{ Add[i] -> A[i] }" : f64
        %old = scop.read %s : f64
        %new = arith.addf %old, %x : f64
        scop.write %new, %s : f64
      }
      scop.yield %s : !scop.storage
    } schedule {
      "{ Init[] -> [] }"
      loop { "{ Add[i] -> [i] }" }
    }
    ```
  }];
  let arguments = (ins ArrayAttr:$schedule);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$model, AnyRegion:$fallback);
  let assemblyFormat = [{
    (`->` type($results)^)? $model `schedule` custom<Schedule>($schedule)
    (`else` $fallback^)? attr-dict
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    Block &getBody() { return getModel().front(); }
    /// Snapshots, so that the caller may add and erase ops.
    SmallVector<StmtOp, 8> getStatements();
    SmallVector<StorageOp> getStorage();
    /// Where a new declaration or check goes: before the first statement.
    Block::iterator getSetUpEnd();
    /// Replaces the region with its original code, which it must have.
    void restoreOriginal();
  }];
}

def Scop_YieldOp : Scop_ModelOp<"yield", [Terminator]> {
  let summary = "Gives a region its results";
  let description = [{
    The body yields scalars, and the `else` region the values themselves.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Scop_ParamOp : Scop_ModelOp<"param"> {
  let summary = "Names a signed integer for use in sets and relations";
  let arguments = (ins StrAttr:$name, AnySignlessIntegerOrIndex:$value);
  let assemblyFormat = "$name `=` $value attr-dict `:` type($value)";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

class Scop_DeclarationOp<string mnemonic>
    : Scop_ModelOp<mnemonic, [Scop_StorageOp, OpAsmOpInterface]> {
  let results = (outs Scop_StorageType:$handle);
  code naming = [{
    void getAsmResultNames(OpAsmSetValueNameFn setName) {
      setName(getHandle(), getName());
    }
  }];
  let extraClassDeclaration = naming;
}

def Scop_ArrayOp : Scop_DeclarationOp<"array"> {
  let summary = "Memory of the program, viewed through strides";
  let description = [{
    Element `A[i, j]` lies `i * strides[0] + j * strides[1]` bytes after the
    base. With `rows`, what lies at `i * strides[0]` is a pointer to row `i`,
    from which the other subscripts count. Each further `rows` makes the next
    subscript choose a pointer too, as in a `double ***`.

    Passes take different elements of written arrays to be different memory;
    `scop.require_injective` and `scop.require_disjoint` test that. They use
    `extent`, which covers every element that the original code may access.
    Elements are aligned to `align` bytes, or else as their type is.

    ```mlir
    %A = scop.array "A" of %a strides [%rowBytes, 8]
           extent "[n] -> { A[i, j] : 0 <= j <= i < n }" : f64
    ```
  }];
  let arguments = (ins StrAttr:$name, LLVM_AnyPointer:$base,
                       Variadic<I64>:$dynamicStrides,
                       DenseI64ArrayAttr:$staticStrides, TypeAttr:$elementType,
                       OptionalAttr<Scop_SetAttr>:$extent,
                       OptionalAttr<ConfinedAttr<I32Attr, [IntPowerOf2]>>:$alignment,
                       DefaultValuedOptionalAttr<I32Attr, "0">:$rows);
  let assemblyFormat = [{
    $name `of` `` custom<Rows>($rows) $base `` custom<DefaultPointer>(type($base))
    `strides` custom<DynamicIndexList>($dynamicStrides, $staticStrides)
    (`align` $alignment^)? (`extent` custom<Isl>($extent)^)? attr-dict `:` $elementType
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = naming # [{
    uint32_t getRank() { return getStaticStrides().size(); }
    SmallVector<OpFoldResult> getStrides();
  }];
}

def Scop_BufferOp : Scop_DeclarationOp<"buffer"> {
  let summary = "A new array that lives while the region runs";
  let description = [{
    It is dense and row-major, covers the box around the elements that
    statements access, and starts with undefined contents. If it cannot be
    allocated, the `else` region runs.
  }];
  let arguments = (ins StrAttr:$name, ConfinedAttr<I32Attr, [IntPositive]>:$rank,
                       TypeAttr:$elementType);
  let assemblyFormat = "$name `rank` $rank attr-dict `:` $elementType";
}

def Scop_ScalarOp : Scop_DeclarationOp<"scalar"> {
  let summary = "A value that flows between statement instances";
  let description = [{
    A read gets what was last written; before any write that is undefined. A
    `phi` stands for a block argument, and has a write for each incoming value.
    A scalar that the region yields is an exit value.
  }];
  let arguments = (ins StrAttr:$name, TypeAttr:$elementType, UnitAttr:$phi);
  let assemblyFormat = "$name (`phi` $phi^)? attr-dict `:` $elementType";
  let extraClassDeclaration = naming # [{
    uint32_t getRank() { return 0; }
    /// Whether its last value is a result of the region.
    bool escapes();
  }];
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

class Scop_CheckOp<string mnemonic>
    : Scop_ModelOp<mnemonic, [NativeOpTrait<"ScopCheck">]>;

def Scop_AssumeOp : Scop_CheckOp<"assume"> {
  let summary = "Checks that the parameters lie in a set, which passes rely on";
  let arguments = (ins Scop_SetAttr:$condition);
  let assemblyFormat = "custom<Isl>($condition) attr-dict";
}

def Scop_RequireOp : Scop_CheckOp<"require"> {
  let summary = "Checks a computed condition";
  let arguments = (ins I1:$condition);
  let assemblyFormat = "$condition attr-dict";
}

def Scop_RequireRangeOp : Scop_CheckOp<"require_range"> {
  let summary = "Checks that a weighted sum stays within bounds";
  let description = [{
    For each point of the box around `points`, the exact sum of its coordinates
    times the signed weights must lie between `min` and `max`. This shows that
    `i * ld + j` does not wrap in 32 bits:

    ```mlir
    scop.require_range "[n] -> { [i, j] : 0 <= i < n and 0 <= j < n }"
      weights [%ld, %one] from -2147483648 to 2147483647
    ```
  }];
  let arguments = (ins Scop_SetAttr:$points, Variadic<I64>:$weights,
                       I64Attr:$min, I64Attr:$max);
  let assemblyFormat = [{
    custom<Isl>($points) `weights` ` ` `[` $weights `]` `from` $min `to` $max attr-dict
  }];
}

def Scop_RequireVolumeOp : Scop_CheckOp<"require_volume"> {
  let summary = "Checks that the box around a set has at least so many points";
  let arguments = (ins Scop_SetAttr:$points, I64Attr:$min);
  let assemblyFormat = "custom<Isl>($points) `at_least` $min attr-dict";
}

def Scop_RequireInjectiveOp : Scop_CheckOp<"require_injective"> {
  let summary = "Checks that the elements in an array's extent do not overlap";
  let arguments = (ins Scop_StorageType:$array);
  let assemblyFormat = "$array attr-dict";
  let hasVerifier = 1;
}

def Scop_RequireDisjointOp : Scop_CheckOp<"require_disjoint"> {
  let summary = "Checks that the extents of two arrays share no byte";
  let arguments = (ins Scop_StorageType:$first, Scop_StorageType:$second);
  let assemblyFormat = "$first `,` $second attr-dict";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

def Scop_StmtOp : Scop_ModelOp<"stmt", [NoTerminator, SingleBlock]> {
  let summary = "Runs its body once for each point of an integer set";
  let description = [{
    The domain's tuple names the statement, and the body has an `i64` argument
    for each of its dimensions. The body is ordinary SSA code, with `scf` ops
    for inner control flow, and may use values from before the statement.

    Only `scop.read` and `scop.write` may touch the region's storage. Other ops
    with side effects keep their order among themselves, unless they carry
    `scop.unordered`, as do math calls that all set `errno` to the same value.
  }];
  let arguments = (ins Scop_SetAttr:$domain);
  let regions = (region SizedRegion<1>:$code);
  let assemblyFormat = "custom<Isl>($domain) $code attr-dict";
  let extraClassDeclaration = [{
    /// In program order.
    SmallVector<AccessOp> getAccesses();
    /// Whether the body has effects other than its accesses.
    bool hasEffects();
    /// Whether it has such effects that must keep their order.
    bool hasOrderedEffects();
  }];
}

def Scop_DotOp : Scop_Op<"dot", [Pure, HasParent<"StmtOp">]> {
  let summary = "Sums the products of two pairs of 16-bit integers";
  let description = [{
    Each operand holds two signed halves. The result is the product of the low
    halves plus that of the high ones, modulo 2^32. Across the lanes of a
    vector, most processors do this in one instruction.

    ```mlir
    %sum = scop.dot %pixels, %weights
    ```
  }];
  let arguments = (ins I32:$lhs, I32:$rhs);
  let results = (outs I32:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
}

class Scop_MemoryOp<string mnemonic> : Scop_Op<mnemonic, [Scop_AccessOp]> {
  dag place = (ins Scop_StorageType:$handle, Optional<LLVM_AnyPointer>:$address,
                   OptionalAttr<Scop_MapAttr>:$relation,
                   OptionalAttr<Scop_MapAttr>:$original);
  code placeFormat = [{
    $handle (`at` $address^ `` custom<DefaultPointer>(type($address)))?
    `` custom<Relation>($relation) (`was` custom<Isl>($original)^)? attr-dict `:` type($value)
  }];
  let hasVerifier = 1;
}

def Scop_ReadOp : Scop_MemoryOp<"read"> {
  let summary = "Reads an element";
  let description = [{
    The relation maps each instance of the statement to the element; a scalar
    needs none. Where a partial relation is undefined, nothing is read and the
    result is undefined. A type that is a multiple of an array's element size
    covers the following elements of the last dimension too.

    With `at`, the access uses that address, and the relation holds every
    element that it might be. `was` records the relation that a pass replaced.

    ```mlir
    %x = scop.read %A "{ S[i, j] -> A[i, j - 1] }" : f64
    %y = scop.read %T at %p "{ S[i, j] -> T[t] : 0 <= t < 256 }" : f64
    ```
  }];
  let arguments = place;
  let results = (outs AnyType:$value);
  let assemblyFormat = placeFormat;
}

def Scop_WriteOp : Scop_MemoryOp<"write"> {
  let summary = "Writes an element";
  let description = [{
    Relations are as for `scop.read`; where a partial one is undefined, nothing
    is written. A write with an address, or within inner control flow, is a
    may-write.

    ```mlir
    scop.write %x, %A "{ S[i, j] -> A[i, j] : j < i }" : f64
    ```
  }];
  let arguments = !con((ins AnyType:$value), place);
  let assemblyFormat = "$value `,`" # placeFormat;
}

#endif
