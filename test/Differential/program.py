"""The loop programs that are generated, independent of the language they are printed in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

# Every kernel takes this many sizes and arrays, so that one harness can call them all.
PARAMETERS = ("n0", "n1", "n2", "n3")
NUM_ARRAYS = 8
# An indirect subscript is a value masked to fewer elements than this.
INDIRECT_EXTENT = 8

# Arithmetic is in f32, f64, u32 or u64, where nothing is undefined. Arrays may be narrower.
Type = str


def is_float(type_: Type) -> bool:
    return type_.startswith("f")


def width(type_: Type) -> int:
    return int(type_[1:])


@dataclass(frozen=True)
class Affine:
    """A sum of multiples of counters and sizes, and a constant."""

    terms: tuple[tuple[str, int], ...] = ()
    constant: int = 0

    @staticmethod
    def of(name: str) -> Affine:
        return Affine(((name, 1),))

    def __add__(self, other: Affine | int) -> Affine:
        if isinstance(other, int):
            return Affine(self.terms, self.constant + other)
        factors = dict(self.terms)
        for name, factor in other.terms:
            factors[name] = factors.get(name, 0) + factor
        terms = tuple((name, factor) for name, factor in factors.items() if factor)
        return Affine(terms, self.constant + other.constant)

    def __mul__(self, scale: int) -> Affine:
        return Affine(tuple((name, f * scale) for name, f in self.terms), self.constant * scale)

    def __sub__(self, other: Affine | int) -> Affine:
        return self + other * -1

    def split(self) -> tuple[Affine, Affine]:
        """Return P and N without negative terms, such that this is P - N."""
        positive = Affine(tuple(t for t in self.terms if t[1] > 0), max(self.constant, 0))
        return positive, positive - self


@dataclass(frozen=True)
class Divided:
    """The quotient ("/") or remainder ("%") of a value that is never negative."""

    value: Affine
    operator: str
    divisor: int


@dataclass(frozen=True)
class Array:
    name: str
    type: Type
    rank: int
    # C: flat, square (flat, with rows of the first size), vla, fixed, struct or rows.
    # MLIR: identity or strided.
    layout: str


@dataclass(frozen=True)
class Constant:
    type: Type
    value: float


@dataclass(frozen=True)
class Scalar:
    type: Type
    name: str


@dataclass(frozen=True)
class Counter:
    """A loop counter used as a value."""

    type: Type
    name: str


@dataclass(frozen=True)
class Element:
    """An array element. A subscript that is an expression is an indirect one."""

    array: Array
    subscripts: tuple[Affine | Divided | Expression, ...]
    # One element before that in a flat array, which may be the last of the previous row.
    is_folded: bool = False

    @property
    def type(self) -> Type:
        return self.array.type


@dataclass(frozen=True)
class Operation:
    """One of + - * / ^ & | >> abs sqrt convert, or select: `a < b ? c : d`."""

    type: Type
    operator: str
    operands: tuple[Expression, ...]


Expression = Constant | Scalar | Counter | Element | Operation


@dataclass(frozen=True)
class Assign:
    target: Scalar | Element
    value: Expression
    declares: bool = False


@dataclass(frozen=True)
class Loop:
    """Counts from max(lower, 0) to below all of `uppers`, or back if `is_reversed`."""

    counter: str
    lower: Affine
    uppers: tuple[Affine, ...]
    step: int = 1
    is_reversed: bool = False
    body: tuple[Statement, ...] = ()
    # A size that makes the step `size % step + 1`, where the language allows.
    step_source: str = ""


@dataclass(frozen=True)
class Compare:
    """A comparison of data, by < or !=. Integers compare as signed."""

    left: Expression
    right: Expression
    operator: str = "<"


@dataclass(frozen=True)
class If:
    """An Affine condition holds where it is at least zero, a Divided one where it is zero."""

    condition: Affine | Divided | Compare
    body: tuple[Statement, ...]
    otherwise: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Jump:
    """C's break, continue or return, or a call of `fail`, which does not return."""

    keyword: str


Statement = Assign | Loop | If | Jump


@dataclass(frozen=True)
class Kernel:
    seed: int
    language: str
    # C: the type of counters and sizes. MLIR: the dialect of loops: affine, scf, or
    # linalg where it fits and otherwise scf.
    style: str
    arrays: tuple[Array, ...]
    body: tuple[Statement, ...]

    @property
    def name(self) -> str:
        return f"k{self.seed}"


def walk(node: object) -> Iterator[object]:
    """Yield a node, or a tuple of them, and everything inside."""
    yield node
    children = node if isinstance(node, tuple) else getattr(node, "__dict__", {}).values()
    for child in children:
        yield from walk(child)


def convert(value: Expression, type_: Type) -> Expression:
    return value if value.type == type_ else Operation(type_, "convert", (value,))
