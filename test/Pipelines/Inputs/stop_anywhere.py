"""Stop passes at many points, only to see them end: stop_anywhere.py MODULE SEED COUNT PASS...

Each seed draws one budget for all the passes, at which each region stops at a point of its own.
"""

import random
import subprocess
import sys

SECONDS = 60
LEAST, MOST = 2_000, 900_000


def main(module: str, first: str, count: str, *passes: str) -> None:
    stops = 0
    for seed in range(int(first), int(first) + int(count)):
        budget = int(LEAST * (MOST / LEAST) ** random.Random(seed).random())
        steps = (step.partition("=") for step in passes)
        flags = [f"--{name}=budget={budget} {options}".strip() for name, _, options in steps]
        command = ["scop-opt", module, *flags, "--remarks-filter-missed=scop-.*"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS)
        if result.returncode != 0:
            sys.exit(f"{command} ends with {result.returncode}:\n{result.stderr}")
        stops += result.stderr.count("budget")
    print(f"stopped {stops} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
