"""The parts of a region.

Statements and loops are handles, which follow the region as it changes. The rest are records
of the moment at which they were asked for.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol, SupportsIndex, TypeVar

from .errors import Location, StaleHandle, to_location
from .isl import Map, Set

if TYPE_CHECKING:
    from ._core import LoopKey
    from .region import Region


class _HasName(Protocol):
    @property
    def name(self) -> str: ...


_Item = TypeVar("_Item", bound=_HasName)


class Named(list[_Item]):
    """A list whose items can also be looked up by name."""

    def __getitem__(self, key: SupportsIndex | slice | str) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        for item in self:
            if item.name == key:
                return item
        raise StaleHandle(f"there is no {key}, only {[item.name for item in self]}")

    def __contains__(self, key: object) -> bool:
        return any(key in (item, item.name) for item in self)


@dataclass(frozen=True)
class Array:
    """Memory of the program, or a buffer that lives while the region runs."""

    name: str
    type: str
    rank: int
    is_buffer: bool
    #: The position of the argument that it lies in, if it is reached from one without a load.
    base: int | None
    #: In bytes; None where it is known only at run time. Empty for a buffer.
    strides: tuple[int | None, ...]
    #: The elements that the original code may access.
    extent: Set | None


@dataclass(frozen=True)
class Scalar:
    """A value that flows between statement instances."""

    name: str
    type: str
    kind: Literal["value", "phi", "exit"]


@dataclass(frozen=True, repr=False)
class Access:
    statement: Statement
    #: Its place among the accesses of the statement.
    index: int
    kind: Literal["read", "write", "may-write"]
    storage: str
    relation: Map
    #: The relation before a transformation replaced it.
    original: Map | None
    #: In elements, along each loop around it, outermost first; None where it is no constant.
    strides: tuple[int | None, ...]

    def __repr__(self) -> str:
        was = f" was {self.original}" if self.original else ""
        return f"<{self.kind} {self.relation}{was} strides={self.strides}>"


@dataclass(frozen=True)
class Dependence:
    """Instances of `source` that must run before instances of `sink`."""

    source: str
    sink: str
    #: What they conflict on; None for side effects.
    storage: str | None
    relation: Map


@dataclass(frozen=True)
class Reduction:
    statement: str
    storage: str
    kind: str
    #: Whether the updates give the same bits in any order.
    is_reorderable: bool


@dataclass(frozen=True)
class Lifetime:
    """Values that stay in storage from a write to a read."""

    writer: str
    reader: str
    #: { Writer[i] -> Reader[j] }
    relation: Map
    #: { [Writer[i] -> Reader[j]] -> A[a] }
    elements: Map = field(repr=False)


@dataclass(frozen=True, repr=False)
class Statement:
    region: Region
    name: str

    def _describe(self) -> dict[str, Any]:
        return self.region._core.statement(self.region._key, self.name)

    @property
    def domain(self) -> Set:
        return Set(self._describe()["domain"])

    @property
    def location(self) -> Location | None:
        return to_location(self._describe()["location"])

    @property
    def loops(self) -> list[Loop]:
        """The loops around it, outermost first."""
        return [Loop(self.region, key) for key in self._describe()["loops"]]

    @property
    def accesses(self) -> list[Access]:
        rows = self.region._core.accesses(self.region._key, self.name)
        return [
            Access(self, index, kind, storage, Map(relation), was and Map(was), tuple(strides))
            for index, (kind, storage, relation, was, strides) in enumerate(rows)
        ]

    def __repr__(self) -> str:
        try:
            return f"<scop.Statement {self.domain}>"
        except StaleHandle:
            return f"<scop.Statement {self.name} (stale)>"


def _mentions(node: Any, statement: str) -> bool:
    if isinstance(node, str):
        return node == statement
    return any(_mentions(child, statement) for child in node[-1])


def to_nodes(region: Region, children: Iterable[Any]) -> list[Loop | Statement]:
    return [
        Statement(region, node) if isinstance(node, str) else Loop(region, node[0])
        for node in children
    ]


@dataclass(frozen=True, repr=False)
class Loop:
    """A loop of the schedule, known by the counter that it gives to one statement.

    So it stays valid when loops are reordered, tiled, fused or distributed. A step that changes
    the counter returns a new handle.
    """

    region: Region
    _key: LoopKey

    def _describe(self) -> Any:
        node: Any = (self.region._core.tree(self.region._key),)
        for _ in range(self.depth + 1):
            node = next(child for child in node[-1] if _mentions(child, self._key[0]))
        return node

    @property
    def counter(self) -> Map:
        return Map(self._key[2])

    @property
    def depth(self) -> int:
        """The number of loops around it."""
        return self.region._core.locate(self.region._key, self._key)

    @property
    def lanes(self) -> int:
        return int(self._describe()[1])

    @property
    def copies(self) -> int:
        return int(self._describe()[2])

    @property
    def is_parallel(self) -> bool:
        return bool(self._describe()[3])

    @property
    def children(self) -> list[Loop | Statement]:
        return to_nodes(self.region, self._describe()[-1])

    def __repr__(self) -> str:
        try:
            return f"<scop.Loop c{self.depth} {self.counter}>"
        except StaleHandle:
            return f"<scop.Loop {self.counter} (stale)>"
