// RUN: scop-opt %s --split-input-file --verify-diagnostics

func.func @malformed_set(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{malformed isl set}}
    scop.assume "{ : n > }"
    scop.yield
  } schedule {}
  return
}

// -----

func.func @text_after_set(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{malformed isl set}}
    scop.assume "{ : } ; 3"
    scop.yield
  } schedule {}
  return
}

// -----

func.func @malformed_relation(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    %A = scop.array "A" of %a strides [8] : f64
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    // expected-error @below {{malformed isl relation}}
    scop.write %x, %A "{ S[i] -> A[i * i] }" : f64
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @undeclared_parameter(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{uses m, which no earlier 'scop.param' declares}}
    scop.assume "[m] -> { : m > 0 }"
    scop.yield
  } schedule {} else { scop.yield }
  return
}

// -----

func.func @name_is_isl_text(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{needs a name of letters, digits and underscores}}
    scop.param "n] -> {" = %n : i64
    scop.yield
  } schedule {}
  return
}

// -----

func.func @name_is_taken(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-note @below {{first used here}}
    scop.param "A" = %n : i64
    // expected-error @below {{reuses the name A}}
    %A = scop.array "A" of %a strides [8] : f64
    scop.yield
  } schedule {}
  return
}

// -----

func.func @assumption_has_a_tuple(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{expects a set of parameters}}
    scop.assume "{ [i] : i > 0 }"
    scop.yield
  } schedule {} else { scop.yield }
  return
}

// -----

func.func @check_without_fallback(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{needs an 'else' region}}
    scop.assume "{ : }"
    scop.yield
  } schedule {}
  return
}

// -----

func.func @unbounded_domain(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{has the unbounded set}}
    scop.stmt "{ S[i] : i >= 0 }" { ^bb0(%i: i64): }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @domain_without_tuple(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{expects a set with one flat tuple}}
    scop.stmt "{ : }" { ^bb0: }
    scop.yield
  } schedule {}
  return
}

// -----

func.func @rational_domain(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{cannot use a rational set}}
    scop.stmt "{ rat: S[i] : 0 <= i < 8 }" { ^bb0(%i: i64): }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @missing_coordinate(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{expects 2 block arguments of type i64}}
    scop.stmt "{ S[i, j] : 0 <= j <= i < 8 }" { ^bb0(%i: i64): }
    scop.yield
  } schedule {}
  return
}

// -----

func.func @late_declaration(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    }
    // expected-error @below {{must come before the first statement}}
    %A = scop.array "A" of %a strides [8] : f64
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @relation_from_another_statement(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    %A = scop.array "A" of %a strides [8] : f64
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    // expected-error @below {{expects a relation from S with 1 dimensions}}
    scop.write %x, %A "{ T[i] -> A[i] }" : f64
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @wrong_number_of_subscripts(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    %A = scop.array "A" of %a strides [8] : f64
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    // expected-error @below {{expects a relation to A with 1 subscripts}}
    scop.write %x, %A "{ S[i] -> A[i, 0] }" : f64
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @several_elements(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    %A = scop.array "A" of %a strides [8] : f64
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    // expected-error @below {{may mean several elements}}
    scop.write %x, %A "{ S[i] -> A[k] : 0 <= k < 4 }" : f64
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @array_without_relation(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    %A = scop.array "A" of %a strides [8] : f64
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    // expected-error @below {{needs a relation}}
    scop.write %x, %A : f64
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @part_of_an_element(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    %A = scop.array "A" of %a strides [8] : f64
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    // expected-error @below {{does not cover whole adjacent elements}}
    %y = scop.read %A "{ S[i] -> A[i] }" : i8
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @address_of_a_scalar(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    %s = scop.scalar "s" : f64
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    // expected-error @below {{may have an address only for a 'scop.array'}}
    scop.write %x, %s at %a : f64
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @scalar_in_control_flow(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    %s = scop.scalar "s" : f64
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    scf.execute_region {
    // expected-error @below {{cannot be in inner control flow}}
    scop.write %x, %s : f64
    scf.yield
    }
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @access_outside_a_statement(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    %s = scop.scalar "s" : f64
    // expected-error @below {{must be inside a 'scop.stmt'}}
    scop.write %x, %s : f64
    scop.yield
  } schedule {}
  return
}

// -----

func.func @tensor_elements(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{cannot hold elements of type}}
    %T = scop.buffer "T" rank 1 : tensor<2xf64>
    scop.yield
  } schedule {}
  return
}

// -----

func.func @extent_of_another_array(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{expects an extent in A with 1 subscripts}}
    %A = scop.array "A" of %a strides [8] extent "{ B[0] }" : f64
    scop.yield
  } schedule {}
  return
}

// -----

func.func @check_without_extent(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    %A = scop.array "A" of %a strides [8] : f64
    // expected-error @below {{expects an array with an extent}}
    scop.require_injective %A
    scop.yield
  } schedule {} else { scop.yield }
  return
}

// -----

func.func @too_few_weights(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{expects one weight per dimension}}
    scop.require_range "{ [0, 1] }" weights [%n] from 0 to 9
    scop.yield
  } schedule {} else { scop.yield }
  return
}

