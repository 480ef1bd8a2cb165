cmake_minimum_required(VERSION 4.4)

set(SCOP_LLVM_PREFIX /usr/lib/llvm-22 CACHE PATH "Where LLVM and MLIR 22 are installed")
foreach(needed bin/clang++ bin/ld.lld bin/mlir-tblgen lib/cmake/llvm lib/cmake/mlir
               lib/libPollyISL.a)
  if(NOT EXISTS ${SCOP_LLVM_PREFIX}/${needed})
    message(FATAL_ERROR
      "Scop needs LLVM and MLIR 22, but there is no ${SCOP_LLVM_PREFIX}/${needed}. On Debian:\n"
      "  apt-get install clang-22 lld-22 llvm-22-dev libmlir-22-dev mlir-22-tools "
      "libpolly-22-dev libomp-22-dev\n"
      "If they are somewhere else, set SCOP_LLVM_PREFIX.")
  endif()
endforeach()
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
# Nearly all of the run time is spent in isl and MLIR, so more buys nothing.
set(CMAKE_CXX_FLAGS_RELEASE "-O1" CACHE STRING "")

project(Scop VERSION 0.1.0 LANGUAGES C CXX)

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
option(SCOP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(SCOP_SANITIZE)
  include(cmake/Sanitizers.cmake)
endif()

add_subdirectory(include/ScopDialect)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(python)
add_subdirectory(test)
