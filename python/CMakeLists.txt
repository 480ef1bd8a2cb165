# The extension module. With build/python on its path, Python imports the
# package from the build tree.

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "Scop needs Python's headers: apt-get install python3-dev")
  endif()
  message(STATUS "No Python with nanobind and headers: not building the Python package")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(ScopPython NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(ScopPython PRIVATE ScopCore MLIR)
target_compile_definitions(ScopPython PRIVATE SCOP_LLVM_PREFIX="${SCOP_LLVM_PREFIX}")
# MLIR tells types apart by symbols, which must be the ones that its library has.
set(package ${CMAKE_CURRENT_BINARY_DIR}/scop)
set_target_properties(ScopPython PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                      CXX_VISIBILITY_PRESET default)

file(CONFIGURE OUTPUT ${package}/_build.py CONTENT [[
LLVM_PREFIX = "@SCOP_LLVM_PREFIX@"
VERSION = "@PROJECT_VERSION@"
]])
if(SKBUILD)
  install(TARGETS ScopPython LIBRARY DESTINATION .)
  install(FILES ${package}/_build.py DESTINATION .)
  return()
endif()

# The build tree has the layout of an installed package.
file(GLOB files CONFIGURE_DEPENDS scop/*.*)
foreach(file ${files} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
set(SCOP_PYTHON ${Python_EXECUTABLE} PARENT_SCOPE)
