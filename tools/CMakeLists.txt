add_executable(scop-opt scop-opt/scop-opt.cpp)
target_link_libraries(scop-opt PRIVATE ScopCore MLIR)

add_library(ScopMLIRPlugin MODULE mlir-plugin/Plugin.cpp)
target_link_libraries(ScopMLIRPlugin PRIVATE ScopCore MLIR)

file(GLOB sources CONFIGURE_DEPENDS llvm-plugin/*.cpp)
add_library(ScopLLVMPlugin MODULE ${sources})
# Every compile loads this plugin, and would wait 30 ms for the shared MLIR. So it has a hidden
# copy of the parts that it uses.
file(GLOB static_mlir ${LLVM_LIBRARY_DIR}/libMLIR*.a)
target_link_libraries(ScopLLVMPlugin PRIVATE ScopCore ${static_mlir})
target_link_options(ScopLLVMPlugin PRIVATE LINKER:--gc-sections)
target_compile_options(ScopLLVMPlugin PRIVATE -fno-exceptions)
target_precompile_headers(ScopLLVMPlugin REUSE_FROM ScopCore)

foreach(host MLIR LLVM)
  string(TOLOWER ${host} directory)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${directory}-plugin/Exports.map)
  target_link_options(Scop${host}Plugin PRIVATE LINKER:--version-script=${exports})
  set_target_properties(Scop${host}Plugin PROPERTIES PREFIX "" LINK_DEPENDS ${exports})
endforeach()

# A target that links one of these is compiled with the plugin.
add_library(Optimize INTERFACE)
add_library(Scop::ScopLLVMPlugin ALIAS ScopLLVMPlugin)
target_compile_options(Optimize INTERFACE -fpass-plugin=$<TARGET_FILE:Scop::ScopLLVMPlugin>)
add_library(Parallel INTERFACE)
target_link_libraries(Parallel INTERFACE Optimize)
target_compile_options(Parallel INTERFACE -fopenmp "SHELL:-mllvm -scop-parallel")
target_link_options(Parallel INTERFACE -fopenmp)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Scop)
install(TARGETS scop-opt ScopMLIRPlugin ScopLLVMPlugin Optimize Parallel EXPORT Scop
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(EXPORT Scop NAMESPACE Scop:: FILE ScopConfig.cmake DESTINATION ${package_dir})
export(EXPORT Scop NAMESPACE Scop:: FILE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake/Scop/ScopConfig.cmake)

include(CMakePackageConfigHelpers)
set(version_file ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake/Scop/ScopConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMinorVersion)
install(FILES ${version_file} DESTINATION ${package_dir})
