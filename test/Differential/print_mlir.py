"""Prints kernels as MLIR, with affine or scf loops, and scalars as carried values."""

from __future__ import annotations

import itertools
from dataclasses import replace

from program import (
    INDIRECT_EXTENT,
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
    Kernel,
    Loop,
    Operation,
    Scalar,
    Statement,
    Type,
    is_float,
    walk,
    width,
)

_FLOAT_OPS = {
    "+": "arith.addf",
    "-": "arith.subf",
    "*": "arith.mulf",
    "/": "arith.divf",
    "abs": "math.absf",
    "sqrt": "math.sqrt",
}
_INTEGER_OPS = {
    "+": "arith.addi",
    "-": "arith.subi",
    "*": "arith.muli",
    "^": "arith.xori",
    "&": "arith.andi",
    "|": "arith.ori",
    ">>": "arith.shrui",
}


def print_mlir(kernels: list[Kernel]) -> str:
    """Return a module with a function for each kernel."""
    return "\n".join(_Printer(kernel).print_function() for kernel in kernels)


def _type(type_: Type) -> str:
    return type_ if is_float(type_) else f"i{width(type_)}"


def _memref(array: Array) -> str:
    strides = ", ".join(["?"] * (array.rank - 1) + ["1"])
    layout = f", strided<[{strides}], offset: ?>" if array.layout == "strided" else ""
    return f"memref<{'?x' * array.rank}{_type(array.type)}{layout}>"


def _affine(value: Affine | Divided) -> str:
    if isinstance(value, Divided):
        operator = "floordiv" if value.operator == "/" else "mod"
        return f"({_affine(value.value)}) {operator} {value.divisor}"
    return " + ".join(
        [*(f"{name} * {factor}" for name, factor in value.terms), str(value.constant)]
    )


def _applied(template: str, *values: Affine | Divided) -> str:
    """Fill in the inputs and results of an affine map or set, and append its operands."""
    sums = [value.value if isinstance(value, Divided) else value for value in values]
    names = sorted({name for value in sums for name, _ in value.terms})
    dims, symbols = ([n for n in names if (n in PARAMETERS) == kind] for kind in (False, True))
    inputs, operands = (
        f"({', '.join(sigil + n for n in dims)})[{', '.join(sigil + n for n in symbols)}]"
        for sigil in ("", "%")
    )
    return template.format(inputs, ", ".join(_affine(value) for value in values)) + operands


def _map(*values: Affine | Divided) -> str:
    return _applied("affine_map<{} -> ({})>", *values)


def _as_generic(loop: Loop) -> tuple[dict[Affine, Affine], Assign] | None:
    """Return the size of each counter and the body, if linalg can express the nest."""
    sizes: dict[Affine, Affine] = {}
    plain = [Affine.of(name) for name in PARAMETERS]
    inside: Statement = loop
    while isinstance(inside, Loop):
        size = inside.uppers[0]
        if inside != Loop(inside.counter, Affine(), (size,), body=inside.body[:1]):
            return None
        if not inside.body or (size.terms and size not in plain):
            return None
        sizes[Affine.of(inside.counter)] = size
        inside = inside.body[0]
    if not isinstance(inside, Assign) or not isinstance(inside.target, Element):
        return None
    used = {s for node in walk(inside) if isinstance(node, Element) for s in node.subscripts}
    return (sizes, inside) if used == set(sizes) else None


