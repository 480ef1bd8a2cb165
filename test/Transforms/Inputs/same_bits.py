"""Run the functions of two MLIR modules on the same data, and compare every bit.

Each function takes a size and three arrays of 32 x 32 doubles that do not overlap.
"""

import ctypes
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = (0, 1, 2, 3, 7, 13)
Array = ctypes.c_double * (32 * 32)


def build(module: str, library: Path) -> ctypes.CDLL:
    text = module
    for command in (
        ["scop-opt", "--scop-to-llvm"],
        ["mlir-translate-22", "--mlir-to-llvmir"],
        ["clang-22", "-w", "-O1", "-shared", "-fPIC", "-x", "ir", "-", "-lm", "-o", str(library)],
    ):
        text = subprocess.run(
            command, input=text, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    return ctypes.CDLL(str(library))


def call(library: ctypes.CDLL, name: str, size: int) -> list[bytes]:
    numbers = random.Random(size)
    arrays = [Array(*(numbers.uniform(-1, 1) for _ in range(len(Array())))) for _ in range(3)]
    library[name](ctypes.c_long(size), *arrays)
    return [bytes(array) for array in arrays]


def compare(before: str, after: str) -> None:
    """Exit with a message unless the two modules compute the same."""
    names = re.findall(r"^ *(?:func|llvm)\.func (?:\w+ )*@(\w+)\(%", before, re.MULTILINE)
    if not names:
        sys.exit("no function to run")
    with tempfile.TemporaryDirectory() as scratch:
        old = build(before, Path(scratch) / "before.so")
        new = build(after, Path(scratch) / "after.so")
        for name in names:
            for size in SIZES:
                if call(old, name, size) != call(new, name, size):
                    sys.exit(f"{name} differs at size {size}")


if __name__ == "__main__":
    compare(*(Path(path).read_text() for path in sys.argv[1:]))
