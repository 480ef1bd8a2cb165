"""Print functions with a random region each: random_regions.py SEED COUNT.

Few elements, values and subscripts are in play, so that accesses collide and copies abound.
"""

import random
import sys

COUNTERS = "ijk"
SCALARS = ("s", "t")
STRIDES = {"A": "256, 8", "B": "8", "C": "8"}


class Region:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.statements: list[str] = []
        self.earlier_seeds: list[tuple[int, int]] = []

    def make_nodes(self, bounds: list[str]) -> str:
        """Return the schedule of new loops and statements within loops with these bounds."""
        depth, nodes = len(bounds), []
        for _ in range(self.random.randint(1, 3)):
            if depth < 3 and self.random.random() < (0.8, 0.35, 0.2)[depth]:
                end = self.random.choice(["n", "n", "3", *COUNTERS[:depth]])
                nodes.append(
                    f"loop {{ {self.make_nodes([*bounds, f'0 <= {COUNTERS[depth]} < {end}'])} }}"
                )
            else:
                nodes.append(self.make_statement(bounds))
        return " ".join(nodes)

    def make_statement(self, bounds: list[str]) -> str:
        counters = COUNTERS[: len(bounds)]
        instance = f"S{len(self.statements)}[{', '.join(counters)}]"
        guard = [make_condition(self.random, counters)] if self.random.random() < 0.25 else []
        # Sometimes the body repeats the one before, as after peeling.
        seed = self.random.getrandbits(32)
        if (
            self.earlier_seeds
            and self.earlier_seeds[-1][1] == len(bounds)
            and self.random.random() < 0.2
        ):
            seed = self.earlier_seeds[-1][0]
        self.earlier_seeds.append((seed, len(bounds)))
        label = f"^bb0({', '.join(f'%{name}: i64' for name in counters)}):" if counters else ""
        body = "\n".join(make_body(random.Random(seed), instance, counters))
        domain = " and ".join(bounds + guard)
        self.statements.append(
            f'scop.stmt "[n] -> {{ {instance} : {domain} }}" {{ {label}\n{body}\n}}'
        )
        return f'"{{ {instance} -> [{", ".join(counters)}] }}"'


def make_condition(choices: random.Random, counters: str) -> str:
    return f"{choices.choice([*counters, 'n'])} {choices.choice(['= 0', '> 0', '>= n - 1', '< 2'])}"


def make_body(choices: random.Random, instance: str, counters: str) -> list[str]:
    def subscript(dim: int) -> str:
        usual = counters[dim : dim + 1] or "0"
        return choices.choice([usual] * 5 + [f"{usual} + 1", "0", *counters])

    def place(storage: str, condition: str = "") -> str:
        subscripts = (
            ", ".join(map(subscript, range(len(STRIDES[storage].split(",")))))
            if storage in STRIDES
            else ""
        )
        return (
            f'%{storage} "[n] -> {{ {instance} -> {storage}[{subscripts}] : {condition} }}" : f64'
        )

    ops, values = [], ["%one"]

    def define(text: str) -> None:
        values.append(f"%v{len(values)}")
        ops.append(f"{values[-1]} = {text}")

    def pick() -> str:
        return choices.choice(values + values[-1:] * 3)

    for _ in range(choices.randint(1, 2)):
        for _ in range(choices.randint(0, 2)):
            define(f"scop.read {place(choices.choice([*STRIDES, *SCALARS, 's']))}")
        if counters and choices.random() < 0.1:
            define(f"arith.sitofp %{choices.choice(counters)} : i64 to f64")
        if choices.random() < 0.5:
            define(f"arith.subf {pick()}, {choices.choice(values)} : f64")
        for _ in range(choices.randint(1, 2)):
            storage = choices.choice([*STRIDES, *SCALARS, "s"])
            condition = make_condition(choices, counters) if choices.random() < 0.1 else ""
            write = f"scop.write {pick()}, {place(storage, condition)}"
            if storage in STRIDES and choices.random() < 0.1:
                test = f"%test{len(ops)}"
                write = (
                    f"{test} = arith.cmpf olt, {pick()}, %zero : f64\nscf.if {test} {{ {write} }}"
                )
            ops.append(write)
    return ops


def make_function(seed: int) -> str:
    region = Region(seed)
    schedule = region.make_nodes([])
    escapes = region.random.random() < 0.2
    lines = [
        f"func.func @seed{seed}(%n: i64, %a: !llvm.ptr, %b: !llvm.ptr, %c: !llvm.ptr) {{",
        "%zero = arith.constant 0.0 : f64",
        "%one = arith.constant 1.0 : f64",
        "%result = scop.region -> f64 {" if escapes else "scop.region {",
        'scop.param "n" = %n : i64',
        *(
            f'%{name} = scop.array "{name}" of %{name.lower()} strides [{STRIDES[name]}] : f64'
            for name in STRIDES
        ),
        *(f'%{name} = scop.scalar "{name}" phi : f64' for name in SCALARS),
        'scop.stmt "{ Start[] }" {',
        *(f"scop.write %zero, %{name} : f64" for name in SCALARS),
        "}",
        *region.statements,
        "scop.yield %t : !scop.storage" if escapes else "scop.yield",
        f'}} schedule {{ "{{ Start[] -> [] }}" {schedule} }}',
        "%last = llvm.getelementptr %c[1000] : (!llvm.ptr) -> !llvm.ptr, f64",
        "llvm.store %result, %last : f64, !llvm.ptr" if escapes else "",
        "return }",
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    print("\n".join(make_function(seed) for seed in range(first, first + count)))