class _Printer:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._is_affine = kernel.style == "affine"
        self._dialect = "affine" if self._is_affine else "scf"
        self._lines: list[str] = []
        self._depth = 1
        self._numbers = itertools.count()
        # The SSA value that each scalar in scope has at the line being printed.
        self._values: dict[Scalar, str] = {}
        # The block arguments of the linalg.generic being printed.
        self._elements: dict[Element, str] = {}

    def print_function(self) -> str:
        arguments = [f"%{name}: index" for name in PARAMETERS]
        arguments += [f"%{array.name}: {_memref(array)}" for array in self._kernel.arrays]
        for statement in self._kernel.body:
            self._statement(statement)
        header = f"func.func @{self._kernel.name}({', '.join(arguments)})"
        opening = f"{header} attributes {{llvm.emit_c_interface}} {{"
        return "\n".join([opening, *self._lines, "  return", "}\n"])

    def _emit(self, text: str) -> None:
        self._lines.append("  " * self._depth + text)

    def _fresh(self) -> str:
        return f"%v{next(self._numbers)}"

    def _define(self, text: str) -> str:
        name = self._fresh()
        self._emit(f"{name} = {text}")
        return name

    def _statement(self, statement: Statement) -> None:
        match statement:
            case Assign(Scalar() as scalar, value):
                self._values[scalar] = self._expression(value)
            case Assign(Element() as element, value):
                stored = self._expression(value)
                dialect, place = self._place(element)
                self._emit(f"{dialect}.store {stored}, {place}")
            case Loop() if self._kernel.style == "linalg" and (nest := _as_generic(statement)):
                self._generic(*nest)
            case Loop():
                self._loop(statement)
            case If():
                self._branch(statement)

    def _carried(self, statement: Statement) -> list[Scalar]:
        targets = {node.target for node in walk(statement) if isinstance(node, Assign)}
        return [scalar for scalar in self._values if scalar in targets]

    def _open(self, header: str, carried: list[Scalar]) -> dict[Scalar, str]:
        """Start an op with regions, and return the values that scalars have after it."""
        results = {scalar: self._fresh() for scalar in carried}
        if carried:
            types = ", ".join(_type(scalar.type) for scalar in carried)
            header = f"{', '.join(results.values())} = {header} -> ({types})"
        self._emit(f"{header} {{")
        return self._values | results

    def _region(self, block: tuple[Statement, ...], dialect: str, carried: list[Scalar]) -> None:
        outside = dict(self._values)
        self._depth += 1
        for statement in block:
            self._statement(statement)
        if carried:
            values = ", ".join(self._values[scalar] for scalar in carried)
            self._emit(f"{dialect}.yield {values} : {', '.join(_type(s.type) for s in carried)}")
        self._depth -= 1
        self._values = outside

    def _loop(self, loop: Loop) -> None:
        counter = f"{loop.counter}up" if loop.is_reversed else loop.counter
        lowers = [loop.lower] + [Affine()] * (loop.lower.split()[1] != Affine())
        if self._is_affine:
            bounds = f"max {_map(*lowers)} to min {_map(*loop.uppers)} step {loop.step}"
        else:
            lower, upper = self._extreme("maxsi", lowers), self._extreme("minsi", list(loop.uppers))
            step = self._index(Affine((), loop.step))
            if loop.step_source:
                rest = self._define(f"arith.remui %{loop.step_source}, {step} : index")
                step = self._define(f"arith.addi {rest}, {self._index(Affine((), 1))} : index")
            bounds = f"{lower} to {upper} step {step}"
        header = f"{self._dialect}.for %{counter} = {bounds}"
        carried = self._carried(loop)
        arguments = {scalar: self._fresh() for scalar in carried}
        if carried:
            pairs = ", ".join(f"{arguments[s]} = {self._values[s]}" for s in carried)
            header += f" iter_args({pairs})"
        after = self._open(header, carried)
        self._values |= arguments
        if loop.is_reversed:
            self._depth += 1
            self._index(loop.uppers[0] - 1 + loop.lower - Affine.of(counter), f"%{loop.counter}")
            self._depth -= 1
        self._region(loop.body, self._dialect, carried)
        self._emit("}")
        self._values = after

    def _generic(self, sizes: dict[Affine, Affine], body: Assign) -> None:
        target = body.target
        reads = (node for node in walk(body.value) if isinstance(node, Element) and node != target)
        operands = [*dict.fromkeys(reads), target]
        names = {counter: counter.terms[0][0] for counter in sizes}
        views, types, maps = [], [], []
        for element in operands:
            array = element.array
            types.append(_memref(replace(array, layout="strided")))
            starts = ", ".join([self._index(Affine())] * array.rank)
            extents = ", ".join(self._index(sizes[counter]) for counter in element.subscripts)
            box = f"[{starts}] [{extents}] [{', '.join('1' * array.rank)}]"
            views.append(
                self._define(f"memref.subview %{array.name}{box} : {_memref(array)} to {types[-1]}")
            )
            subscripts = ", ".join(names[counter] for counter in element.subscripts)
            maps.append(f"affine_map<({', '.join(names.values())}) -> ({subscripts})>")
        is_in_place = any(element.array == target.array for element in operands[:-1])
        kinds = ", ".join(
            '"parallel"' if counter in target.subscripts and not is_in_place else '"reduction"'
            for counter in sizes
        )
        inputs = f"ins({', '.join(views[:-1])} : {', '.join(types[:-1])})" * (len(views) > 1)
        self._emit(f"linalg.generic {{indexing_maps = [{', '.join(maps)}],")
        self._emit(f"    iterator_types = [{kinds}]}} {inputs} outs({views[-1]} : {types[-1]}) {{")
        self._elements = {element: self._fresh() for element in operands}
        arguments = (f"{name}: {_type(element.type)}" for element, name in self._elements.items())
        self._emit(f"^bb0({', '.join(arguments)}):")
        self._depth += 1
        for position, name in enumerate(names.values()):
            self._emit(f"%{name} = linalg.index {position} : index")
        self._emit(f"linalg.yield {self._expression(body.value)} : {_type(target.type)}")
        self._depth -= 1
        self._emit("}")
        self._elements = {}

    def _branch(self, branch: If) -> None:
        condition, dialect = branch.condition, self._dialect
        if isinstance(condition, Compare):
            test, dialect = self._compare(condition), "scf"
        elif self._is_affine:
            relation = ">=" if isinstance(condition, Affine) else "=="
            test = _applied(f"affine_set<{{}} : ({{}} {relation} 0)>", condition)
        else:
            predicate = "sge" if isinstance(condition, Affine) else "eq"
            operands = f"{self._index(condition)}, {self._index(Affine())}"
            test = self._define(f"arith.cmpi {predicate}, {operands} : index")
        carried = self._carried(branch)
        after = self._open(f"{dialect}.if {test}", carried)
        self._region(branch.body, dialect, carried)
        if branch.otherwise or carried:
            self._emit("} else {")
            self._region(branch.otherwise, dialect, carried)
        self._emit("}")
        self._values = after

    def _extreme(self, op: str, bounds: list[Affine]) -> str:
        values = [self._index(bound) for bound in bounds]
        if len(values) == 1:
            return values[0]
        return self._define(f"arith.{op} {', '.join(values)} : index")

    def _index(self, value: Affine | Divided, name: str = "") -> str:
        """Compute an index, under a given name if there is one."""
        if isinstance(value, Affine) and value.terms and value == Affine.of(value.terms[0][0]):
            return f"%{value.terms[0][0]}"
        if self._is_affine:
            text = f"affine.apply {_map(value)}"
        elif isinstance(value, Divided):
            operands = f"{self._index(value.value)}, {self._index(Affine((), value.divisor))}"
            text = f"arith.{'divsi' if value.operator == '/' else 'remui'} {operands} : index"
        elif value.terms:
            counter, factor = value.terms[-1]
            term = f"%{counter}"
            if abs(factor) != 1:
                scale = self._index(Affine((), abs(factor)))
                term = self._define(f"arith.muli {term}, {scale} : index")
            rest = self._index(Affine(value.terms[:-1], value.constant))
            text = f"arith.{'addi' if factor > 0 else 'subi'} {rest}, {term} : index"
        else:
            text = f"arith.constant {value.constant} : index"
        name = name or self._fresh()
        self._emit(f"{name} = {text}")
        return name

    def _place(self, element: Element) -> tuple[str, str]:
        """Return the dialect that can access an element, and the operands that name it."""
        dialect = "affine" if self._is_affine else "memref"
        indices = []
        for subscript in element.subscripts:
            if isinstance(subscript, Affine | Divided):
                indices.append(self._index(subscript))
                continue
            mask = Constant("u32", INDIRECT_EXTENT - 1)
            masked = self._expression(Operation("u32", "&", (subscript, mask)))
            indices.append(self._define(f"arith.index_cast {masked} : i32 to index"))
            dialect = "memref"
        return dialect, f"%{element.array.name}[{', '.join(indices)}] : {_memref(element.array)}"

    def _compare(self, test: Compare) -> str:
        left, right = test.left, test.right
        for_floats, for_integers = {"<": ("olt", "slt"), "!=": ("une", "ne")}[test.operator]
        compare = (
            f"arith.cmpf {for_floats}" if is_float(left.type) else f"arith.cmpi {for_integers}"
        )
        operands = f"{self._expression(left)}, {self._expression(right)}"
        return self._define(f"{compare}, {operands} : {_type(left.type)}")

    def _convert(self, operand: Expression, type_: Type) -> str:
        value, source = self._expression(operand), operand.type
        if _type(source) == _type(type_):
            return value
        if is_float(type_) != is_float(source):
            op = "uitofp"
        elif width(type_) < width(source):
            op = "truncf" if is_float(type_) else "trunci"
        else:
            op = {"f": "extf", "i": "extsi", "u": "extui"}[source[0]]
        return self._define(f"arith.{op} {value} : {_type(source)} to {_type(type_)}")

    def _expression(self, value: Expression) -> str:
        type_ = _type(value.type)
        match value:
            case Constant(_, number):
                literal = float(number) if is_float(type_) else number
                return self._define(f"arith.constant {literal} : {type_}")
            case Scalar():
                return self._values[value]
            case Counter(_, name):
                return self._define(f"arith.index_cast %{name} : index to {type_}")
            case Element() if value in self._elements:
                return self._elements[value]
            case Element():
                return self._define("{}.load {}".format(*self._place(value)))
            case Operation(_, "convert", (operand,)):
                return self._convert(operand, value.type)
            case Operation(_, "select", (left, right, chosen, other)):
                test = self._compare(Compare(left, right))
                operands = f"{test}, {self._expression(chosen)}, {self._expression(other)}"
                return self._define(f"arith.select {operands} : {type_}")
        op = (_FLOAT_OPS if is_float(type_) else _INTEGER_OPS)[value.operator]
        operands = ", ".join(self._expression(operand) for operand in value.operands)
        return self._define(f"{op} {operands} : {type_}")
