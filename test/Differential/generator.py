"""Makes a kernel from a seed: familiar shapes of nests, disturbed at random, and free ones."""

from __future__ import annotations

import itertools
import random
from dataclasses import replace

from expressions import Expressions, Scope, apply, arithmetic_type
from program import (
    NUM_ARRAYS,
    PARAMETERS,
    Affine,
    Array,
    Assign,
    Compare,
    Constant,
    Counter,
    Divided,
    Element,
    Expression,
    If,
    Jump,
    Kernel,
    Loop,
    Scalar,
    Statement,
    Type,
    convert,
    is_float,
)
from tables import Table

_STYLES = {
    "c": ("int", "int", "long", "unsigned", "size_t"),
    "mlir": ("affine", "affine", "scf", "scf", "linalg"),
}
_LAYOUTS = {
    "c": ("flat", "flat", "flat", "square", "square", "vla", "vla", "fixed", "struct", "rows"),
    "mlir": ("identity", "strided"),
}
_MAX_DEPTH = 4

Block = list[Statement]


def generate(seed: int, language: str) -> Kernel:
    """Return the kernel for a seed, in "c" or "mlir"."""
    rng = random.Random(f"{language} {seed}")
    layouts = rng.sample(_LAYOUTS[language], rng.choice((1, 1, 2)))
    values = Expressions(rng, layouts)
    nests = _Nests(rng, values, can_jump=language == "c")

    scalars = [nests.new_scalar(values.pick_type()) for _ in range(rng.choice((0, 0, 0, 1, 2)))]
    body: Block = [Assign(s, values.constant(s.type), declares=True) for s in scalars]
    style = rng.choice(_STYLES[language])
    # Only updates are perfect nests, which linalg needs.
    make_nest = nests.update if style == "linalg" else nests.any_nest
    for _ in range(rng.choice((1, 1, 1, 2, 2, 3))):
        body += make_nest(Scope().knowing(*scalars))

    arrays = list(values.arrays)
    while len(arrays) < NUM_ARRAYS:
        type_ = "f64" if len(arrays) == NUM_ARRAYS - 1 else "u64"
        arrays.append(Array(f"a{len(arrays)}", type_, 1, _LAYOUTS[language][0]))
    for index, scalar in enumerate(scalars):
        out = arrays[-1 if is_float(scalar.type) else -2]
        body.append(Assign(Element(out, (Affine((), index),)), convert(scalar, out.type)))
    return Kernel(seed, language, style, tuple(arrays), tuple(body))


def _nest(loops: tuple[Loop, ...], body: Block) -> Block:
    for loop in reversed(loops):
        body = [replace(loop, body=tuple(body))]
    return body


