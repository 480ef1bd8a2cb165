"""A search over loop orders and tile sizes."""

import itertools
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from .errors import IllegalTransform
from .measure import Timings, benchmark
from .model import Loop
from .region import Region


@dataclass(frozen=True)
class Trial:
    #: Positions in the list of loops that was given, outermost first.
    order: tuple[int, ...]
    #: A tile size for each loop in that order; empty for no tiles.
    sizes: tuple[int, ...]
    seconds: float

    def __str__(self) -> str:
        return f"order {self.order}" + (f" tiles {self.sizes}" if self.sizes else "")


@dataclass
class Tuning:
    #: The fastest variant, in a module of its own.
    best: Region
    #: In the order of trying. The first is the schedule that was given.
    trials: list[Trial] = field(default_factory=list)
    #: How many candidates were illegal.
    rejected: int = 0

    @property
    def fastest(self) -> Trial:
        return min(self.trials, key=lambda trial: trial.seconds)

    @property
    def timings(self) -> Timings:
        return Timings({str(trial): trial.seconds for trial in self.trials})

    def __repr__(self) -> str:
        speedup = self.trials[0].seconds / self.fastest.seconds
        return (
            f"<scop.Tuning {self.fastest}: {speedup:.2f}x;"
            f" {len(self.trials)} tried, {self.rejected} illegal>"
        )


def _propose(
    tuning: Tuning, count: int, sizes: Sequence[int], seed: int
) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Each order without tiles, and then random tiles, mostly for the best order so far."""
    orders = []
    for order in itertools.permutations(range(count)):
        orders.append(order)
        yield order, ()
    generator = random.Random(seed)
    distinct = sorted(set(sizes))
    tried: set[tuple[tuple[int, ...], tuple[int, ...]]] = set()
    while len(tried) < len(orders) * len(distinct) ** count:
        order = generator.choice(orders) if generator.random() < 0.25 else tuning.fastest.order
        candidate = order, tuple(generator.choices(distinct, k=count))
        if candidate not in tried:
            tried.add(candidate)
            yield candidate


def _show_progress(fraction: float, tuning: Tuning) -> None:
    bar = "#" * round(20 * min(fraction, 1))
    print(f"\r[{bar:20}] {tuning!r:80}", end="", file=sys.stderr, flush=True)


def autotune(
    loops: Sequence[Loop],
    *arguments: Any,
    sizes: Sequence[int] = (16, 32, 64, 128, 256),
    budget: float = 10.0,
    finish: Callable[[Region], object] | None = None,
    progress: bool = True,
    seed: int = 0,
) -> Tuning:
    """Try orders and tiles of nested `loops` on `arguments`, for about `budget` seconds.

    `finish` may take each variant further, as by vectorizing. The best one is checked against
    the bits of the original. The region that was given stays as it is.
    """
    start = time.monotonic()
    region = loops[0].region
    function = region.function
    tuning = Tuning(region.copy())

    def measure(variant: Region, order: tuple[int, ...], shape: tuple[int, ...]) -> None:
        kernel = {"": variant.module.compile(function)}
        trial = Trial(order, shape, benchmark(kernel, *arguments, repeat=1)[""])
        # Only a contender is worth timing again.
        if not tuning.trials or trial.seconds < 1.5 * tuning.fastest.seconds:
            again = benchmark(kernel, *arguments, repeat=2)[""]
            trial = Trial(order, shape, min(trial.seconds, again))
        tuning.trials.append(trial)
        if trial is tuning.fastest:
            tuning.best = variant

    given = tuple(sorted(range(len(loops)), key=lambda index: loops[index].depth))
    measure(tuning.best, given, ())
    for order, shape in _propose(tuning, len(loops), sizes, seed):
        spent = time.monotonic() - start
        if spent >= budget:
            break
        if progress:
            _show_progress(spent / budget, tuning)
        if order == given and not shape and not finish:
            continue
        variant, ordered = region.copy(), [loops[index] for index in order]
        try:
            variant.reorder(ordered)
            if shape:
                variant.tile(ordered, shape)
            if finish:
                finish(variant)
        except IllegalTransform:
            tuning.rejected += 1
        else:
            measure(variant, order, shape)

    if progress:
        _show_progress(1, tuning)
        print(file=sys.stderr)
    tuning.best.module.check(*arguments, function=function)
    return tuning
