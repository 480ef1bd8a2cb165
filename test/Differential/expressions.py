"""Random arrays, subscripts and expressions that are valid wherever they are placed."""

from __future__ import annotations

import random
from dataclasses import dataclass, replace

from program import (
    NUM_ARRAYS,
    Affine,
    Array,
    Compare,
    Constant,
    Counter,
    Divided,
    Element,
    Expression,
    Loop,
    Operation,
    Scalar,
    Type,
    convert,
    is_float,
)

_PALETTES = (
    ["f64"],
    ["f64"],
    ["f32"],
    ["f32"],
    ["u32"],
    ["u64"],
    ["f32", "f64"],
    ["u32", "u8", "i16"],
    ["u32", "u64", "i8", "u16"],
    ["f32", "u32", "u8"],
)
# Two arrays are kept for the scalars that outlive the loops.
_MAX_ARRAYS = NUM_ARRAYS - 2


@dataclass(frozen=True)
class Scope:
    """The loops around a place in the program, and the scalars visible there."""

    loops: tuple[Loop, ...] = ()
    scalars: tuple[Scalar, ...] = ()

    def inside(self, *loops: Loop) -> Scope:
        return replace(self, loops=self.loops + loops)

    def knowing(self, *scalars: Scalar) -> Scope:
        return replace(self, scalars=self.scalars + scalars)


def arithmetic_type(type_: Type) -> Type:
    return type_ if is_float(type_) or type_ == "u64" else "u32"


def apply(operator: str, *operands: Expression) -> Operation:
    return Operation(operands[-1].type, operator, operands)


