"""Finds the benchmark kernels."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

BENCH_DIR = Path(__file__).resolve().parent
_SUFFIXES = (".c", ".cpp", ".f90", ".mlir")


@dataclass(frozen=True)
class Kernel:
    """A source file that defines `kernel`, and the workload that calls it."""

    source: Path
    workload: str

    @property
    def family(self) -> str:
        return self.source.parent.name

    @property
    def name(self) -> str:
        return self.source.name


def find_kernels(patterns: list[str]) -> list[Kernel]:
    """Return the kernels whose `family/file` matches any pattern, or all without one."""
    kernels = []
    for source in sorted((BENCH_DIR / "kernels").glob("*/*")):
        label = f"{source.parent.name}/{source.name}"
        is_selected = not patterns or any(re.search(pattern, label) for pattern in patterns)
        if source.suffix not in _SUFFIXES or not is_selected:
            continue
        workload = re.search(r"Workload: (\w+)", source.read_text())
        if workload is None:
            raise SystemExit(f"{source}: no 'Workload: name' comment")
        kernels.append(Kernel(source, workload[1]))
    return kernels
