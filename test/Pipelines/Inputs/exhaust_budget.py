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
FIRST_BUDGET = 2048


def run(text: str, *command: str) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, input=text, capture_output=True, text=True, timeout=SECONDS)
    if result.returncode != 0:
        sys.exit(f"{list(command)} ends with {result.returncode}:\n{result.stderr}")
    return result


@cache
def execute(module: str) -> str:
    lowered = run(module, "scop-opt", "--scop-to-llvm").stdout
    code = run(lowered, "mlir-translate-22", "--mlir-to-llvmir").stdout
    with tempfile.TemporaryDirectory() as scratch:
        program = str(Path(scratch) / "program")
        run(code, "clang-22", "-w", "-x", "ir", "-", "-o", program)
        return run("", program).stdout


def exhaust(module: str, step: str, points: int, expected: str) -> str:
    """Return what the pass gives when its budget is enough."""
    name, _, options = step.partition("=")
    spent: list[int] = []

    def apply(budget: int) -> str:
        flag = f"--{name}=budget={budget} {options}".strip()
        result = run(module, "scop-opt", flag, "--remarks-filter-missed=scop-.*")
        if "budget of isl operations is spent" in result.stderr:
            spent.append(budget)
        if execute(result.stdout) != expected:
            sys.exit(f"{flag} changes the output")
        return result.stdout

    enough = FIRST_BUDGET
    complete = apply(enough)
    while enough in spent:
        enough *= 2
        complete = apply(enough)
    # Squaring favours small budgets, which the cheapest nests need to be stopped at all.
    for point in range(1, points + 1):
        apply(1 + int(enough * (point * GOLDEN_RATIO % 1) ** 2))
    print(f"{name}: stopped at {len(spent)} budgets below {enough}", flush=True)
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
