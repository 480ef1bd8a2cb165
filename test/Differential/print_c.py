"""Prints kernels as C."""

from __future__ import annotations

from collections.abc import Iterator

from calls import fixed_row_length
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
    Jump,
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

_PRELUDE = """\
#include <math.h>
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  void *allocated, *data;
  long offset, size[6];
} view;

static jmp_buf failure;
__attribute__((noinline)) _Noreturn static void fail(void) { longjmp(failure, 1); }
"""


def print_c(kernels: list[Kernel]) -> str:
    """Return a file with each kernel, and an entry for the harness that unpacks its views."""
    return "\n".join([_PRELUDE, *(_function(kernel) for kernel in kernels)])


def _function(kernel: Kernel) -> str:
    used = {node for node in walk(kernel.body) if isinstance(node, Array)}
    parameters = [f"{kernel.style} {name}" for name in PARAMETERS]
    arguments = list(PARAMETERS)
    setup = []
    for array in (array for array in kernel.arrays if array in used):
        name, element = array.name, _type(array.type)
        dims = range(1, array.rank) if array.layout in ("flat", "vla") else ()
        parameters += [f"{kernel.style} {name}d{dim}" for dim in dims]
        arguments += [f"{name}->size[{dim}]" for dim in dims]
        parameters.append(_declarator(kernel, array))
        arguments.append({"struct": name, "rows": f"{name}rows"}.get(array.layout, f"{name}->data"))
        if array.layout == "rows":
            setup += [
                f"  {element} *{name}rows[{name}->size[0] + 1];",
                f"  for (long i = 0; i < {name}->size[0]; i++)",
                f"    {name}rows[i] = ({element} *){name}->data + i * {name}->size[1];",
            ]
    entry = [f"long {name}" for name in PARAMETERS] + [f"view *{a.name}" for a in kernel.arrays]
    lines = [
        f"__attribute__((noinline)) void {kernel.name}({', '.join(parameters)}) {{",
        *_block(kernel.body, kernel.style),
        "}\n",
        f"void _mlir_ciface_{kernel.name}({', '.join(entry)}) {{",
        *setup,
        "  if (!setjmp(failure))",
        f"    {kernel.name}({', '.join(arguments)});",
        "}\n",
    ]
    return "\n".join(lines)


def _declarator(kernel: Kernel, array: Array) -> str:
    name, element = array.name, _type(array.type)
    match array.layout:
        case "vla":
            return f"{element} {name}[]" + "".join(f"[{name}d{d}]" for d in range(1, array.rank))
        case "fixed":
            return f"{element} {name}[][{fixed_row_length(kernel, array)}]"
        case "struct":
            return f"const view *{name}"
        case "rows":
            return f"{element} **{name}"
    return f"{element} *{name}"


def _type(type_: Type) -> str:
    if is_float(type_):
        return "float" if type_ == "f32" else "double"
    return f"{'u' * type_.startswith('u')}int{width(type_)}_t"


def _block(block: tuple[Statement, ...], counter_type: str) -> Iterator[str]:
    for statement in block:
        yield from (f"  {line}" for line in _statement(statement, counter_type))


def _statement(statement: Statement, counter_type: str) -> Iterator[str]:
    match statement:
        case Assign(target, value, declares):
            prefix = f"{_type(target.type)} " if declares else ""
            yield f"{prefix}{_expression(target)} = {_expression(value)};"
            return
        case Jump(keyword):
            yield f"{keyword};"
            return
        case Loop():
            yield f"for ({_loop_header(statement, counter_type)}) {{"
            yield from _block(statement.body, counter_type)
        case If(condition, body, otherwise):
            yield f"if ({_condition(condition)}) {{"
            yield from _block(body, counter_type)
            if otherwise:
                yield "} else {"
                yield from _block(otherwise, counter_type)
    yield "}"


