"""Compares the bits and the times of kernels."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from .errors import Mismatch

Function = Callable[..., Any]


@contextmanager
def _restoring(arguments: Sequence[Any]) -> Iterator[Callable[[], None]]:
    """Give a function that resets the arrays. It works in place, so that views still overlap."""
    import numpy as np

    arrays = [item for item in arguments if isinstance(item, np.ndarray) and item.flags.writeable]
    saved = [array.copy() for array in arrays]

    def restore() -> None:
        for array, values in zip(arrays, saved, strict=True):
            array[...] = values

    try:
        yield restore
    finally:
        restore()


def _require_same(what: str, expected: Any, actual: Any) -> None:
    import numpy as np

    left, right = np.atleast_1d(expected), np.atleast_1d(actual)
    if left.dtype != right.dtype or left.shape != right.shape:
        raise Mismatch(f"{what} is {actual!r}, not {expected!r}")
    bits = np.dtype((np.void, left.itemsize))
    differs = left.view(bits) != right.view(bits)
    if left.dtype.kind == "f":
        # LLVM does not preserve the payload of a NaN.
        differs &= ~(np.isnan(left) & np.isnan(right))
    if differs.any():
        first = tuple(map(int, np.argwhere(differs)[0]))
        raise Mismatch(
            f"{what} differs in {differs.sum()} of {differs.size} elements;"
            f" {list(first)} is {right[first].item()!r}, not {left[first].item()!r}"
        )


def compare(reference: Function, variant: Function, *arguments: Any) -> None:
    """Raise `Mismatch` unless both leave the same bits in the arrays and return the same.

    The arrays are left as they were.
    """
    import numpy as np

    def observe(function: Function) -> dict[str, Any]:
        with _restoring(arguments):
            result = function(*arguments)
            results = result if isinstance(result, tuple) else () if result is None else (result,)
            return {f"result {number}": value for number, value in enumerate(results, 1)} | {
                f"argument {number}": item.copy()
                for number, item in enumerate(arguments, 1)
                if isinstance(item, np.ndarray)
            }

    expected, actual = observe(reference), observe(variant)
    if expected.keys() != actual.keys():
        raise Mismatch("the numbers of results differ")
    for what, value in expected.items():
        _require_same(what, value, actual[what])


class Timings(dict[str, float]):
    """The best time of each variant in seconds. Speed-ups are over the first."""

    def speedup(self, name: str) -> float:
        return next(iter(self.values())) / self[name]

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        return "\n".join(
            f"{name:{width}} {seconds * 1e3:10.3f} ms {self.speedup(name):7.2f}x"
            for name, seconds in self.items()
        )


def benchmark(variants: Mapping[str, Function], *arguments: Any, repeat: int = 5) -> Timings:
    """Time the variants in turn, `repeat` times, each on the arrays as they are now."""
    timings = Timings.fromkeys(variants, float("inf"))
    with _restoring(arguments) as restore:
        for _ in range(repeat):
            for name, function in variants.items():
                restore()
                start = time.perf_counter()
                function(*arguments)
                timings[name] = min(timings[name], time.perf_counter() - start)
    return Timings(timings)
