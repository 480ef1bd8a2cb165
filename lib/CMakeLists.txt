# The core is compiled once and linked into every entry point.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(ScopCore STATIC ${sources})
add_dependencies(ScopCore ScopIncGen)
target_compile_options(ScopCore PRIVATE -fno-exceptions)
target_link_libraries(ScopCore PUBLIC ${SCOP_ISL_LIBRARY} MLIR LLVM)
# For the budget, in Support/Isl.cpp.
target_link_options(ScopCore INTERFACE -Wl,--wrap=isl_seq_normalize)
target_precompile_headers(ScopCore PRIVATE
  <isl/isl-noexceptions.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/IR/Remarks.h>
  <mlir/Pass/Pass.h>)
