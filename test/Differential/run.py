#!/usr/bin/env python3
"""Compares generated loop programs, bit for bit, with and without Scop."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from checker import HARNESS_SOURCE, Checker, Outcome, print_source
from generator import generate
from pipelines import FAULTS, MODES, Pipelines
from program import Kernel
from reducer import reduce

# A batch is compiled at once. Its number seeds the choice of passes and of the target.
_BATCH_SIZE = 10


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="the first program")
    add("--count", type=int, default=100, help="programs in each language")
    add("--languages", nargs="+", choices=("c", "mlir"), default=("c", "mlir"))
    add("--modes", nargs="+", choices=MODES + FAULTS, default=MODES)
    add("--take-turns", action="store_true", help="give each program only one of the modes")
    add("--build-dir", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    add("--save", type=Path, help="write each failing program to this directory")
    add("--reduce", action="store_true", help="shrink failing programs before saving them")
    add("--min-optimized", type=float, default=0, help="fail below this share of programs")
    add("--print", action="store_true", help="only print the programs")
    return parser.parse_args()


def _shrink(checker: Checker, outcome: Outcome, reference: str, pipeline: str) -> Outcome:
    def check(kernel: Kernel) -> Outcome:
        checker.prepare([kernel], reference)
        return checker.check([kernel], pipeline)[0]

    return check(reduce(outcome.kernel, lambda kernel: check(kernel).failure == outcome.failure))


def _save(directory: Path, outcome: Outcome, mode: str, pipeline: str) -> None:
    kernel = outcome.kernel
    path = directory / f"{kernel.name}-{mode}.{kernel.language}"
    notes = [
        outcome.failure,
        f"({pipeline} -o kernels.so) < {path.name}",
        f"clang-22 {HARNESS_SOURCE} -o harness && echo CALL | ./harness ./kernels.so {kernel.name}",
        *outcome.details.splitlines(),
    ]
    directory.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"// {note}\n" for note in notes) + print_source([kernel]))


def _check_batch(
    checker: Checker, kernels: list[Kernel], arguments: argparse.Namespace
) -> dict[str, list[Outcome]]:
    language, batch = kernels[0].language, kernels[0].seed // _BATCH_SIZE
    pipelines = Pipelines(language, batch, arguments.build_dir.resolve())
    modes = [mode for mode in arguments.modes if pipelines.has(mode)]
    if arguments.take_turns and modes:
        modes = [modes[batch % len(modes)]]
    checker.prepare(kernels, pipelines.reference())
    results = {mode: checker.check(kernels, pipelines.tested(mode)) for mode in modes}
    for mode, outcomes in results.items():
        for outcome in (outcome for outcome in outcomes if outcome.failure):
            replay = f"--seed {outcome.kernel.seed} --count 1 --languages {language} --modes {mode}"
            print(f"{outcome.failure}: {replay}", flush=True)
            if arguments.save:
                pipeline = pipelines.tested(mode)
                if arguments.reduce:
                    outcome = _shrink(checker, outcome, pipelines.reference(), pipeline)
                _save(arguments.save, outcome, mode, pipeline)
    return results


def _summarize(label: str, outcomes: list[Outcome], min_optimized: float) -> bool:
    failed = sum(bool(outcome.failure) for outcome in outcomes)
    optimized = sum(outcome.tests_passed > 0 for outcome in outcomes)
    passed, made = sum(o.tests_passed for o in outcomes), sum(o.tests_made for o in outcomes)
    print(
        f"{label}: {len(outcomes)} programs, {failed} failed, {optimized} ran optimized code;"
        f" {passed} of {made} run-time tests passed"
    )
    return failed == 0 and optimized >= min_optimized * len(outcomes)


def main() -> int:
    arguments = _parse_arguments()
    batches: dict[int, list[int]] = {}
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        batches.setdefault(seed // _BATCH_SIZE, []).append(seed)
    results: dict[str, list[Outcome]] = {}
    with tempfile.TemporaryDirectory() as directory:
        checker = Checker(Path(directory))
        for seeds in batches.values():
            for language in arguments.languages:
                kernels = [generate(seed, language) for seed in seeds]
                if arguments.print:
                    print(print_source(kernels))
                    continue
                for mode, outcomes in _check_batch(checker, kernels, arguments).items():
                    results.setdefault(f"{language} {mode}", []).extend(outcomes)
    verdicts = [_summarize(*result, arguments.min_optimized) for result in results.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
