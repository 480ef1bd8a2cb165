# Builds with AddressSanitizer and UndefinedBehaviorSanitizer.

# The plugins need the runtime in programs that have none.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
                OUTPUT_VARIABLE SCOP_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -O0 -g1)
add_link_options(${sanitizers})

# The tests find these before the real tools.
foreach(tool clang clang++ flang opt mlir-opt)
  file(GENERATE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${tool}-22 CONTENT "#!/bin/sh
case \"$*\" in *Scop*Plugin*) export LD_PRELOAD=${SCOP_SANITIZER_RUNTIME} ;; esac
exec ${SCOP_LLVM_PREFIX}/bin/${tool} \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()