class Expressions:
    """Owns a kernel's arrays, which it makes as they are needed."""

    def __init__(self, rng: random.Random, layouts: list[str]) -> None:
        self.rng = rng
        self.arrays: list[Array] = []
        self.palette = rng.choice(_PALETTES)
        # How often a regular shape is disturbed. Without some calm, nothing would vectorize.
        self.noise = rng.choice((0.0, 0.03, 0.1, 0.25))
        # How often a subscript is the sum of two counters, as in a filter.
        self._windows = rng.choice((0.0, 0.0, 0.0, 0.3))
        self._layouts = layouts
        self._written: list[Array] = []
        # Two matrices of the main type, and an array of the last, so every type has one to read.
        for type_ in (self.palette[0], self.palette[0], *self.palette[1:][-1:]):
            self._add_array(type_, 2)

    def is_disturbed(self) -> bool:
        return self.rng.random() < self.noise

    def pick_type(self) -> Type:
        return arithmetic_type(self.rng.choice(self.palette))

    def pick_written(self, type_: Type, rank: int) -> Array:
        """Return an array that can hold a `type_`, of this rank if there is room for one."""
        fitting = [a for a in self.arrays if is_float(a.type) or not is_float(type_)]
        ranked = [a for a in fitting if a.rank == rank]
        if len(self.arrays) < _MAX_ARRAYS and (not ranked or self.rng.random() < 0.5):
            kinds = [kind for kind in self.palette if is_float(kind) == is_float(type_)]
            ranked = [self._add_array(self.rng.choice(kinds), rank)]
        self._written.append(self.rng.choice(ranked or fitting))
        return self._written[-1]

    def element(self, array: Array, loops: tuple[Loop, ...], scope: Scope) -> Element:
        """Index an array by `loops` in turn, then by other loops in scope."""
        others = [loop for loop in scope.loops if loop not in loops]
        order = [*loops, *self.rng.sample(others, len(others))][: array.rank]
        subscripts = [self._subscript(loop, scope) for loop in order]
        subscripts += [Affine((), self.rng.randrange(3)) for _ in range(array.rank - len(order))]
        row = subscripts[0]
        chance = {"flat": self.noise / 3, "square": 0.15}.get(array.layout, 0)
        if array.rank == 2 and isinstance(row, Affine) and self.rng.random() < chance:
            return Element(array, (row + 1, subscripts[1]), is_folded=True)
        return Element(array, tuple(subscripts))

    def shifted(self, loop: Loop) -> Affine:
        """Return a neighbour of the counter that is never negative."""
        back = 0 if loop.lower.split()[1] != Affine() else loop.lower.constant
        return Affine.of(loop.counter) + self.rng.randint(-back, 1)

    def constant(self, type_: Type) -> Constant:
        # Products of these are exact, so folding one cannot differ from fusing it.
        values = (0, 0.25, 0.375, 0.5, -0.75, 1) if is_float(type_) else (0, 1, 3, 7, 85, 40503)
        return Constant(type_, self.rng.choice(values))

    def damped(self, value: Expression) -> Expression:
        """Scale a float down, so that feeding it back does not soon overflow."""
        return apply("*", Constant(value.type, 1 / 64), value) if is_float(value.type) else value

    def comparison(self, scope: Scope) -> Compare:
        type_ = self.pick_type()
        if self.rng.random() < 0.4:
            return Compare(self.read(type_, scope), Constant(type_, 0), "!=")
        return Compare(self.read(type_, scope), self.value(type_, scope, 0))

    def rare_comparison(self, scope: Scope) -> Compare:
        """Return a test that holds for about one element in 32."""
        value = self.read(self.pick_type(), scope)
        if is_float(value.type):
            return Compare(value, Constant(value.type, -0.9375))
        return Compare(apply("&", value, Constant(value.type, 31)), Constant(value.type, 1))

    def read(self, type_: Type, scope: Scope) -> Expression:
        """Return an element, which most often moves with the innermost loop."""
        array = self._pick_read(type_, len(scope.loops))
        loops = self.rng.sample(scope.loops, min(array.rank, len(scope.loops)))
        if loops and scope.loops[-1] not in loops and self.rng.random() < 0.8:
            loops[self.rng.randrange(len(loops))] = scope.loops[-1]
        return self.cast(self.element(array, tuple(loops), scope), type_)

    def cast(self, value: Expression, type_: Type) -> Expression:
        if is_float(type_) and not is_float(value.type):
            value = apply("&", convert(value, "u32"), Constant("u32", 3))
        return convert(value, type_)

    def value(self, type_: Type, scope: Scope, depth: int) -> Expression:
        if depth == 0:
            return self._leaf(type_, scope)
        left = self.value(type_, scope, depth - 1)
        right = self.value(type_, scope, self.rng.randrange(depth))
        return self.combine(left, right)

    def combine(self, left: Expression, right: Expression) -> Expression:
        type_ = left.type
        special = ("/", "sqrt") if is_float(type_) else ("^", "^", "&", "|", ">>")
        operator = self.rng.choice(("+", "+", "-", "*", "*", "*", "min", "max", *special))
        match operator:
            case "min":
                return apply("select", left, right, left, right)
            case "max":
                return apply("select", left, right, right, left)
            case "/":
                return apply("/", left, apply("+", apply("abs", right), Constant(type_, 1)))
            case "sqrt":
                return apply("-", apply("sqrt", apply("abs", left)), right)
            case ">>":
                return apply("+", apply(">>", left, Constant(type_, 3)), right)
        return apply(operator, left, right)

    def _add_array(self, type_: Type, rank: int) -> Array:
        layout = self.rng.choice(self._layouts)
        if layout in ("rows", "fixed", "square") and rank != 2:
            layout = "flat"
        self.arrays.append(Array(f"a{len(self.arrays)}", type_, rank, layout))
        return self.arrays[-1]

    def _pick_read(self, type_: Type, depth: int) -> Array:
        fitting = [a for a in self.arrays if is_float(type_) or not is_float(a.type)]
        inputs = [a for a in fitting if a not in self._written[-1:]]
        if len(self.arrays) < _MAX_ARRAYS - 1 and (not inputs or self.rng.random() < 0.3):
            kinds = [kind for kind in self.palette if is_float(type_) or not is_float(kind)]
            rank = self.rng.choice((1, 2, 2, 3) if depth > 2 else (1, 2))
            return self._add_array(self.rng.choice(kinds), rank)
        return self.rng.choice(fitting if self.is_disturbed() else inputs or fitting)

    def _leaf(self, type_: Type, scope: Scope) -> Expression:
        scalars = [s for s in scope.scalars if is_float(type_) or not is_float(s.type)]
        roll = self.rng.random()
        if roll < 0.2 and scalars:
            return self.cast(self.rng.choice(scalars), type_)
        if roll > 0.95 and scope.loops:
            return self.cast(Counter("u32", self.rng.choice(scope.loops).counter), type_)
        return self.constant(type_) if roll > 0.88 else self.read(type_, scope)

    def _subscript(self, loop: Loop, scope: Scope) -> Affine | Divided | Expression:
        counter = Affine.of(loop.counter)
        if self.rng.random() < self._windows:
            return counter + Affine.of(self.rng.choice(scope.loops).counter)
        if not self.is_disturbed():
            return counter
        choices: list[Affine | Divided | Expression] = [
            self.shifted(loop),
            self.shifted(loop),
            counter + Affine.of(self.rng.choice(scope.loops).counter),
            counter * 2 + self.rng.randrange(2),
            loop.uppers[0] - counter - 1,
            Divided(counter, self.rng.choice("/%"), self.rng.choice((2, 3, 4))),
            Affine((), self.rng.randrange(3)),
        ]
        indices = [a for a in self.arrays if not is_float(a.type)]
        if indices:
            array = self.rng.choice(indices)
            choices.append(convert(Element(array, (counter,) * array.rank), "u32"))
        return self.rng.choice(choices)
