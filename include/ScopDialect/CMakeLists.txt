set(LLVM_TARGET_DEFINITIONS IR/ScopOps.td)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/IR)
mlir_tablegen(IR/ScopDialect.h.inc -gen-dialect-decls -dialect=scop)
mlir_tablegen(IR/ScopDialect.cpp.inc -gen-dialect-defs -dialect=scop)
mlir_tablegen(IR/ScopTypes.h.inc -gen-typedef-decls -typedefs-dialect=scop)
mlir_tablegen(IR/ScopTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=scop)
mlir_tablegen(IR/ScopAttributes.h.inc -gen-attrdef-decls -attrdefs-dialect=scop)
mlir_tablegen(IR/ScopAttributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=scop)
mlir_tablegen(IR/ScopOps.h.inc -gen-op-decls)
mlir_tablegen(IR/ScopOps.cpp.inc -gen-op-defs)
set(LLVM_TARGET_DEFINITIONS IR/ScopInterfaces.td)
mlir_tablegen(IR/ScopInterfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(IR/ScopInterfaces.cpp.inc -gen-op-interface-defs)

# Each layer with passes declares them in its own Passes.td.
file(GLOB pass_files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */Passes.td)
foreach(LLVM_TARGET_DEFINITIONS ${pass_files})
  cmake_path(GET LLVM_TARGET_DEFINITIONS PARENT_PATH layer)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${layer})
  mlir_tablegen(${layer}/Passes.h.inc -gen-pass-decls -name ${layer})
endforeach()

add_public_tablegen_target(ScopIncGen)

add_custom_target(scop-reference
  COMMAND ${CMAKE_COMMAND} -DTABLEGEN=${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen
          -DMLIR_INCLUDE_DIR=${LLVM_INCLUDE_DIR} -DOUTPUT=${PROJECT_SOURCE_DIR}/docs/reference.md
          -P ${PROJECT_SOURCE_DIR}/cmake/Reference.cmake
  COMMENT "Writing docs/reference.md" VERBATIM)
