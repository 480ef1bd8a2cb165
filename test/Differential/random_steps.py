"""Reads MLIR, and prints it with a random legal schedule for each nest."""

from __future__ import annotations

import contextlib
import random
import sys
from collections.abc import Iterator

import scop

_ATTEMPTS = 10


def _all_loops(nodes: list[scop.Loop | scop.Statement]) -> Iterator[scop.Loop]:
    for node in nodes:
        if isinstance(node, scop.Loop):
            yield node
            yield from _all_loops(node.children)


def _take_step(region: scop.Region, loops: list[scop.Loop], rng: random.Random) -> None:
    one, other = rng.choice(loops), rng.choice(loops)
    steps = [
        lambda: region.interchange(one, other),
        lambda: region.interchange(one, other),
        lambda: region.tile([one], [rng.choice([2, 5, 32])]),
        lambda: region.tile([one, other], [3, 16]),
        lambda: region.skew(one, other, rng.choice([-1, 1, 2])),
        lambda: region.shift(one, rng.choice([-1, 1])),
        lambda: region.reverse(one),
        lambda: region.fuse(one, other),
        lambda: region.distribute(one),
        lambda: region.vectorize(one, rng.choice([2, 4, 8])),
        lambda: region.vectorize(one, 4),
        lambda: region.unroll_and_jam(one, rng.choice([2, 3])),
        lambda: region.parallelize(one),
        lambda: region.pack(one, rng.choice(region.arrays)),
        region.promote_accumulators,
    ]
    rng.choice(steps)()


def main() -> None:
    module = scop.parse(sys.stdin.read())
    module.run("scop-forward,scop-delicm,scop-simplify")
    generators: dict[str, random.Random] = {}
    for region in module.regions:
        # A function takes the same steps alone as in a batch.
        rng = generators.setdefault(region.function, random.Random(region.function))
        for _ in range(_ATTEMPTS):
            loops = list(_all_loops(region.tree))
            if loops and region.arrays:
                with contextlib.suppress(scop.IllegalTransform):
                    _take_step(region, loops, rng)
    print(module)


if __name__ == "__main__":
    main()
