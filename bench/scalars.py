#!/usr/bin/env python3
"""Counts the scalars that Scop and Polly leave, and times Scop without its scalar passes."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from builder import Builder, run_step
from compilers import Options, Pipe, Recipe, driver_for, recipe_for
from suite import BENCH_DIR, Kernel, find_kernels

_DELICM = "delicm=mixed-types=false shadows=false"
_SCALAR_PASSES = [
    f"--scop-{name}"
    for name in ("simplify", "forward", _DELICM, "simplify", "split", "simplify")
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


def _count_polly(kernel: Kernel) -> tuple[int, int] | None:
    """Return the depth of Polly's deepest region, and the scalars still read and written."""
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
    return depth, left


def _time(kernel: Kernel, build_dir: Path, builder: Builder, passes: list[str]) -> float:
    pipe = _get_pipe(
        kernel, build_dir, ["--scop-raise", *passes, "--scop-schedule", "--scop-lower"]
    )
    program = builder.build(Recipe(kernel.source, pipe), "scop")
    timing = run_step([str(program.path), kernel.workload, "default", "3", "cpu"])
    return float(timing.stdout.split()[0])


def main() -> None:
    """Print a table with a row for each kernel that has scalars."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", help="regular expressions that select kernels by family/file")
    add("--time", action="store_true", help="add the speed-up that the scalar passes give")
    add("--build-dir", type=Path, default=BENCH_DIR.parent / "build", help="Scop's build")
    arguments = parser.parse_args()
    build_dir = arguments.build_dir.resolve()
    builder = Builder(build_dir / "bench")

    columns = ["Kernel", "Raised", "Left by Scop", "Left by Polly", "Loops in Polly's nest"]
    columns += ["Speed-up"] * arguments.time
    print("|", " | ".join(columns), "|")
    print("|---" * len(columns) + "|")
    for kernel in find_kernels(arguments.patterns):
        if kernel.source.suffix == ".mlir":
            continue
        scop, polly = _count_scop(kernel, build_dir), _count_polly(kernel)
        if not (scop and any(scop)) and not (polly and polly[1]):
            continue
        cells = [f"`{kernel.name}`", *(scop or "--"), *reversed(polly or "--")]
        if arguments.time:
            plain, full = (_time(kernel, build_dir, builder, p) for p in ([], _SCALAR_PASSES))
            cells.append(f"{plain / full:.1f}x")
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
