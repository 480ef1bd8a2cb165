#!/usr/bin/env python3
"""Counts the scalars that Scop and Polly leave, and times Scop without its scalar passes."""

from __future__ import annotations

import argparse
import re
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from builder import Builder, run_step
from compilers import Options, Pipe, Recipe, driver_for, recipe_for
from suite import BENCH_DIR, Kernel, find_kernels

_DELICM = "delicm=mixed-types=false shadows=false"
_SCALAR_PASSES = [
    f"--scop-{name}" for name in ("simplify", "forward", _DELICM, "simplify", "split", "simplify")
]
_POLLY = ("", "-process-unprofitable", "-print-scops", "-print-optree", "-print-delicm")
_POLLY_ACCESS = re.compile(r"(\w+)Access :=.*\n.*?(Mem\w+\[.).*(?:\n *new: .*?(Mem\w+\[.))?")


def _get_pipe(kernel: Kernel, build_dir: Path, passes: list[str]) -> Pipe:
    """Return the commands that compile a kernel with `passes` in place of the whole optimizer."""
    recipe = recipe_for(kernel, "scop", Options(build_dir, via="opt"))
    assert recipe is not None
    return [
        [new for word in command for new in (passes if word == "--scop-optimize" else [word])]
        for command in recipe.pipe
    ]


def _count_scop(kernel: Kernel, build_dir: Path) -> tuple[int, int] | None:
    """Return the scalars that are read and written, after raising and after the scalar passes."""
    text = ""
    *front, optimize, _, _ = _get_pipe(kernel, build_dir, ["--scop-raise"])
    for command in [*front, [word for word in optimize if word != "--scop-to-llvm"]]:
        text = run_step(command, text).stdout
    if "scop.region" not in text:
        return None

    def count(module: str) -> int:
        return sum(
            f"scop.read {handle} " in region
            for region in module.split("scop.region")
            for handle in re.findall(r"(%\S+) = scop\.scalar", region)
        )

    return count(text), count(run_step([optimize[0], *_SCALAR_PASSES], text).stdout)


def _count_polly(kernel: Kernel) -> int | None:
    """Return the scalars that Polly still reads and writes, if it models any loop."""
    flags = [word for option in _POLLY for word in ("-mllvm", f"-polly{option}")]
    driver = driver_for(kernel.source.suffix, "polly")
    command = [*driver, "-O2", "-march=native", *flags, "-c", str(kernel.source), "-o", "/dev/null"]
    report = run_step(command).stdout
    # A pass lists a region's accesses only if it changed them, so the last listing holds.
    listings = {}
    for section in report.split("Printing analysis")[1:]:
        if accesses := _POLLY_ACCESS.findall(section):
            listings[section.partition("for region")[2].partition("\n")[0]] = accesses
    depth = max(map(int, re.findall(r"Max Loop Depth: +(\d+)", report)), default=0)
    if depth == 0:
        return None
    left = 0
    for accesses in listings.values():
        places = [(kind, new or old) for kind, old, new in accesses]
        read = {place for kind, place in places if kind == "Read" and place.endswith("[]")}
        left += len(read & {place for kind, place in places if kind != "Read"})
    return left


def _time(kernel: Kernel, build_dir: Path, builder: Builder, passes: list[str]) -> float:
    pipe = _get_pipe(
        kernel, build_dir, ["--scop-raise", *passes, "--scop-schedule", "--scop-lower"]
    )
    program = builder.build(Recipe(kernel.source, pipe), "scop")
    timing = run_step([str(program.path), kernel.workload, "default", "3", "cpu"])
    return float(timing.stdout.split()[0])


class _Result(NamedTuple):
    kernel: Kernel
    raised: int
    left: int
    left_by_polly: int | None
    speedup: float | None


def _summarize(name: str, results: list[_Result]) -> list[object]:
    shared = [result for result in results if result.left_by_polly is not None]
    cells: list[object] = [
        name,
        len(results),
        sum(result.raised for result in results),
        sum(result.left for result in results),
        len(shared),
        sum(result.left for result in shared),
        sum(result.left_by_polly or 0 for result in shared),
    ]
    if speedups := [result.speedup for result in results if result.speedup]:
        cells.append(f"{geometric_mean(speedups):.2f}x")
    return cells


def main() -> None:
    """Print a table of the kernels that have scalars."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", help="regular expressions that select kernels by family/file")
    add("--time", action="store_true", help="add the speed-up that the scalar passes give")
    add("--each", action="store_true", help="give each kernel a row, not each family")
    add("--build-dir", type=Path, default=BENCH_DIR.parent / "build", help="Scop's build")
    arguments = parser.parse_args()
    build_dir = arguments.build_dir.resolve()
    builder = Builder(build_dir / "bench")

    results = []
    for kernel in find_kernels(arguments.patterns):
        if kernel.source.suffix == ".mlir":
            continue
        (raised, left), polly = _count_scop(kernel, build_dir) or (0, 0), _count_polly(kernel)
        if not raised and not polly:
            continue
        speedup = None
        if arguments.time:
            plain, full = (_time(kernel, build_dir, builder, p) for p in ([], _SCALAR_PASSES))
            speedup = plain / full
        results.append(_Result(kernel, raised, left, polly, speedup))

    def get_label(result: _Result) -> str:
        return result.kernel.name if arguments.each else result.kernel.source.parent.name

    columns = ["", "Kernels", "Raised", "Left", "Kernels in Polly", "Left there", "Left by Polly"]
    columns += ["Speed-up"] * arguments.time
    rows = [_summarize(label, list(group)) for label, group in groupby(results, get_label)]
    print("|", " | ".join(columns), "|")
    print("|---" * len(columns) + "|")
    for row in [*rows, _summarize("all", results)]:
        print("|", " | ".join(map(str, row)), "|")


if __name__ == "__main__":
    main()
