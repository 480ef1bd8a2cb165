"""One loop nest: what it holds, and the checked steps that transform it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _core
from .errors import IllegalTransform, Location, StaleHandle, to_location
from .isl import Map, Set
from .model import (
    Access,
    Array,
    Dependence,
    Lifetime,
    Loop,
    Named,
    Reduction,
    Scalar,
    Statement,
    to_nodes,
)

if TYPE_CHECKING:
    from ._core import LoopKey
    from .module import Module


def _name(storage: Array | Scalar | str) -> str:
    return storage if isinstance(storage, str) else storage.name


@dataclass(frozen=True, repr=False)
class Region:
    """A handle of a `scop.region`; `print` shows its schedule as C-like loops.

    A step that is not legal raises `IllegalTransform` and changes nothing. Where a step needs
    perfectly nested loops, it first distributes them.
    """

    module: Module
    _key: str

    @property
    def _core(self) -> _core.Module:
        return self.module._core

    def _describe(self) -> dict[str, Any]:
        return self._core.region(self._key)

    def _own(self, loop: Loop) -> LoopKey:
        """The loop may also come from a copy of the region."""
        if loop.region._key != self._key or loop.region.module._source is not self.module._source:
            raise IllegalTransform("the loop belongs to another region")
        return loop._key

    def __str__(self) -> str:
        return self._core.loops(self._key).rstrip()

    def __repr__(self) -> str:
        try:
            fields = self._describe()
        except StaleHandle:
            return "<scop.Region (stale)>"
        arrays, scalars = ([item["name"] for item in fields[key]] for key in ("arrays", "scalars"))
        return (
            f"<scop.Region in {self.function} at {self.location}"
            f" statements={fields['statements']} arrays={arrays} scalars={scalars}>"
        )

    def copy(self) -> Region:
        """The same region in a copy of the module. It takes this one's loop handles too."""
        return Region(self.module.copy(), self._key)

    # Inspection

    @property
    def function(self) -> str:
        return str(self._describe()["function"])

    @property
    def location(self) -> Location | None:
        return to_location(self._describe()["location"])

    @property
    def ir(self) -> str:
        return self._core.print_region(self._key)

    @property
    def params(self) -> list[str]:
        return list(self._describe()["params"])

    @property
    def context(self) -> Set:
        """The parameter values that pass the run-time test's assumptions."""
        return Set(self._describe()["context"])

    @property
    def arrays(self) -> Named[Array]:
        return Named(
            Array(**{**fields, "extent": fields["extent"] and Set(fields["extent"])})
            for fields in self._describe()["arrays"]
        )

    @property
    def scalars(self) -> Named[Scalar]:
        return Named(Scalar(**fields) for fields in self._describe()["scalars"])

    @property
    def statements(self) -> Named[Statement]:
        return Named(Statement(self, name) for name in self._describe()["statements"])

    @property
    def accesses(self) -> list[Access]:
        return [access for statement in self.statements for access in statement.accesses]

    @property
    def loops(self) -> list[Loop]:
        """The loops around the deepest statement, outermost first."""
        return max((statement.loops for statement in self.statements), key=len, default=[])

    @property
    def tree(self) -> list[Loop | Statement]:
        """The top of the schedule tree; go down with `Loop.children`."""
        return to_nodes(self, self._core.tree(self._key))

    @property
    def schedule(self) -> Map:
        """The time of each instance, in which positions alternate with loop counters."""
        return Map(self._core.times(self._key))

    @property
    def dependences(self) -> list[Dependence]:
        return [
            Dependence(source, sink, storage, Map(relation))
            for source, sink, storage, relation in self._core.dependences(self._key)
        ]

    @property
    def reductions(self) -> list[Reduction]:
        return [Reduction(*fields) for fields in self._core.reductions(self._key)]

    def lifetimes(self, storage: Array | Scalar | str) -> list[Lifetime]:
        return [
            Lifetime(writer, reader, Map(relation), Map(elements))
            for writer, reader, relation, elements in self._core.lifetimes(
                self._key, _name(storage)
            )
        ]

    # Loops

    def interchange(self, first: Loop, second: Loop) -> None:
        """Swap two loops, one of which lies within the other."""
        self.reorder(sorted((first, second), key=lambda loop: -self._depth(loop)))

    def _depth(self, loop: Loop) -> int:
        return self._core.locate(self._key, self._own(loop))

    def reorder(self, loops: Sequence[Loop]) -> None:
        """Put nested loops into the given order, outermost first."""
        self._core.reorder(self._key, [self._own(loop) for loop in loops])

    def tile(self, loops: Sequence[Loop], sizes: Sequence[int]) -> list[Loop]:
        """Return new loops over the tiles. The given ones then run within a tile."""
        keys = self._core.tile(self._key, [self._own(loop) for loop in loops], list(sizes))
        return [Loop(self, key) for key in keys]

    def skew(self, loop: Loop, by: Loop, factor: int = 1) -> Loop:
        """Add `factor` times the counter of `by` to that of `loop`."""
        return Loop(self, self._core.skew(self._key, self._own(loop), self._own(by), factor))

    def shift(self, loop: Loop, amount: int) -> Loop:
        """Add to the counter, which sets the iterations that `fuse` puts together."""
        return Loop(self, self._core.shift(self._key, self._own(loop), amount))

    def reverse(self, loop: Loop) -> Loop:
        return Loop(self, self._core.reverse(self._key, self._own(loop)))

    def fuse(self, first: Loop, second: Loop) -> Loop:
        """Append the body of `second` to that of `first`, which has the same loops around it."""
        return Loop(self, self._core.fuse(self._key, self._own(first), self._own(second)))

    def distribute(self, loop: Loop) -> None:
        """Give each child of the loop a loop of its own."""
        self._core.distribute(self._key, self._own(loop))

    def unroll_and_jam(self, loop: Loop, copies: int) -> None:
        """Interleave that many independent iterations, or vectors of them."""
        self._core.jam(self._key, self._own(loop), copies)

    def vectorize(self, loop: Loop, lanes: int) -> None:
        """Run independent iterations in the lanes of vectors. The loop need not be innermost."""
        self._core.vectorize(self._key, self._own(loop), lanes)

    def parallelize(self, loop: Loop, enabled: bool = True) -> None:
        """Run independent iterations on OpenMP threads."""
        self._core.parallelize(self._key, self._own(loop), enabled)

    def set_schedule(self, schedule: object) -> None:
        """Replace the schedule with isl's: a union map from instances to times, or a tree."""
        self._core.set_times(self._key, str(schedule))

    # Data

    def pack(self, loop: Loop, array: Array | str) -> None:
        """Copy what the loop reads of an array into a dense buffer, just before the loop.

        The buffer is contiguous along the loop that is vectorized, or else the innermost.
        """
        self._core.pack(self._key, self._own(loop), _name(array))

    def promote_accumulators(self) -> None:
        """Within vectorized or jammed loops, keep in registers what inner loops accumulate."""
        self._core.promote(self._key)

    def create_array(self, name: str, type: str, rank: int) -> Array:
        """Add a buffer of an MLIR type, such as "f64". It gets the size that its accesses need."""
        chosen = self._core.create_array(self._key, name, type, rank)
        array: Array = self.arrays[chosen]
        return array

    def set_access(self, access: Access, relation: object) -> None:
        """Point an access to other elements, of the array that the relation names."""
        self.set_accesses({access: relation})

    def set_accesses(self, relations: Mapping[Access, object]) -> None:
        """Point several accesses elsewhere at once, such as a write and all its reads."""
        edits = [
            (access.statement.name, access.index, access.storage, str(relation))
            for access, relation in relations.items()
        ]
        self._core.redirect(self._key, edits)

    def map_scalar(self, scalar: Scalar | str, elements: object) -> None:
        """Keep a scalar in array elements.

        `elements` gives one to each instance that writes the scalar, as in
        `{ Init[i] -> C[i]; Add[i, k] -> C[i] }`. Reads follow their writes.
        """
        self._core.map_scalar(self._key, _name(scalar), str(elements))
