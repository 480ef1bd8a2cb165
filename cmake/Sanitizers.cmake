# Builds with AddressSanitizer and UndefinedBehaviorSanitizer.

# The runtime is shared, since the plugins need it in programs that have none.
execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE SCOP_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS ${SCOP_SANITIZER_RUNTIME})
  message(FATAL_ERROR "SCOP_SANITIZE needs clang's runtime: apt-get install libclang-rt-22-dev")
endif()
cmake_path(GET SCOP_SANITIZER_RUNTIME PARENT_PATH runtime_dir)

# The check of function types reads before the start of a function that the JIT has compiled.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=function -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -O0 -gline-tables-only)
add_link_options(${sanitizers} -shared-libsan -Wl,-rpath,${runtime_dir})

# The tests find these before the real tools.
foreach(tool clang clang++ flang opt mlir-opt)
  file(GENERATE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${tool}-22 CONTENT "#!/bin/sh
case \"$*\" in *Scop*Plugin*) export LD_PRELOAD=${SCOP_SANITIZER_RUNTIME} ;; esac
exec ${SCOP_LLVM_PREFIX}/bin/${tool} \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()
