# Runs STEM.mlir as it is and raised, and compares what it prints. Then prints,
# sorted by line, how often each run-time test passed. $RAISE may give other passes.
set -eu
stem=$1
shift

scop-opt "$stem.mlir" --scop-to-llvm -o "$stem.before.mlir"
scop-opt "$stem.mlir" ${RAISE:---scop-raise} --scop-lower=report --scop-to-llvm -o "$stem.after.mlir"
for version in before after; do
  mlir-translate-22 --mlir-to-llvmir "$stem.$version.mlir" -o "$stem.$version.ll"
  clang++-22 -w -O1 "$stem.$version.ll" "$@" -o "$stem.$version"
  "$stem.$version" >"$stem.$version.out" 2>"$stem.$version.report"
done
test -s "$stem.before.out"
diff "$stem.before.out" "$stem.after.out"
sort -t: -k3n "$stem.after.report"
