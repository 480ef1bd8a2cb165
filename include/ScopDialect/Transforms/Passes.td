#ifndef SCOP_TRANSFORMS_PASSES_TD
#define SCOP_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class Scop_Transform<string name, list<Option> more = []>
    : Pass<name, "ModuleOp"> {
  let options = more # [
    Option<"budget", "budget", "uint64_t", "defaultIslBudget",
           "The isl operations to spend on one region">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ScopSimplify : Scop_Transform<"scop-simplify"> {
  let summary = "Removes accesses, storage and statements that have no effect";
  let description = [{
    Removes writes that are overwritten unread or that store what the element
    holds, coalesces writes of one value, and sweeps what is unused. A statement
    shrinks to the instances that have an effect, and equal statements on
    complementary domains become one.
  }];
}

def ScopForward : Scop_Transform<"scop-forward"> {
  let summary = "Reloads or recomputes scalars where they are used";
  let description = [{
    Replaces the read of a scalar with a read of an element known to hold the
    value, or with a copy of the ops that computed it. This undoes hoisting and
    load elimination. A temporary buffer goes the same way.
  }];
}

def ScopDeLICM : Scop_Transform<"scop-delicm", [
    Option<"mixedTypes", "mixed-types", "bool", "true",
           "Also use elements of another type that are at least as wide">,
    Option<"shadows", "shadows", "bool", "true",
           "Where an element is too narrow or taken by another scalar, use a "
           "buffer with the same subscripts">]> {
  let summary = "Maps scalars onto the elements that finally receive them";
  let description = [{
    Starting from each store, keeps the scalars that feed it in the stored
    element, wherever that is unused for as long as they live. Of the scalars
    that are left, those that are copies of each other become one.
  }];
}

def ScopSplit : Scop_Transform<"scop-split"> {
  let summary = "Splits statements into parts that can be scheduled apart";
  let description = [{
    Each write gets a statement with the ops that it needs. Writes stay together
    if they share computation, or if their accesses allow no order.
  }];
}

def ScopExpand : Scop_Transform<"scop-expand"> {
  let summary = "Gives scalars an element for each iteration";
  let description = [{
    A scalar becomes a buffer with a dimension for each outer loop that no value
    crosses in it, which removes its dependences along those loops.
  }];
}

def ScopContract : Scop_Transform<"scop-contract"> {
  let summary = "Shrinks buffers to what the schedule keeps alive";
  let description = [{
    Drops dimensions of buffers, or folds them modulo a constant. A buffer that
    is left with none becomes a scalar.
  }];
}

def ScopMarkReductions : Scop_Transform<"scop-mark-reductions"> {
  let summary = "Marks the accesses of reductions with `scop.reduction`";
}

def ScopRemap : Scop_Transform<"scop-remap", [
    Option<"storage", "storage", "std::string", "",
           "The name of the scalar to map, or of the array that is accessed">,
    Option<"relation", "relation", "std::string", "",
           "The new elements, in isl's notation">,
    Option<"access", "access", "unsigned", "0",
           "Which of the statement's accesses to the array to change">]> {
  let summary = "Maps a scalar or an access onto chosen elements";
  let description = [{
    It is an error, which names the conflict, if a result could change.
  }];
}

def ScopDescribe : Scop_Transform<"scop-describe"> {
  let summary = "Reports accesses, strides, lifetimes and dependences as remarks";
}

#endif
