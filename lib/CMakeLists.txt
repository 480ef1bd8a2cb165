# The core is compiled once and linked into every entry point.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(ScopCore STATIC ${sources})
add_dependencies(ScopCore ScopIncGen)
target_compile_options(ScopCore PRIVATE -fno-exceptions)
target_link_libraries(ScopCore PUBLIC ${SCOP_ISL_LIBRARY} LLVM)
# See Support/Metering.cpp.
foreach(function malloc_or_die calloc_or_die realloc_or_die blk_alloc mat_get_ctx seq_normalize)
  target_link_options(ScopCore INTERFACE -Wl,--wrap=isl_${function})
endforeach()
target_precompile_headers(ScopCore PRIVATE
  <isl/isl-noexceptions.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/IR/Remarks.h>
  <mlir/Pass/Pass.h>)

# GCC's precompiled header is huge and never twice the same, so ccache hashes this in its place.
get_target_property(headers ScopCore PRECOMPILE_HEADERS)
file(TIMESTAMP ${SCOP_ISL_LIBRARY} llvm_date UTC)
file(CONFIGURE OUTPUT CMakeFiles/ScopCore.dir/cmake_pch.hxx.gch.sum
     CONTENT "${headers} ${CMAKE_CXX_COMPILER_VERSION} ${LLVM_PACKAGE_VERSION} ${llvm_date}")
