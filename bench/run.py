#!/usr/bin/env python3
"""Builds kernels with Scop and its peers, times them, and compares Scop's bits with clang's."""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import re
import shlex
import sys
from pathlib import Path

from builder import Builder, Program, StepError, run_step
from compilers import CONTENDERS, Options, recipe_for
from report import Measurement, Result, format_report
from suite import BENCH_DIR, Kernel, find_kernels

_SIZES = ("tiny", "small", "default", "large", "pow2")
_TEST_REPORT = re.compile(r"^scop: .*: (\d+) of (\d+) run-time tests passed$", re.MULTILINE)


def _parse_contenders(text: str) -> list[str]:
    names = text.split(",")
    if unknown := [name for name in names if name not in CONTENDERS]:
        raise argparse.ArgumentTypeError(f"'{unknown[0]}' is not one of {', '.join(CONTENDERS)}")
    return names


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", help="regular expressions that select kernels by family/file")
    add("--only", type=_parse_contenders, default=CONTENDERS, help=f"of {','.join(CONTENDERS)}")
    add("--size", choices=_SIZES, default="default", help="'small' is for checking bits quickly")
    add("--repetitions", type=int, default=5, help="the best of this many runs counts")
    add("--rounds", type=int, default=1, help="the contenders take so many turns, against noise")
    add("--via", choices=("plugin", "opt"), default="plugin", help="how Scop gets the source")
    add("--threads", type=int, default=1, help="above 1, Scop and Polly parallelize")
    add("--build-dir", type=Path, default=BENCH_DIR.parent / "build", help="Scop's build")
    add("--work-dir", type=Path, help="where programs are kept (default: build/bench)")
    add("--plugin-flags", default="", help="more for clang, as in ='-mllvm -scop-force'")
    add("--pass-options", default="", help="more for --scop-optimize, as in ='force report'")
    add("--json", type=Path, help="also write the measurements to this file")
    return parser.parse_args()


def _measure(
    program: Program, kernel: Kernel, contender: str, arguments: argparse.Namespace
) -> Measurement:
    # Any OPENBLAS_ setting could keep it from choosing its best kernels for this machine.
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    env |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": str(arguments.threads)}
    # In a short run, unbound threads may never leave the core that started them.
    env |= {"OMP_PROC_BIND": "spread"}
    clock = "wall" if arguments.threads > 1 else "cpu"
    mode = "roofline" if contender == "roofline" else clock
    settings = [kernel.workload, arguments.size, str(arguments.repetitions), mode]
    done = run_step([str(program.path), *settings], env=env)
    seconds, bits = done.stdout.split()
    counts = [(int(passed), int(made)) for passed, made in _TEST_REPORT.findall(done.stderr)]
    tests = (sum(c[0] for c in counts), sum(c[1] for c in counts)) if counts else None
    return Measurement(float(seconds), bits, program.compile_seconds, tests)


def _run_kernel(kernel: Kernel, builder: Builder, arguments: argparse.Namespace) -> Result:
    options = Options(
        arguments.build_dir.resolve(),
        arguments.via,
        arguments.threads,
        shlex.split(arguments.plugin_flags),
        arguments.pass_options.split(),
    )
    result = Result(kernel.family, kernel.name)
    programs: dict[str, Program] = {}
    for contender in list(arguments.only) * arguments.rounds:
        recipe = recipe_for(kernel, contender, options)
        if recipe is None or contender in result.errors:
            continue
        try:
            if contender not in programs:
                programs[contender] = builder.build(recipe, contender)
            latest = _measure(programs[contender], kernel, contender, arguments)
            best = result.measurements.setdefault(contender, latest)
            if latest.bits != best.bits:
                raise StepError("its bits differ from one round to the next")
            if latest.seconds < best.seconds:
                result.measurements[contender] = latest
        except StepError as error:
            result.errors[contender] = str(error)
            print(f"{kernel.name} with {contender}: {error}", file=sys.stderr)
    return result


def main() -> int:
    """Run the benchmark; fail if Scop or clang fails, or if their bits differ."""
    arguments = _parse_arguments()
    kernels = find_kernels(arguments.patterns)
    if not kernels:
        raise SystemExit("no kernel matches")
    builder = Builder(arguments.work_dir or BENCH_DIR.parent / "build" / "bench")
    results = []
    for index, kernel in enumerate(kernels, 1):
        if sys.stderr.isatty():
            print(f"[{index}/{len(kernels)}] {kernel.name}", file=sys.stderr)
        results.append(_run_kernel(kernel, builder, arguments))
    print(format_report(results))
    if arguments.json:
        arguments.json.write_text(json.dumps([dataclasses.asdict(r) for r in results], indent=2))
    broken = [
        result.kernel
        for result in results
        if result.has_same_bits() is False or result.errors.keys() & {"scop", "clang"}
    ]
    if broken:
        print(f"failed, or different from clang: {', '.join(broken)}", file=sys.stderr)
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
