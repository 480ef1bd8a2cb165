"""From files and text to modules."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

from . import _core
from ._build import LLVM_PREFIX
from .errors import ParseError
from .module import Module

Language = Literal["c", "c++", "fortran", "llvm", "mlir"]

_SUFFIXES: dict[Language, tuple[str, ...]] = {
    "c": (".c",),
    "c++": (".cpp", ".cc", ".cxx"),
    "fortran": (".f90", ".f", ".f03", ".f08"),
    "llvm": (".ll",),
    "mlir": (".mlir",),
}
_COMPILERS = {"c": "clang", "c++": "clang++", "fortran": "flang"}
# LLVM's scalar passes run, and the loops stay whole.
_FLAGS = "-O2 -march=native -fno-vectorize -fno-slp-vectorize -fno-unroll-loops".split()
_OUTPUT_FLAGS = "-fPIC -gline-tables-only -S -emit-llvm -o -".split()
_RAISE = "scop-raise,scop-simplify"


def _compile(path: Path, language: Language, flags: Sequence[str], hidden: str = "") -> str:
    """Return LLVM IR. File names lose the directory called `hidden`, and all before it."""
    name = _COMPILERS[language]
    compiler = Path(LLVM_PREFIX, "bin", name)
    if not compiler.exists():
        raise ParseError(f"there is no {compiler}: apt-get install {name.rstrip('+')}-22")
    with tempfile.TemporaryDirectory() as modules:
        own = ["-J", modules] if language == "fortran" else ["-fno-discard-value-names"]
        command = [str(compiler), *_FLAGS, *_OUTPUT_FLAGS, *own, *flags, str(path)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    output = result.stderr if result.returncode else result.stdout
    if hidden:
        output = re.sub(rf'(^|(?<=["\s]))[^"\s]*{hidden}/', "", output)
    if result.returncode == 0:
        return output
    first = re.search(r"^(.+?):(\d+):(\d+): (?:fatal )?error: ", output, re.MULTILINE)
    if not first:
        raise ParseError(output.strip())
    raise ParseError(output[first.end() :].strip(), (first[1], int(first[2]), int(first[3])))


def _build(ir: str, name: str, language: Language, raise_nests: bool) -> Module:
    core = _core.Module.parse_mlir(ir, name) if language == "mlir" else _core.Module.parse_llvm(ir)
    module = Module(core, core.copy(), column_major=language == "fortran")
    if raise_nests:
        module.run("scop-raise" if language == "mlir" else _RAISE)
    return module


def load(
    path: str | os.PathLike[str], *, flags: Sequence[str] = (), raise_nests: bool = True
) -> Module:
    """Read C, C++, Fortran, LLVM IR or MLIR, by its suffix, and raise its nests to regions.

    `flags` go to the compiler. The module's `remarks` say why a nest has no region.
    """
    file = Path(path)
    for language, suffixes in _SUFFIXES.items():
        if file.suffix.lower() in suffixes:
            ir = (
                _compile(file, language, flags)
                if language in _COMPILERS
                else file.read_text("utf-8")
            )
            return _build(ir, str(file), language, raise_nests)
    known = " ".join(suffix for suffixes in _SUFFIXES.values() for suffix in suffixes)
    raise ParseError(f"{file} has none of the suffixes {known}")


def parse(
    text: str, language: Language = "mlir", *, flags: Sequence[str] = (), raise_nests: bool = True
) -> Module:
    """Like `load`, for text."""
    if language not in _SUFFIXES:
        raise ValueError(f"the language must be one of {get_args(Language)}")
    name = "source" + _SUFFIXES[language][0]
    if language in _COMPILERS:
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, name)
            path.write_text(text, "utf-8")
            text = _compile(path, language, [f"-I{Path.cwd()}", *flags], hidden=path.parent.name)
    return _build(text, name, language, raise_nests)