def _loop_header(loop: Loop, counter_type: str) -> str:
    """Bounds are printed without subtractions that would wrap in an unsigned type."""
    counter, lower = loop.counter, _clamped(loop.lower)
    if loop.is_reversed and counter_type in ("int", "long"):
        last = _affine(loop.uppers[0] - 1)
        return f"{counter_type} {counter} = {last}; {counter} >= {lower}; {counter}--"
    if loop.is_reversed:
        return f"{counter_type} {counter} = {_clamped(loop.uppers[0])}; {counter}-- > {lower};"
    tests = []
    for upper in loop.uppers:
        positive, negative = upper.split()
        tests.append(f"{_affine(Affine.of(counter) + negative)} < {_affine(positive)}")
    advance = f"{counter}++" if loop.step == 1 else f"{counter} += {loop.step}"
    if loop.step_source:
        advance = f"{counter} += {loop.step_source} % {loop.step} + 1"
    return f"{counter_type} {counter} = {lower}; {' && '.join(tests)}; {advance}"


def _clamped(value: Affine) -> str:
    positive, negative = value.split()
    if negative == Affine():
        return _affine(value)
    return f"({_affine(positive)} > {_affine(negative)} ? {_affine(value)} : 0)"


def _affine(value: Affine) -> str:
    def terms(part: Affine) -> list[str]:
        names = [name if factor == 1 else f"{factor} * {name}" for name, factor in part.terms]
        return names + [str(part.constant)] * bool(part.constant)

    positive, negative = value.split()
    return " - ".join([" + ".join(terms(positive)) or "0", *terms(negative)])


def _condition(condition: Affine | Divided | Compare) -> str:
    if isinstance(condition, Affine):
        return " >= ".join(_affine(part) for part in condition.split())
    if isinstance(condition, Divided):
        return f"{_subscript(condition)} == 0"
    type_ = condition.left.type
    cast = "" if is_float(type_) else f"(int{width(type_)}_t)"
    sides = (f"{cast}{_expression(side)}" for side in (condition.left, condition.right))
    return f" {condition.operator} ".join(sides)


def _subscript(subscript: Affine | Divided | Expression) -> str:
    if isinstance(subscript, Affine):
        text = _affine(subscript)
        return f"({text})" if " " in text else text
    if isinstance(subscript, Divided):
        return f"({_subscript(subscript.value)} {subscript.operator} {subscript.divisor})"
    return f"(int)({_expression(subscript)} & {INDIRECT_EXTENT - 1})"


def _element(element: Element) -> str:
    name, layout = element.array.name, element.array.layout
    subscripts = [_subscript(subscript) for subscript in element.subscripts]
    if layout not in ("flat", "square", "struct"):
        return name + "".join(f"[{subscript}]" for subscript in subscripts)
    index = subscripts[0]
    for dim, subscript in enumerate(subscripts[1:], 1):
        pitch = {"flat": f"{name}d{dim}", "square": PARAMETERS[0]}.get(
            layout, f"{name}->size[{dim}]"
        )
        index = f"{index if dim == 1 else f'({index})'} * {pitch} + {subscript}"
    base = name if layout != "struct" else f"(({_type(element.type)} *){name}->data)"
    return f"{base}[{index}{' - 1' * element.is_folded}]"


def _expression(value: Expression) -> str:
    match value:
        case Constant(type_, number):
            suffix = {"f32": "f", "f64": "", "u32": "u", "u64": "ul"}[type_]
            return f"{float(number) if is_float(type_) else number}{suffix}"
        case Scalar(_, name):
            return name
        case Counter(type_, name):
            return f"({_type(type_)}){name}"
        case Element():
            return _element(value)
        case Operation(type_, "convert", (operand,)):
            return f"({_type(type_)}){_expression(operand)}"
        case Operation(type_, "abs" | "sqrt" as operator, (operand,)):
            function = {"abs": "fabs", "sqrt": "sqrt"}[operator] + "f" * (type_ == "f32")
            return f"{function}({_expression(operand)})"
        case Operation(_, "select", (left, right, chosen, other)):
            test = _condition(Compare(left, right))
            return f"({test} ? {_expression(chosen)} : {_expression(other)})"
    return f"({f' {value.operator} '.join(_expression(operand) for operand in value.operands)})"
