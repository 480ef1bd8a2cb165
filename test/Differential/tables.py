"""Tables in which each cell comes from its neighbours, as in dynamic programming."""

from __future__ import annotations

import random

from expressions import Expressions, Scope, apply
from program import (
    Affine,
    Assign,
    Compare,
    Counter,
    Divided,
    Element,
    Expression,
    If,
    Loop,
    Scalar,
    Statement,
    convert,
)


class Table:
    """Keeps all rows, two that take turns, two of which one is copied, or one."""

    def __init__(self, rng: random.Random, values: Expressions, row: Loop, column: Loop) -> None:
        self._rng, self._values, self._column = rng, values, column
        self._scope = Scope().inside(row, column)
        self._form = rng.choice(("whole", "whole", "alternating", "copied", "single"))
        self.type = values.pick_type()
        self._array = values.pick_written(self.type, 2 if self._form != "single" else 1)
        self._i, self._j = Affine.of(row.counter), Affine.of(column.counter)

    def _cell(self, rows_back: int, column: Affine) -> Element:
        row: Affine | Divided = self._i - rows_back
        if self._form == "alternating":
            row = Divided(self._i - rows_back, "%", 2)
        elif self._form != "whole":
            row = Affine((), rows_back * (self._form == "copied"))
        return Element(self._array, (Affine(), row, column)[-self._array.rank :])

    def _read(self, rows_back: int, column: Affine) -> Expression:
        return self._values.cast(self._cell(rows_back, column), self.type)

    def _write(self, rows_back: int, column: Affine, value: Expression) -> Assign:
        return Assign(self._cell(rows_back, column), convert(value, self._array.type))

    def fits(self) -> bool:
        """Whether its cells can be read back, which floats cannot as integers."""
        return self._array.type[0] != "f" or self.type[0] == "f"

    def start_row(self, diagonal: Scalar) -> list[Statement]:
        border = self._values.value(self.type, Scope(self._scope.loops[:1]), 0)
        first = [self._write(0, Affine(), border)] * self._rng.randrange(2)
        return [Assign(diagonal, self._read(1, Affine()), declares=True), *first]

    def fill_cell(self, diagonal: Scalar, above: Scalar) -> list[Statement]:
        rng, values = self._rng, self._values
        is_carried = self._form == "single" or rng.random() < 0.3
        best = diagonal if is_carried else self._read(1, self._j - 1)
        best = apply("+", best, values.value(self.type, self._scope, rng.randrange(2)))
        neighbours = [above, self._read(0, self._j - 1)] * 2 + [self._read(1, self._j + 1)]
        for neighbour in rng.sample(neighbours, rng.randint(1, 3)):
            other = apply("+", neighbour, values.constant(self.type))
            best = apply("select", other, best, other, best)
        return [
            Assign(above, self._read(1, self._j), declares=True),
            self._write(0, self._j, best),
            Assign(diagonal, above),
        ]

    def track(self, best: Scalar, place: Scalar) -> list[Statement]:
        """Follow the greatest cell, and perhaps its column or the last value."""
        cell = self._read(0, self._j)
        where = [Assign(place, Counter(place.type, self._column.counter))]
        if self._rng.random() < 0.15:
            return [Assign(best, apply("+", cell, cell))]
        return [If(Compare(best, cell), (Assign(best, cell), *where * self._rng.randrange(2)))]

    def end_row(self) -> list[Statement]:
        if self._form != "copied":
            return []
        copy = self._write(1, self._j, self._read(0, self._j))
        start = Affine((), self._rng.randrange(2))
        return [Loop(self._column.counter, start, self._column.uppers, body=(copy,))]
