"""Sets and relations, as text in isl's notation.

Wherever Scop takes one, any object whose `str` is such text will do, as islpy's are.
"""

from typing import Any

from . import _core
from .errors import import_extra


class Set(str):
    """An integer set, such as `[n] -> { S[i] : 0 <= i < n }`."""

    def __repr__(self) -> str:
        return f'Set("{self}")'

    def to_islpy(self) -> Any:
        return import_extra("islpy", "isl").Set(str(self))

    def points(self, /, **params: int) -> list[tuple[int, ...]]:
        """The points in order, given a value for each parameter."""
        return [tuple(point) for point in _core.points(self, False, params)]


class Map(str):
    """An integer relation, such as `{ S[i, j] -> A[j, i] }`, or a union of several."""

    def __repr__(self) -> str:
        return f'Map("{self}")'

    def to_islpy(self) -> Any:
        """An `islpy.Map`, or an `islpy.UnionMap` if it spans several spaces."""
        union = import_extra("islpy", "isl").UnionMap(str(self))
        return union.as_map() if union.n_map() == 1 else union

    def points(self, /, **params: int) -> list[tuple[int, ...]]:
        """The pairs in order, each joined into one tuple."""
        return [tuple(point) for point in _core.points(self, True, params)]
