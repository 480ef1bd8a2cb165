cmake_minimum_required(VERSION 3.25)

set(SCOP_LLVM_PREFIX /usr/lib/llvm-22 CACHE PATH "Where LLVM and MLIR 22 are installed")
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER ${SCOP_LLVM_PREFIX}/bin/clang)
  set(CMAKE_CXX_COMPILER ${SCOP_LLVM_PREFIX}/bin/clang++)
endif()
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
# Nearly all of the run time is spent in isl and MLIR, so more buys nothing.
set(CMAKE_CXX_FLAGS_RELEASE "-O1" CACHE STRING "")

project(Scop VERSION 0.1.0 LANGUAGES C CXX)

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)

add_subdirectory(include/ScopDialect)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(test)
