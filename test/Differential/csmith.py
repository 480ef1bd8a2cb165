#!/usr/bin/env python3
"""Compares what csmith's programs print with and without Scop's clang plugin."""

from __future__ import annotations

import argparse
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from checker import count_tests, run_shell
from pipelines import plugin_flags

# Volatile accesses would keep most loops from being candidates, and so would printing in the loops
# that hash the arrays. Unrolling would leave no nests, as the trip counts are small constants.
_CSMITH = "csmith --no-volatiles --no-volatile-pointers --no-argc --max-funcs 2"
_CLANG = "clang-22 -march=native -w -I/usr/include/csmith -fuse-ld=lld -fno-unroll-loops"


def _check(seed: int, build_dir: Path, directory: str) -> str:
    """Return "skipped", "same", "optimized" (and the same), or what went wrong."""
    enter = f"cd {shlex.quote(directory)} &&"
    make = f"{enter} {_CSMITH} --seed {seed} -o random.c && {_CLANG} -O0 random.c -o plain"
    made = run_shell(make, "", 120)
    if made.returncode != 0:
        raise SystemExit(f"seed {seed} fails without Scop:\n{made.stderr}")
    expected = run_shell(f"{enter} ./plain", "", 1)
    if expected.returncode != 0:  # Some of these programs never end.
        return "skipped"
    optimize = f"{enter} {_CLANG} -O3 {plugin_flags(build_dir)} random.c -o optimized"
    if run_shell(optimize, "", 120).returncode != 0:
        return "compiler failed or hung"
    actual = run_shell(f"{enter} ./optimized", "", 10)
    if (actual.returncode, actual.stdout) != (0, expected.stdout):
        return "wrong output"
    return "optimized" if count_tests(actual.stderr)[0] else "same"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1, help="the first program")
    add("--count", type=int, default=100)
    add("--build-dir", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    arguments = parser.parse_args()
    if not shutil.which("csmith"):
        raise SystemExit("csmith is missing: run scripts/setup csmith")

    counts = {"same": 0, "optimized": 0, "skipped": 0}
    failed = 0
    with tempfile.TemporaryDirectory() as directory:
        for seed in range(arguments.seed, arguments.seed + arguments.count):
            verdict = _check(seed, arguments.build_dir.resolve(), directory)
            if verdict in counts:
                counts[verdict] += 1
            else:
                failed += 1
                print(f"{verdict}: {_CSMITH} --seed {seed}", flush=True)
    print(
        f"{arguments.count} programs, {failed} failed, {counts['optimized']} ran optimized code,"
        f" {counts['skipped']} skipped for running too long"
    )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
