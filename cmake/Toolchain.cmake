# Finds LLVM, MLIR and isl, and sets how everything is compiled and linked.

find_package(MLIR REQUIRED CONFIG PATHS ${SCOP_LLVM_PREFIX}/lib/cmake/mlir NO_DEFAULT_PATH)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# Plain isl as LLVM builds it: position-independent, with fast small integers.
find_library(SCOP_ISL_LIBRARY libPollyISL.a PATHS ${LLVM_LIBRARY_DIR} REQUIRED NO_DEFAULT_PATH)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH ${LLVM_LIBRARY_DIR})

# MLIR's headers must see the same NDEBUG as its library did.
add_compile_definitions(NDEBUG)
add_compile_options(-Wall)
include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS}
                    ${LLVM_INCLUDE_DIR}/polly)

# libLLVM exports another isl; hiding ours keeps the two apart.
add_link_options(-Wl,--exclude-libs,ALL)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_link_options(-fuse-ld=lld)
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

find_program(SCOP_CCACHE ccache)
if(SCOP_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${SCOP_CCACHE})
endif()
