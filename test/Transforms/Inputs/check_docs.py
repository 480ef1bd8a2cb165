"""Check the examples of a page: a block before, and a block after the passes that it names."""

import re
import subprocess
import sys
from pathlib import Path

from same_bits import compare

EXAMPLE = re.compile(
    r"```mlir\n// Before\n(.*?)```\s*```mlir\n// After ([^\n]*)\n(.*?)```", re.DOTALL
)
FRAME = """func.func @example(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {
  %zero = arith.constant 0.0 : f64
  scop.region {
    scop.param "n" = %n : i64
    %A = scop.array "A" of %a strides [256, 8] : f64
    %B = scop.array "B" of %b strides [8] : f64
    %C = scop.array "C" of %c strides [8] : f64
    BODY
  return
}"""


def optimize(example: str, *passes: str) -> str:
    module = FRAME.replace("BODY", example.replace("schedule {", "scop.yield } schedule {"))
    command = ["scop-opt", *passes]
    return subprocess.run(
        command, input=module, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def get_shown_part(module: str) -> list[str]:
    """Leave out the arrays, which a pass drops from the frame if they are unused."""
    return [line for line in module.splitlines() if "scop.array" not in line]


for before, passes, after in EXAMPLE.findall(Path(sys.argv[1]).read_text()):
    result = optimize(before, *passes.split())
    if get_shown_part(result) != get_shown_part(optimize(after)):
        sys.exit(f"{passes} gives\n{result}")
    compare(optimize(before), result)
    print("checked", passes)
