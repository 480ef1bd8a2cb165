"""Run out of isl operations at many points of each pass: exhaust_budget.py PROGRAM POINTS PASS...

The passes run in order, each on what the ones before it gave with their whole budget. Wherever a
pass gives up, it must end normally, and the program must still print what it did at first.
"""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

SECONDS = 60
# Successive multiples of this, modulo 1, spread evenly however many are taken.
GOLDEN_RATIO = (5**0.5 - 1) / 2
LEAST_BOUND, GREATEST_BOUND = 1 << 11, 1 << 23


def run(text: str, *command: str) -> str:
    result = subprocess.run(command, input=text, capture_output=True, text=True, timeout=SECONDS)
    if result.returncode != 0:
        sys.exit(f"{list(command)} ends with {result.returncode}:\n{result.stderr}")
    return result.stdout


@cache
def execute(module: str) -> str:
    code = run(run(module, "scop-opt", "--scop-to-llvm"), "mlir-translate-22", "--mlir-to-llvmir")
    with tempfile.TemporaryDirectory() as scratch:
        program = str(Path(scratch) / "program")
        run(code, "clang-22", "-w", "-x", "ir", "-", "-o", program)
        return run("", program)


def apply(module: str, step: str, budget: int) -> str:
    name, _, options = step.partition("=")
    return run(module, "scop-opt", f"--{name}={options} budget={budget}".replace("= ", "="))


def exhaust(module: str, step: str, points: int, expected: str) -> str:
    """Return what the pass gives when its budget is enough."""
    complete = apply(module, step, GREATEST_BOUND)
    outcomes = {complete}
    enough = LEAST_BOUND
    while (outcome := apply(module, step, enough)) != complete:
        outcomes.add(outcome)
        enough *= 2
    # Squaring favours small budgets, which the cheapest nests need to be stopped at all.
    for point in range(1, points + 1):
        outcomes.add(apply(module, step, 1 + int(enough * (point * GOLDEN_RATIO % 1) ** 2)))
    if any(execute(outcome) != expected for outcome in outcomes):
        sys.exit(f"{step} changes the output")
    print(f"{step}: {len(outcomes) - 1} incomplete outcomes below {enough}, all right", flush=True)
    return complete


def main(path: str, points: str, *steps: str) -> None:
    module = Path(path).read_text()
    expected = execute(module)
    if not expected:
        sys.exit("the program prints nothing")
    for step in steps:
        module = exhaust(module, step, int(points), expected)


if __name__ == "__main__":
    main(*sys.argv[1:])