// -----

func.func @yield_of_a_value(%n: i64, %a: !llvm.ptr, %x: f64) {
  %r = scop.region -> f64 {
    // expected-error @below {{of the body expects scalars}}
    scop.yield %x : f64
  } schedule {}
  return
}

// -----

func.func @yield_of_another_type(%n: i64, %a: !llvm.ptr, %x: f64) {
  %r = scop.region -> f64 {
    %s = scop.scalar "s" : f32
    // expected-error @below {{must match the region's result types}}
    scop.yield %s : !scop.storage
  } schedule {}
  return
}

// -----

func.func @unscheduled_statement(%n: i64, %a: !llvm.ptr, %x: f64) {
  scop.region {
    // expected-error @below {{is missing from the schedule}}
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    }
    scop.yield
  } schedule {}
  return
}

// -----

func.func @hidden_name() {
  scop.region {
    // expected-error @below {{expects its name right after the '{'}}
    scop.stmt "{ # first\n S[] }" {
    }
    scop.yield
  } schedule { "{ S[] -> [] }" }
  return
}

// -----

func.func @hidden_name_in_schedule() {
  // expected-error @below {{must have the statement's name right after the '{'}}
  scop.region {
    scop.stmt "{ S[] }" {
    }
    scop.yield
  } schedule { "{ # first\n S[] -> [] }" }
  return
}

// -----

func.func @scheduled_twice(%n: i64, %a: !llvm.ptr, %x: f64) {
  // expected-error @below {{names no statement, or one that is already scheduled}}
  scop.region {
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] }" } loop { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @counters_without_loops(%n: i64, %a: !llvm.ptr, %x: f64) {
  // expected-error @below {{must give 0 counters}}
  scop.region {
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    }
    scop.yield
  } schedule { "{ S[i] -> [i] }" }
  return
}

// -----

func.func @instances_share_a_time(%n: i64, %a: !llvm.ptr, %x: f64) {
  // expected-error @below {{must give each instance one time of its own}}
  scop.region {
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [0] }" } }
  return
}

// -----

func.func @instances_without_a_time(%n: i64, %a: !llvm.ptr, %x: f64) {
  // expected-error @below {{must give each instance one time of its own}}
  scop.region {
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    }
    scop.yield
  } schedule { loop { "{ S[i] -> [i] : i > 2 }" } }
  return
}

// -----

func.func @odd_vector(%n: i64, %a: !llvm.ptr, %x: f64) {
  // expected-error @below {{expects a vector width that is a power of two}}
  scop.region {
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    }
    scop.yield
  } schedule { loop vector(3) { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @too_many_copies(%n: i64, %a: !llvm.ptr, %x: f64) {
  // expected-error @below {{may jam from 1 to 64 copies}}
  scop.region {
    scop.stmt "{ S[i] : 0 <= i < 8 }" { ^bb0(%i: i64):
    }
    scop.yield
  } schedule { loop jam(65) { "{ S[i] -> [i] }" } }
  return
}

// -----

func.func @empty_loop(%n: i64, %a: !llvm.ptr, %x: f64) {
  // expected-error @below {{loops that are not empty}}
  scop.region {
    scop.yield
  } schedule { loop {} }
  return
}
