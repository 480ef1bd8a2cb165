"""Builds kernels with and without Scop, runs both, and compares what they leave in memory."""

from __future__ import annotations

import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from calls import make_calls
from print_c import print_c
from print_mlir import print_mlir
from program import Kernel

HARNESS_SOURCE = Path(__file__).resolve().parent / "Inputs" / "harness.c"
# Of processor time, so that a busy machine makes no failures.
_COMPILE_SECONDS = 30
_RUN_SECONDS = 15
_THREADS = "OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive"
_TEST_REPORT = re.compile(r"^scop: .*: (\d+) of (\d+) run-time tests passed$", re.MULTILINE)


@dataclass(frozen=True)
class Outcome:
    """What became of one kernel under one pipeline."""

    kernel: Kernel
    # Empty if all went well; otherwise a few words that say what kind of failure it was.
    failure: str = ""
    details: str = ""
    tests_passed: int = 0
    tests_made: int = 0


def print_source(kernels: list[Kernel]) -> str:
    return print_c(kernels) if kernels[0].language == "c" else print_mlir(kernels)


def count_tests(report: str) -> tuple[int, int]:
    """Return how many run-time tests a program says that it passed, and how many it made."""
    counts = _TEST_REPORT.findall(report)
    return sum(int(passed) for passed, _ in counts), sum(int(made) for _, made in counts)


def run_shell(command: str, stdin: str, seconds: int) -> subprocess.CompletedProcess[str]:
    """Run a pipe, which fails if any stage does. A stage is killed once it has used its time."""
    limited = f"ulimit -t {seconds} -c 0; {command}"
    shell = ["timeout", str(60 * seconds), "bash", "-o", "pipefail", "-c", limited]
    return subprocess.run(
        shell, input=stdin, capture_output=True, text=True, errors="replace", check=False
    )


class Checker:
    """Works in a directory of its own."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._harness = directory / "harness"
        self._expected: dict[Kernel, tuple[list[str], list[str]]] = {}
        subprocess.run(["clang-22", "-O2", HARNESS_SOURCE, "-o", self._harness], check=True)

    def prepare(self, kernels: list[Kernel], reference: str) -> None:
        """Run the reference on kernels of one language, before they are checked."""
        self._expected.clear()
        built = self._build(kernels, reference)
        if built.returncode != 0:
            raise SystemExit(f"the generator made an invalid program:\n{built.stderr}")
        for kernel in kernels:
            calls = make_calls(kernel)
            done = self._run(kernel, calls)
            if done.returncode != 0:
                raise SystemExit(f"{kernel.language} seed {kernel.seed} fails without Scop")
            self._expected[kernel] = (calls, done.stdout.splitlines())

    def check(self, kernels: list[Kernel], pipeline: str) -> list[Outcome]:
        """Build all kernels at once, which is cheap, and singly only if that fails."""
        built = self._build(kernels, pipeline)
        if built.returncode == 0:
            return [self._compare(kernel) for kernel in kernels]
        failure = "compiler failed or hung"
        outcomes = [Outcome(kernels[0], failure, built.stderr[:4000])]
        if len(kernels) == 1:
            return outcomes
        singly = [self.check([kernel], pipeline)[0] for kernel in kernels]
        if any(outcome.failure for outcome in singly):
            return singly
        return [
            Outcome(kernels[0], f"{failure} on a whole batch", built.stderr[:4000]),
            *singly[1:],
        ]

    def _build(self, kernels: list[Kernel], pipeline: str) -> subprocess.CompletedProcess[str]:
        library = shlex.quote(str(self._directory / "kernels.so"))
        return run_shell(f"{pipeline} -o {library}", print_source(kernels), _COMPILE_SECONDS)

    def _run(self, kernel: Kernel, calls: list[str]) -> subprocess.CompletedProcess[str]:
        command = shlex.join([str(self._harness), str(self._directory / "kernels.so"), kernel.name])
        return run_shell(f"{_THREADS} {command}", "\n".join(calls), _RUN_SECONDS)

    def _compare(self, kernel: Kernel) -> Outcome:
        calls, expected = self._expected[kernel]
        done = self._run(kernel, calls)
        actual = done.stdout.splitlines()
        for index, call in enumerate(calls):
            if index == len(actual):
                details = f"call: {call}\nstatus {done.returncode}"
                return Outcome(kernel, "program crashed or hung", details)
            if actual[index] != expected[index]:
                details = f"call: {call}\nexpected {expected[index]}\nactual   {actual[index]}"
                return Outcome(kernel, "wrong bits", details)
        if done.returncode != 0:
            return Outcome(kernel, "program crashed", f"at exit, with status {done.returncode}")
        passed, made = count_tests(done.stderr)
        return Outcome(kernel, tests_passed=passed, tests_made=made)
