"""Chooses the sizes and the memory that a kernel is called with."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass, field

from program import (
    INDIRECT_EXTENT,
    PARAMETERS,
    Affine,
    Array,
    Divided,
    Element,
    If,
    Kernel,
    Loop,
    Statement,
    walk,
)

MAX_SIZE = 270
_NUM_CALLS = 14
_MAX_INSTANCES = 3_000_000
_MAX_ELEMENTS = 150_000

# The least and the greatest value of each counter and size.
Ranges = dict[str, tuple[int, int]]


@dataclass
class Footprint:
    """Bounds on what a call touches: exact for rectangles, so that overruns hit a guard page."""

    shapes: dict[Array, list[int]] = field(default_factory=dict)
    instances: int = 0

    def add_block(self, block: tuple[Statement, ...], ranges: Ranges, runs: int) -> None:
        for statement in block:
            if isinstance(statement, Loop):
                low = max(_bounds(statement.lower, ranges)[0], 0)
                high = min(_bounds(upper, ranges)[1] for upper in statement.uppers) - 1
                if low <= high:
                    spans = (_bounds(end - statement.lower, ranges)[1] for end in statement.uppers)
                    step = 1 if statement.step_source else statement.step
                    trips = max(min(high - low + 1, *spans), 0) // step + 1
                    inside = ranges | {statement.counter: (low, high)}
                    self.add_block(statement.body, inside, runs * trips)
            elif isinstance(statement, If):
                self._add_elements(statement.condition, ranges)
                self._add_branches(statement, ranges, runs)
            else:
                self.instances += runs
                self._add_elements(statement, ranges)

    def _add_branches(self, branch: If, ranges: Ranges, runs: int) -> None:
        if not isinstance(branch.condition, Affine):
            self.add_block(branch.body + branch.otherwise, ranges, runs)
            return
        negation = branch.condition * -1 - 1
        for condition, block in ((branch.condition, branch.body), (negation, branch.otherwise)):
            slack = _bounds(condition, ranges)[1]
            if slack < 0:
                continue
            narrowed = dict(ranges)
            for name, factor in condition.terms:
                low, high = ranges[name]
                if factor < 0:
                    narrowed[name] = (low, min(high, low + slack // -factor))
            self.add_block(block, narrowed, runs)

    def _add_elements(self, node: object, ranges: Ranges) -> None:
        for element in walk(node):
            if isinstance(element, Element):
                shape = self.shapes.setdefault(element.array, [0] * element.array.rank)
                for dim, subscript in enumerate(element.subscripts):
                    shape[dim] = max(shape[dim], _extent(subscript, ranges))


def _bounds(value: Affine, ranges: Ranges) -> tuple[int, int]:
    ends = [sorted(factor * end for end in ranges[name]) for name, factor in value.terms]
    return value.constant + sum(e[0] for e in ends), value.constant + sum(e[1] for e in ends)


def _extent(subscript: object, ranges: Ranges) -> int:
    if isinstance(subscript, Affine):
        return _bounds(subscript, ranges)[1] + 1
    if isinstance(subscript, Divided):
        high = _bounds(subscript.value, ranges)[1]
        if subscript.operator == "/":
            return high // subscript.divisor + 1
        return min(high + 1, subscript.divisor)
    return INDIRECT_EXTENT


def _measure(kernel: Kernel, sizes: list[int]) -> Footprint:
    footprint = Footprint({array: [0] * array.rank for array in kernel.arrays})
    footprint.add_block(kernel.body, {p: (n, n) for p, n in zip(PARAMETERS, sizes, strict=True)}, 1)
    return footprint


def fixed_row_length(kernel: Kernel, array: Array) -> int:
    """Return a row length that holds for every call, for an array with constant rows."""
    footprint = Footprint({array: [0, 1]})
    footprint.add_block(kernel.body, dict.fromkeys(PARAMETERS, (0, MAX_SIZE)), 1)
    return footprint.shapes[array][1]


def make_calls(kernel: Kernel) -> list[str]:
    """Return lines for the harness; Inputs/harness.c has their format."""
    return [_make_call(kernel, index) for index in range(_NUM_CALLS)]


def _make_call(kernel: Kernel, index: int) -> str:
    # Streams of their own keep a call much the same while a kernel is being reduced.
    rng = random.Random(f"sizes {kernel.seed} {index}")
    edges = (7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65)
    pools = (range(129, MAX_SIZE + 1), range(33, 81), (0, 1, 2, 3, 5), edges)
    # The first calls fill register tiles and blocks, and are large enough for threads.
    weights = (1, 0, 0, 0) if index < 2 else (0, 1, 0, 0) if index < 4 else (0, 3, 2, 3)
    sizes = [rng.choice(pool) for pool in rng.choices(pools, weights, k=len(PARAMETERS))]
    # A folded subscript needs a row to fall back into.
    least_row = int(any(isinstance(node, Element) and node.is_folded for node in walk(kernel.body)))
    while True:
        sizes[0] = max(sizes[0], least_row)
        footprint = _measure(kernel, sizes)
        elements = max(math.prod(shape) for shape in footprint.shapes.values())
        if (footprint.instances <= _MAX_INSTANCES and elements <= _MAX_ELEMENTS) or max(sizes) < 2:
            break
        sizes[rng.randrange(len(sizes))] //= 2

    # The last calls are the hostile ones, which should fail run-time tests.
    overlaps_arrays, overlaps_rows = index >= _NUM_CALLS - 3, index == _NUM_CALLS - 4
    rng = random.Random(f"memory {kernel.seed} {index}")
    buffers: list[tuple[str, int]] = []
    views: list[int] = []
    for array, shape in footprint.shapes.items():
        pitches = _choose_pitches(kernel, array, shape, rng, overlaps_rows)
        if array.layout == "square":
            pitches[1] = sizes[0]
        pitches[1:] = [max(pitch, least_row) for pitch in pitches[1:]]
        strides = [math.prod(pitches[dim + 1 :]) for dim in range(array.rank)]
        last = sum((extent - 1) * stride for extent, stride in zip(shape, strides, strict=True))
        span = last + 1 if all(shape) else 0
        alike = [i for i, (type_, count) in enumerate(buffers) if type_ == array.type and count]
        if overlaps_arrays and alike and rng.random() < 0.6:
            buffer = rng.choice(alike)
            count = buffers[buffer][1]
            start = rng.choice((0, 0, 1, strides[0], count - 1, count, rng.randrange(count)))
            buffers[buffer] = (array.type, max(count, start + span))
        else:
            buffer, start = len(buffers), 0
            buffers.append((array.type, span))
        extents = shape if array.layout == "strided" else pitches
        views += [buffer, start, array.rank, *extents, *strides]
    fenced = [
        f"{type_} {count} {rng.choice('eeb')} {rng.choice('rrs')}" for type_, count in buffers
    ]
    return " ".join(map(str, [*sizes, len(buffers), *fenced, *views]))


def _choose_pitches(
    kernel: Kernel, array: Array, shape: list[int], rng: random.Random, overlaps_rows: bool
) -> list[int]:
    """Return the length of each dimension as laid out in memory."""
    if array.layout == "fixed":
        return [shape[0], fixed_row_length(kernel, array)]
    if array.layout == "identity":
        return shape
    if overlaps_rows and array.layout in ("flat", "struct", "rows") and rng.random() < 0.7:
        return [shape[0], *(rng.choice((0, 1, n // 2, max(n - 1, 0))) for n in shape[1:])]
    return [shape[0], *(max(n, 1) + rng.choice((0, 0, 1, 5)) for n in shape[1:])]
