"""The commands that turn a source file into a shared library, with and without Scop."""

from __future__ import annotations

import platform
import random
import shlex
from pathlib import Path

# Each is compared with the reference. The faults are planted to show that the comparison works.
MODES = ("optimize", "default", "plugin", "gated", "single", "order", "steps")
FAULTS = ("fault-aliasing", "fault-dependence")

_PASSES = ("simplify", "forward", "delicm", "split", "expand", "contract", "schedule")
_LINK = "-shared -fuse-ld=lld -lm"
_UPSTREAM = (
    "--convert-linalg-to-loops --expand-strided-metadata --lower-affine --convert-scf-to-cf"
    " --convert-to-llvm --reconcile-unrealized-casts"
)
_FAULT_EDITS = {
    "fault-aliasing": r"s/\( \*\)\(a[0-9][,)]\)/\1restrict \2/g; s/\(a[0-9]\)\[\]/\1[restrict]/g",
    "fault-dependence": 's/for (/_Pragma("clang loop vectorize(assume_safety)") &/',
}
# Targets and their vector bits. MLIR functions name no target, so they get the bits as an option.
_X86_TARGETS = (("native", 0), ("native", 0), ("x86-64-v3", 256), ("x86-64", 128))
_RANDOM_STEPS = Path(__file__).resolve().parent / "random_steps.py"


def plugin_flags(build_dir: Path, *, forces: bool = True) -> str:
    plugin = shlex.quote(f"-fpass-plugin={build_dir / 'lib' / 'ScopLLVMPlugin.so'}")
    return f"{plugin} -mllvm -scop-force -mllvm -scop-report" if forces else plugin


class Pipelines:
    """For one batch, whose number picks the target, the options and the passes.

    Each pipeline is a shell pipe that reads the source and lacks `-o LIBRARY`.
    """

    def __init__(self, language: str, batch: int, build_dir: Path) -> None:
        self._language = language
        self._build_dir = build_dir
        rng = random.Random(batch)
        target, bits = rng.choice(
            _X86_TARGETS if platform.machine() == "x86_64" else [("native", 0)]
        )
        self._clang = f"clang-22 -march={target} -w -fPIC"
        self._options = [f"vector-bits={bits}"] if bits and language == "mlir" else []
        if rng.random() < 0.5:
            # Small caches make small blocks and time tiles.
            self._options += ["l1-bytes=4096", "l2-bytes=32768"]
        if rng.random() < 0.3:
            self._options.append("parallel")
        # LLVM's optimizer exposes poison and wrong flags, but takes as long as all the rest.
        # Its fast instruction selector reads a whole vector for a scalar operand of a blend.
        self._level = rng.choice(("-O0 -mllvm -fast-isel=false", "-O2"))
        self._raise = rng.choice(("raise", "raise=sink-tests"))
        self._passes = rng.choices(_PASSES, k=rng.randint(2, 6))

    def has(self, mode: str) -> bool:
        return self._language == "c" or mode not in ("plugin", "gated", *FAULTS)

    def reference(self) -> str:
        if self._language == "c":
            return f"{self._clang} -O1 {_LINK} -x c -"
        return f"mlir-opt-22 {_UPSTREAM} | {self._export('-O1')}"

    def tested(self, mode: str) -> str:
        if mode in FAULTS:
            return f"sed {shlex.quote(_FAULT_EDITS[mode])} | {self._clang} -O3 {_LINK} -x c -"
        if mode in ("plugin", "gated"):
            options = "".join(f" -mllvm -scop-{option}" for option in self._options)
            flags = f"{plugin_flags(self._build_dir, forces=mode == 'plugin')}{options} -fopenmp"
            return f"{self._clang} -O3 {flags} {_LINK} -x c -"
        stages = []
        if self._language == "c":
            flags = "-O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -S -emit-llvm"
            stages += [f"{self._clang} {flags} -x c - -o -", "mlir-translate-22 --import-llvm"]
        if mode == "steps":
            package, python = (self._quoted(path) for path in ("python", "venv/bin/python"))
            stages.append(f"PYTHONPATH={package} {python} {shlex.quote(str(_RANDOM_STEPS))}")
        stages.append(f"{self._quoted('bin/scop-opt')} {self._choose_passes(mode)} --scop-to-llvm")
        return " | ".join([*stages, f"{self._export(self._level)} -fopenmp"])

    def _quoted(self, built: str) -> str:
        return shlex.quote(str(self._build_dir / built))

    def _export(self, level: str) -> str:
        return f"mlir-translate-22 --mlir-to-llvmir | {self._clang} {level} {_LINK} -x ir -"

    def _choose_passes(self, mode: str) -> str:
        options = " ".join(["force"] * (mode != "default") + self._options)
        if mode in ("optimize", "default"):
            return f"--scop-optimize='report {options}'"
        passes = {"single": self._passes[:1], "order": self._passes, "steps": []}[mode]
        names = [f"schedule='{options}'" if name == "schedule" else name for name in passes]
        first = [self._raise] * (mode != "steps")
        return " ".join(f"--scop-{name}" for name in (*first, *names, "lower=report"))