class _Nests:
    def __init__(self, rng: random.Random, values: Expressions, *, can_jump: bool) -> None:
        self._can_jump = can_jump
        # The rows of square arrays are as long as the first size, and so should most loops be.
        is_square = any(array.layout == "square" for array in values.arrays)
        self._sizes = PARAMETERS[:1] * 12 * is_square + PARAMETERS
        self._rng = rng
        self._values = values
        self._numbers = itertools.count()

    def new_scalar(self, type_: Type) -> Scalar:
        return Scalar(type_, f"s{next(self._numbers)}")

    def any_nest(self, scope: Scope) -> Block:
        weights = {
            self._reduction: 6,
            self.update: 3,
            self._guarded_update: 2,
            self._search: 2,
            self._stencil: 3,
            self._stages: 3,
            self._table: 3,
            self._factorization: 4,
            self._pivoting: 2,
            self._free: 4,
        }
        nest = self._rng.choices(list(weights), list(weights.values()))[0](scope)
        return self._blocked(nest) if self._rng.random() < 0.08 else nest

    def _blocked(self, nest: Block) -> Block:
        """Tile the outer loops as if by hand, whether or not that keeps the meaning."""
        blocks: tuple[Loop, ...] = ()
        points: tuple[Loop, ...] = ()
        size = self._rng.choice((4, 32))
        while len(nest) == 1 and isinstance(loop := nest[0], Loop) and len(blocks) < 3:
            upper = loop.uppers[0]
            is_plain = loop == Loop(loop.counter, Affine(), (upper,), body=loop.body)
            if not is_plain or any(name not in PARAMETERS for name, _ in upper.terms):
                break
            blocks += (replace(self._counting(Affine(), upper), step=size),)
            start = Affine.of(blocks[-1].counter)
            points += (replace(loop, lower=start, uppers=(upper, start + size)),)
            nest = list(loop.body)
        return _nest(blocks + points, nest)

    def _table(self, scope: Scope) -> Block:
        sizes = (Affine.of(self._rng.choice(self._sizes)) for _ in range(2))
        row, column = (self._counting(Affine((), 1), size) for size in sizes)
        table = Table(self._rng, self._values, row, column)
        if not table.fits():
            return self._stencil(scope)
        diagonal, above = self.new_scalar(table.type), self.new_scalar(table.type)
        first, *rest = table.fill_cell(diagonal, above)
        cell = [first, *self._disturbed(rest, scope.inside(row, column).knowing(above))]
        before: Block = []
        after: Block = []
        if self._rng.random() < 0.4:
            best, place = self.new_scalar(table.type), self.new_scalar("u32")
            before = [Assign(s, self._values.constant(s.type), True) for s in (best, place)]
            cell += table.track(best, place)
            result = apply("+", best, self._values.cast(place, best.type))
            after = [self._store(self._target(best.type, (), scope), result)]
        rows = table.start_row(diagonal) + _nest((column,), cell) + table.end_row()
        return before + _nest((row,), rows) + after

    def _pivoting(self, scope: Scope) -> Block:
        """Update all of a matrix from each pivot's row and column, as shortest paths do."""
        rng, values = self._rng, self._values
        size = Affine.of(rng.choice(self._sizes))
        k, i = (self._counting(Affine(), size) for _ in range(2))
        start = rng.choice((Affine(), Affine(), Affine(), Affine.of(k.counter)))
        j = self._counting(start, rng.choice((size, size, Affine.of(rng.choice(self._sizes)))))
        matrix, other = rng.sample(values.arrays[:2], 2)

        def at(array: Array, row: Loop, column: Loop) -> Element:
            return values.element(array, (row, column), scope.inside(row, column))

        factor = self.new_scalar(arithmetic_type(matrix.type))
        left = rng.choice((factor, values.cast(at(matrix, i, k), factor.type)))
        updates: Block = []
        for array in [matrix, other][: rng.choice((1, 1, 2)) if other.type == matrix.type else 1]:
            entry, right = at(array, i, j), values.cast(at(array, k, j), factor.type)
            old, path = values.cast(entry, factor.type), apply("+", left, right)
            forms: Block = [
                self._store(entry, apply("-", old, values.damped(apply("*", left, right)))),
                self._store(entry, apply("select", path, old, path, old)),
                If(Compare(path, old), (self._store(entry, path),)),
            ]
            updates += self._disturbed([rng.choice(forms)], scope.inside(k, i, j))
        first = Assign(factor, values.cast(at(matrix, i, k), factor.type), declares=True)
        row = self._disturbed([first, *_nest((j,), updates)], scope.inside(k, i))
        return _nest((k,), self._disturbed(_nest((i,), row), scope.inside(k)))

    def _reduction(self, scope: Scope) -> Block:
        """Accumulate into scalars, then store them: products, filters, distances."""
        rng, values = self._rng, self._values
        outer = self._loops(scope, rng.choice((1, 2, 2, 2, 3)))
        scope = scope.inside(*outer)
        inner = self._loops(scope, rng.choice((1, 1, 1, 2)))
        before: Block = []
        during: Block = []
        after: Block = []
        for _ in range(rng.choice((1, 1, 1, 2))):
            total = self.new_scalar(values.pick_type())
            target = self._target(total.type, outer, scope)
            old = self._old_value(target, total.type)
            start = rng.choice((Constant(total.type, 0), old, values.value(total.type, scope, 0)))
            before.append(Assign(total, start, declares=True))
            term = values.value(total.type, scope.inside(*inner), rng.choice((1, 1, 2)))
            during += self._disturbed(
                [Assign(total, self._accumulate(total, term))], scope.inside(*inner).knowing(total)
            )
            result = rng.choice((total, total, values.combine(values.damped(total), old)))
            after += self._disturbed([self._store(target, result)], scope.knowing(total))
        if target.array.rank == 2 and rng.random() < 0.15:
            after.append(Assign(Element(target.array, target.subscripts[::-1]), target))
        sums = _nest(inner, during)
        if rng.random() < 0.08:
            sums = [If(values.comparison(scope), tuple(sums))]
        return _nest(outer, before + sums + after)

    def _search(self, scope: Scope) -> Block:
        """Reduce a whole nest, or each of its rows, to a total or a least value and its place."""
        rng, values = self._rng, self._values
        loops = self._loops(scope, rng.choice((2, 2, 3)))
        cut = rng.randrange(len(loops))
        outer, inside = scope.inside(*loops[:cut]), scope.inside(*loops)
        type_ = values.pick_type()
        best, term, place = (self.new_scalar(t) for t in (type_, type_, "u32"))
        step: Statement = Assign(best, self._accumulate(best, term))
        if rng.random() < 0.4:
            where = Assign(place, Counter("u32", rng.choice(loops[cut:]).counter))
            step = If(Compare(term, best), (Assign(best, term), where))
        first = Assign(term, values.value(type_, inside, rng.randrange(2)), True)
        result = apply("+", best, values.cast(place, best.type))
        return _nest(
            loops[:cut],
            [
                *(Assign(scalar, values.constant(scalar.type), True) for scalar in (best, place)),
                *_nest(loops[cut:], [first, *self._disturbed([step], inside.knowing(best))]),
                self._store(self._target(best.type, loops[:cut], outer), result),
            ],
        )

    def _guarded_update(self, scope: Scope) -> Block:
        """Skip an inner loop for some values of its factor, as code for sparse data does."""
        rng, values = self._rng, self._values
        *outer, inner = self._loops(scope, rng.choice((2, 3, 3)))
        scope = scope.inside(*outer)
        factor = self.new_scalar(values.pick_type())
        kept = rng.sample([inner, rng.choice(outer)], 2)
        target = self._target(factor.type, tuple(kept), scope.inside(inner))
        term = apply("*", values.damped(factor), values.read(factor.type, scope.inside(inner)))
        update = self._store(target, self._accumulate(self._old_value(target, factor.type), term))
        loop = _nest((inner,), self._disturbed([update], scope.inside(inner)))
        test = Compare(factor, Constant(factor.type, 0), rng.choice(("!=", "!=", "<")))
        guarded = self._disturbed([If(test, tuple(self._disturbed(loop, scope)))], scope)
        return _nest(
            tuple(outer), [Assign(factor, values.read(factor.type, scope), True), *guarded]
        )

    def update(self, scope: Scope) -> Block:
        """Accumulate into memory in a perfect nest, in any loop order."""
        rng, values = self._rng, self._values
        loops = self._loops(scope, rng.choice((2, 3, 3, 4)))
        scope = scope.inside(*loops)
        type_ = values.pick_type()
        kept = rng.sample(loops, rng.choice((1, 2, 2, min(len(loops), 3))))
        target = self._target(type_, tuple(kept), scope)
        term = values.damped(values.value(type_, scope, rng.choice((1, 1, 2))))
        update = self._store(target, self._accumulate(self._old_value(target, type_), term))
        return _nest(loops, self._disturbed([update], scope))

    def _stencil(self, scope: Scope) -> Block:
        """Average neighbours, in place or between two arrays, perhaps for several steps."""
        rng, values = self._rng, self._values
        steps = self._loops(scope, rng.randrange(2))
        scope = scope.inside(*steps)
        type_ = arithmetic_type(values.palette[0])
        first = values.pick_written(type_, rng.choice((1, 2, 2, 2, 3)))
        second = self._pick_alike(first)
        sizes = self._grid(first.rank)
        body: Block = []
        for source, sink in [(first, second), (second, first)][: rng.choice((1, 2))]:
            body += self._sweep(source, sink, sizes, scope)
        return _nest(steps, body)

    def _stages(self, scope: Scope) -> Block:
        """Pass a grid through several sweeps, with other small nests between them."""
        rng, values = self._rng, self._values
        source = values.pick_written(arithmetic_type(values.palette[0]), rng.choice((2, 2, 2, 3)))
        sizes = self._grid(source.rank)
        body: Block = []
        for _ in range(rng.randint(2, 4)):
            sink = self._pick_alike(source)
            body += self._sweep(source, sink, sizes, scope)
            source = rng.choice((source, sink, sink))
            if rng.random() < 0.3:
                loops = tuple(self._counting(Affine(), size) for size in sizes[: rng.randint(1, 2)])
                body += _nest(loops, self._any_statement(scope.inside(*loops)))
        return body

    def _pick_alike(self, array: Array) -> Array:
        arrays = self._values.arrays
        return self._rng.choice([a for a in arrays if (a.rank, a.type) == (array.rank, array.type)])

    def _grid(self, rank: int) -> list[Affine]:
        rng = self._rng
        return [Affine.of(rng.choice(self._sizes)) - rng.randrange(2) for _ in range(rank)]

    def _sweep(self, source: Array, sink: Array, sizes: list[Affine], scope: Scope) -> Block:
        values, type_ = self._values, arithmetic_type(source.type)
        loops = tuple(self._counting(Affine((), 1), size) for size in sizes)
        total: Expression = values.constant(type_)
        for _ in range(self._rng.randint(2, 4)):
            neighbour = Element(source, tuple(values.shifted(loop) for loop in loops))
            total = apply("+", convert(neighbour, type_), total)
        mean = apply("*", Constant(type_, 0.25 if is_float(type_) else 3), total)
        store = self._store(values.element(sink, loops, scope.inside(*loops)), mean)
        return _nest(loops, self._disturbed([store], scope.inside(*loops)))

    def _factorization(self, scope: Scope) -> Block:
        """Update a matrix from its own rows and columns, as elimination and solves do."""
        rng, values = self._rng, self._values
        size, other_size = (Affine.of(rng.choice(self._sizes)) for _ in range(2))
        matrix, other = rng.sample(values.arrays[:2], 2)
        type_ = arithmetic_type(matrix.type)

        def at(array: Array, row: Loop, column: Loop) -> Element:
            loops = (column, row) if values.is_disturbed() else (row, column)
            return values.element(array, loops, scope.inside(*loops))

        is_min_plus = rng.random() < 0.25

        def subtract(value: Expression, left: Element, right: Element) -> Expression:
            if is_min_plus:
                path = apply("+", left, right)
                return apply("select", path, value, path, value)
            return apply("-", value, apply("*", values.damped(left), right))

        def divide(value: Expression, pivot: Element) -> Expression:
            if not is_float(type_):
                return apply("^", value, pivot)
            return apply("/", value, apply("+", apply("abs", pivot), Constant(type_, 1)))

        first = self._counting(Affine(), size)
        edge = Affine.of(first.counter)
        if rng.random() < 0.4:
            k = first
            i, j = (self._counting(edge + rng.choice((1, 1, 1, 0)), size) for _ in range(2))
            scale = Assign(at(matrix, i, k), divide(at(matrix, i, k), at(matrix, k, k)))
            entry = at(matrix, i, j)
            update = Assign(entry, subtract(entry, at(matrix, i, k), at(matrix, k, j)))
            inner = _nest((j,), self._disturbed([update], scope.inside(k, i, j)))
            if rng.random() < 0.2:
                inner = [If(Compare(at(matrix, i, k), Constant(type_, 0), "!="), tuple(inner))]
            return _nest((k, i), [scale] * (not is_min_plus) + inner)

        i = first
        if rng.random() < 0.25:
            # A table of intervals, each made of shorter ones.
            i = replace(i, is_reversed=True)
            j = self._counting(edge + 1, size)
            k = self._counting(edge + 1, Affine.of(j.counter))
            outer, left, right, pivot = (i, j), at(matrix, i, k), at(matrix, k, j), at(other, i, j)
        elif rng.random() < 0.5:
            j = self._counting(Affine(), edge + rng.randrange(2))
            k = self._counting(Affine(), Affine.of(j.counter))
            outer, left, pivot = (i, j), at(matrix, i, k), at(matrix, j, j)
            right = rng.choice((at(matrix, j, k), at(matrix, k, j)))
        else:
            j = self._counting(Affine(), other_size)
            is_backward = rng.random() < 0.4
            i = replace(i, is_reversed=is_backward != values.is_disturbed())
            k = self._counting(edge + 1, size) if is_backward else self._counting(Affine(), edge)
            outer, left, pivot = rng.choice(((i, j), (j, i))), at(other, i, k), at(other, i, i)
            right = at(matrix, k, j)
        total, entry = self.new_scalar(type_), at(matrix, i, j)
        step = Assign(total, subtract(total, left, right))
        inner = _nest((k,), self._disturbed([step], scope.inside(*outer, k).knowing(total)))
        start = Assign(total, entry, declares=True)
        return _nest(outer, [start, *inner, Assign(entry, divide(total, pivot))])

    def _free(self, scope: Scope) -> Block:
        """Any imperfect nest of loops, conditions and assignments."""
        loops = self._loops(scope, 1)
        scope = scope.inside(*loops)
        body: Block = []
        has_loop = False
        for _ in range(self._rng.randint(1, 3)):
            roll = self._rng.random()
            if roll < 0.25:
                scalar = self.new_scalar(self._values.pick_type())
                body.append(Assign(scalar, self._values.value(scalar.type, scope, 0), True))
                scope = scope.knowing(scalar)
            if len(scope.loops) < _MAX_DEPTH and roll < 0.9 - 0.25 * len(scope.loops):
                body += self._disturbed(self._free(scope), scope)
                has_loop = True
            else:
                body += self._disturbed(self._any_statement(scope), scope)
        if not has_loop and len(scope.loops) == 1:
            body += self._free(scope)
        if has_loop and scope.scalars:
            scalar = self._rng.choice(scope.scalars)
            body.append(self._store(self._target(scalar.type, scope.loops[-2:], scope), scalar))
        return _nest(loops, body)

    def _any_statement(self, scope: Scope) -> Block:
        rng, values = self._rng, self._values
        if scope.scalars and rng.random() < 0.5:
            scalar = rng.choice(scope.scalars)
            peers = [s for s in scope.scalars if s.type == scalar.type and s != scalar]
            term = values.value(scalar.type, scope, rng.randrange(2))
            if peers and rng.random() < 0.4:
                peer, saved = rng.choice(peers), self.new_scalar(scalar.type)
                rotated = rng.choice((saved, self._accumulate(saved, values.damped(term))))
                return [Assign(saved, scalar, True), Assign(scalar, peer), Assign(peer, rotated)]
            term = values.damped(term)
            return [Assign(scalar, rng.choice((term, self._accumulate(scalar, term))))]
        type_ = values.pick_type()
        loops = rng.sample(scope.loops, min(len(scope.loops), rng.choice((1, 2, 2))))
        target = self._target(type_, tuple(loops), scope)
        term = values.damped(values.value(type_, scope, rng.randrange(3)))
        if rng.random() < 0.6:
            term = self._accumulate(self._old_value(target, type_), term)
        return [self._store(target, term)]

    def _disturbed(self, body: Block, scope: Scope) -> Block:
        """Now and then, put a condition around `body` or another statement beside it."""
        if self._values.is_disturbed():
            otherwise = self._any_statement(scope) if self._rng.random() < 0.3 else []
            body = [If(self._condition(scope), tuple(body), tuple(otherwise))]
        if self._values.is_disturbed():
            extra = self._any_statement(scope)
            body = self._rng.choice((extra + body, body + extra))
        if self._can_jump and self._rng.random() < 0.03:
            keyword = self._rng.choice(("break", "break", "break", "continue", "return"))
            is_affine = self._rng.random() < 0.25
            test = self._condition(scope) if is_affine else self._values.rare_comparison(scope)
            if self._rng.random() < 0.3:
                keyword, test = "fail()", self._overrun(scope)
            jump: Block = [If(test, (Jump(keyword),))]
            body = self._rng.choice((jump + body, body + jump))
        return body

    def _condition(self, scope: Scope) -> Affine | Divided | Compare:
        rng = self._rng
        first, second = (Affine.of(rng.choice(scope.loops).counter) for _ in range(2))
        size = Affine.of(rng.choice(self._sizes))
        if rng.random() < 0.35:
            return self._values.comparison(scope)
        if rng.random() < 0.2:
            return Divided(rng.choice((first, first + second)), "%", rng.choice((2, 3)))
        bound = rng.choice((first, first - second, size - first, size - first - second, size - 20))
        return bound - rng.randrange(3)

    def _overrun(self, scope: Scope) -> Affine:
        """Return the failure of a bounds check, which takes suitable sizes."""
        index = Affine.of(self._rng.choice(scope.loops).counter) + self._rng.randrange(2)
        return index - Affine.of(self._rng.choice(PARAMETERS))

    def _counting(self, lower: Affine, upper: Affine) -> Loop:
        return Loop(f"i{next(self._numbers)}", lower, (upper,))

    def _loops(self, scope: Scope, count: int) -> tuple[Loop, ...]:
        loops: tuple[Loop, ...] = ()
        for _ in range(count):
            loops += (self._loop(scope.inside(*loops)),)
        return loops

    def _loop(self, scope: Scope) -> Loop:
        rng = self._rng
        size = Affine.of(rng.choice(self._sizes))
        loop = self._counting(Affine(), size)
        if rng.random() < 0.06:
            return replace(loop, uppers=(Affine((), rng.choice((2, 3, 5, 16, 33))),))
        if scope.loops and rng.random() < 0.15:
            outer = Affine.of(rng.choice(scope.loops).counter)
            shapes = (
                replace(loop, lower=outer + rng.randrange(2)),
                replace(loop, uppers=(outer + rng.randrange(2),)),
                replace(loop, uppers=(size - outer,)),
                replace(loop, lower=outer - 2, uppers=(size, outer + 4)),
            )
            loop = rng.choices(shapes, weights=(3, 3, 1, 1))[0]
        elif self._values.is_disturbed():
            lower = rng.choice((Affine((), 1), Affine((), 2), Affine.of(rng.choice(self._sizes))))
            loop = replace(loop, lower=lower, uppers=(size + rng.randint(-2, 1),))
        if self._values.is_disturbed():
            can_reverse = len(loop.uppers) == 1 and rng.random() < 0.5
            if can_reverse:
                return replace(loop, is_reversed=True)
            source = rng.choice(PARAMETERS) if rng.random() < 0.4 else ""
            return replace(loop, step=rng.randint(2, 3), step_source=source)
        return loop

    def _target(self, type_: Type, loops: tuple[Loop, ...], scope: Scope) -> Element:
        if self._rng.random() < 0.25:
            loops = tuple(self._rng.sample(loops, len(loops)))
        return self._values.element(self._values.pick_written(type_, len(loops) or 1), loops, scope)

    def _old_value(self, target: Element, type_: Type) -> Expression:
        if is_float(target.type) and not is_float(type_):
            return self._values.constant(type_)
        return self._values.cast(target, type_)

    def _store(self, target: Element, value: Expression) -> Assign:
        return Assign(target, self._values.cast(value, target.type))

    def _accumulate(self, total: Expression, term: Expression) -> Expression:
        """Fold a term in, sometimes in a way that shows any change of order."""
        roll = self._rng.random()
        if roll < 0.08:
            return apply("select", term, total, term, total)
        if roll < 0.16:
            return apply("select", total, term, term, total)
        if roll < 0.35:
            factor = Constant(total.type, 0.5 if is_float(total.type) else 3)
            return apply("+", apply("*", total, factor), term)
        return apply(self._rng.choice("+++-" if is_float(total.type) else "++++-^*|&"), total, term)
