# Finds LLVM, MLIR and isl, and sets how everything is compiled and linked.

# Clang serves too, on GCC's standard library: clang-tidy reads the sources that way.
include(CheckSourceCompiles)
check_source_compiles(CXX "#include <version>
static_assert(_GLIBCXX_RELEASE >= 16);
int main() {}" SCOP_HAS_GCC_16)
if(NOT SCOP_HAS_GCC_16)
  unset(SCOP_HAS_GCC_16 CACHE)
  message(FATAL_ERROR "Scop needs GCC 16 or newer, but the compiler is ${CMAKE_CXX_COMPILER} "
                      "${CMAKE_CXX_COMPILER_VERSION}. Choose another with CMAKE_CXX_COMPILER.")
endif()

find_package(MLIR REQUIRED CONFIG PATHS ${SCOP_LLVM_PREFIX}/lib/cmake/mlir NO_DEFAULT_PATH)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# Plain isl as LLVM builds it: position-independent, with fast small integers.
find_library(SCOP_ISL_LIBRARY libPollyISL.a PATHS ${LLVM_LIBRARY_DIR} REQUIRED NO_DEFAULT_PATH)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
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

# libLLVM exports another isl and its C++ wrappers, so ours is hidden and functions bind locally.
# Data must stay shared: MLIR knows a trait by a symbol, or else by its name, which GCC spells
# differently from the clang that built MLIR.
add_link_options(LINKER:--exclude-libs,libPollyISL.a LINKER:-Bsymbolic-functions
                 -B${LLVM_TOOLS_BINARY_DIR})
set(CMAKE_LINKER_TYPE LLD)
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>"
                    "$<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition;-fpch-preprocess>")

find_program(SCOP_CCACHE ccache)
if(SCOP_CCACHE)
  # With relative paths, build trees that lie side by side share their objects. Python sets a
  # locale for the builds that it starts.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1 CCACHE_PCH_EXTSUM=1
      CCACHE_SLOPPINESS=locale,pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${SCOP_CCACHE})
endif()
