#!/bin/sh
# compare.sh PLUGIN KERNEL OUTPUT [FLAGS...]: fails unless the kernel gives the same bits with and
# without Scop. Prints Scop's remarks, and how often the run-time tests passed.
set -e
plugin=$1 kernel=$2 output=$3 driver=$(dirname "$0")/driver.c
shift 3
clang-22 -O2 -ffp-contract=off -c "$driver" -o "$output.o"
clang-22 -O3 "$@" "$kernel" "$output.o" -lm -o "$output.plain"
clang-22 -O3 "$@" -fpass-plugin="$plugin" -mllvm -scop-report -Rpass=scop -fno-caret-diagnostics \
  ${SCOP_FLAGS:-} "$kernel" "$output.o" -lm -o "$output.scop" 2>&1
"$output.plain" >"$output.expected"
"$output.scop" 2>&1 >"$output.actual"
diff "$output.expected" "$output.actual"
