"""The commands that turn a source file into a shared library, with and without Scop."""

from __future__ import annotations

import random
import shlex
from pathlib import Path

# Each is compared with the reference. The faults are planted to show that the comparison works.
MODES = ("optimize", "default", "plugin", "single", "order")
FAULTS = ("fault-aliasing", "fault-dependence")

_PASSES = ("simplify", "forward", "delicm", "split", "expand", "contract", "schedule=force")
_CLANG = "clang-22 -march=native -w -fPIC"
_LINK = "-shared -fuse-ld=lld -lm"
_IMPORT = (
    f"{_CLANG} -O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -S -emit-llvm -x c - -o -"
    " | mlir-translate-22 --import-llvm"
)
_EXPORT = f"mlir-translate-22 --mlir-to-llvmir | {_CLANG} -O2 {_LINK} -x ir -"
_UPSTREAM = "--lower-affine --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts"
_FAULT_EDITS = {
    "fault-aliasing": r"s/\( \*\)\(a[0-9][,)]\)/\1restrict \2/g; s/\(a[0-9]\)\[\]/\1[restrict]/g",
    "fault-dependence": 's/for (/_Pragma("clang loop vectorize(assume_safety)") &/',
}


def plugin_flags(build_dir: Path) -> str:
    plugin = shlex.quote(f"-fpass-plugin={build_dir / 'lib' / 'ScopLLVMPlugin.so'}")
    return f"{plugin} -mllvm -scop-force -mllvm -scop-report"


def reference_pipeline(language: str) -> str:
    """Like every pipeline, a shell pipe that reads the source and lacks `-o LIBRARY`."""
    if language == "c":
        return f"{_CLANG} -O1 {_LINK} -x c -"
    return f"mlir-opt-22 {_UPSTREAM} | {_EXPORT}"


def tested_pipeline(mode: str, language: str, batch: int, build_dir: Path) -> str | None:
    """Return a mode's pipeline for one batch, or None if it is not for this language."""
    if mode in ("plugin", *FAULTS) and language != "c":
        return None
    if mode in FAULTS:
        return f"sed {shlex.quote(_FAULT_EDITS[mode])} | {_CLANG} -O3 {_LINK} -x c -"
    if mode == "plugin":
        return f"{_CLANG} -O3 {plugin_flags(build_dir)} {_LINK} -x c -"
    driver = shlex.quote(str(build_dir / "bin" / "scop-opt"))
    optimize = f"{driver} {_choose_passes(mode, batch)} --scop-to-llvm"
    return " | ".join([_IMPORT] * (language == "c") + [optimize, _EXPORT])


def _choose_passes(mode: str, batch: int) -> str:
    if mode == "optimize":
        return "--scop-optimize='force report'"
    if mode == "default":
        return "--scop-optimize=report"
    rng = random.Random(batch)
    passes = (
        [rng.choice(_PASSES)] if mode == "single" else rng.choices(_PASSES, k=rng.randint(2, 6))
    )
    return " ".join(f"--scop-{name}" for name in ("raise", *passes, "lower=report"))
