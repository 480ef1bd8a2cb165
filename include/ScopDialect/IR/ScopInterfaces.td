#ifndef SCOP_INTERFACES_TD
#define SCOP_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Scop_StorageOp : OpInterface<"StorageOp"> {
  let cppNamespace = "::mlir::scop";
  let description = "Declares something that statements read and write.";
  let methods = [
    InterfaceMethod<"Its tuple in relations.", "::llvm::StringRef", "getName">,
    InterfaceMethod<"The type of an element.", "::mlir::Type", "getElementType">,
    InterfaceMethod<"The number of subscripts.", "uint32_t", "getRank">,
    InterfaceMethod<"What accesses use.", "::mlir::Value", "getHandle">,
  ];
}

def Scop_AccessOp : OpInterface<"AccessOp"> {
  let cppNamespace = "::mlir::scop";
  let description = "Reads or writes storage.";
  let methods = [
    InterfaceMethod<"The storage's handle.", "::mlir::Value", "getHandle">,
    InterfaceMethod<"The value read or written.", "::mlir::Value", "getValue">,
    InterfaceMethod<"The computed address, or null.", "::mlir::Value",
                    "getAddress">,
    InterfaceMethod<"The relation as written; null for a whole scalar access.",
                    "::mlir::scop::MapAttr", "getRelationAttr">,
    InterfaceMethod<"", "void", "setRelationAttr",
                    (ins "::mlir::scop::MapAttr":$relation)>,
    InterfaceMethod<"The relation before a pass replaced it, or null.",
                    "::mlir::scop::MapAttr", "getOriginalAttr">,
    InterfaceMethod<"", "void", "setOriginalAttr",
                    (ins "::mlir::scop::MapAttr":$relation)>,
  ];
  let extraClassDeclaration = [{
    StorageOp getStorage();
    StmtOp getStatement();
    bool isWrite();
    /// Whether it runs exactly once for each instance in its relation, and
    /// touches just what the relation says. Other writes are may-writes.
    bool isCertain();
  }];
}

#endif
