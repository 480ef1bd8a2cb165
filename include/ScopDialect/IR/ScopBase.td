#ifndef SCOP_BASE_TD
#define SCOP_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Scop_Dialect : Dialect {
  let name = "scop";
  let cppNamespace = "::mlir::scop";
  let summary = "Loop nests as statements with integer sets and relations";
  let description = [{
    A `scop.region` holds a whole polyhedral model: the run-time test, the
    storage, the statements and their schedule. Sets and relations are written
    in isl's notation and evaluated in 64-bit integers.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def Scop_StorageType : TypeDef<Scop_Dialect, "Storage"> {
  let mnemonic = "storage";
  let summary = "handle of an array, a buffer or a scalar";
}

class Scop_IslAttr<string name, string attrMnemonic>
    : AttrDef<Scop_Dialect, name> {
  let mnemonic = attrMnemonic;
  let parameters = (ins StringRefParameter<>:$text);
  let assemblyFormat = "`<` $text `>`";
  let genVerifyDecl = 1;
}

def Scop_SetAttr : Scop_IslAttr<"Set", "set"> {
  let summary = "An integer set in isl's notation";
}

def Scop_MapAttr : Scop_IslAttr<"Map", "map"> {
  let summary = "An integer relation in isl's notation";
}

def Scop_LoopAttr : AttrDef<Scop_Dialect, "Loop"> {
  let mnemonic = "loop";
  let summary = "A loop of a schedule tree";
  let description = [{
    The children run in order in each iteration. A child is another loop, or a
    function that gives, for each instance of one statement, the counters of
    the loops around it:

    ```mlir
    loop {
      loop vector(4) jam(2) {
        "{ Init[i, j] -> [i, j] }"
        loop { "{ Add[i, j, k] -> [i, j, k] }" }
      }
    }
    ```

    Marks promise that the iterations are independent, apart from scalars and
    (for `parallel`) buffers that no value enters or leaves an iteration in.
    `vector(w)` runs `w` iterations in the lanes of a vector, `jam(n)`
    interleaves `n` iterations or vectors, and `parallel` uses threads.
  }];
  let parameters = (ins "unsigned":$lanes, "unsigned":$copies, "bool":$parallel,
                        ArrayRefParameter<"::mlir::Attribute">:$children);
  let hasCustomAssemblyFormat = 1;
}

#endif
