"""Check that lowered loops run the instances of random statements in the order of the schedule.

Each instance folds its number and coordinates into a hash, which Python computes too.
"""

import ctypes
import itertools
import random
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "Transforms" / "Inputs"))
from same_bits import build

SIDE = 9
CONDITIONS = [
    *(f"{counter} % 2 = {rest}" for counter in ("j", "j", "j", "i", "(i + j)") for rest in (0, 1)),
    *(f"j % 3 = {rest}" for rest in range(3)),
    *("n > 4", "n <= 4", "i > 3", "i <= 3", "i = 0", "j = 2", "j = 3", "j = n"),
    *("j < n", "i < n", "j <= i", "j > 0", "i + j >= n"),
]


def make_domains(numbers):
    parity = [[], ["j % 2 = 0"], ["j % 2 = 1"]][numbers.randrange(2) :]
    return [
        numbers.choice(parity) + numbers.sample(CONDITIONS, numbers.randint(1, 2))
        for _ in range(numbers.randint(2, 5))
    ]


def print_statement(number, conditions):
    bounds = " and ".join([f"0 <= i, j < {SIDE}", *conditions])
    return f"""
    scop.stmt "[n] -> {{ S{number}[i, j] : {bounds} }}" {{
    ^bb0(%i: i64, %j: i64):
      %number = arith.constant {number + 1} : i64
      %0 = scop.read %H "{{ S{number}[i, j] -> H[0] }}" : i64
      %1 = arith.addi %0, %i : i64
      %2 = arith.muli %1, %prime : i64
      %3 = arith.addi %2, %j : i64
      %4 = arith.muli %3, %prime : i64
      %5 = arith.addi %4, %number : i64
      scop.write %5, %H "{{ S{number}[i, j] -> H[0] }}" : i64
    }}"""


def print_function(name, domains):
    statements = "".join(itertools.starmap(print_statement, enumerate(domains)))
    leaves = " ".join(f'"{{ S{number}[i, j] -> [i, j] }}"' for number in range(len(domains)))
    return f"""
func.func @{name}(%n: i64, %hash: !llvm.ptr) {{
  %prime = arith.constant 1000003 : i64
  scop.region {{
    scop.param "n" = %n : i64
    %H = scop.array "H" of %hash strides [8] : i64{statements}
    scop.yield
  }} schedule {{ loop {{ loop {{ {leaves} }} }} }}
  return
}}"""


def compute_hash(domains, n):
    tests = [compile(" and ".join(each).replace(" = ", " == "), "", "eval") for each in domains]
    value = 0
    for i, j in itertools.product(range(SIDE), repeat=2):
        for number, test in enumerate(tests):
            if eval(test, {"i": i, "j": j, "n": n}):
                value = (((value + i) * 1000003 + j) * 1000003 + number + 1) % 2**64
    return value


def main(first, count):
    cases = {f"f{seed}": make_domains(random.Random(seed)) for seed in range(first, first + count)}
    with tempfile.TemporaryDirectory() as folder:
        module = "".join(itertools.starmap(print_function, cases.items()))
        library = build(module, Path(folder) / "order.so")
    for (name, domains), n in itertools.product(cases.items(), (0, 3, 4, 7)):
        value = ctypes.c_uint64()
        library[name](ctypes.c_long(n), ctypes.byref(value))
        if value.value != compute_hash(domains, n):
            sys.exit(f"{name} is out of order for n = {n}: {domains}")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
