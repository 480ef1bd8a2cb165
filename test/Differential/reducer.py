"""Shrinks a kernel for as long as it keeps failing."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any

from program import (
    Affine,
    Assign,
    Constant,
    Divided,
    Element,
    If,
    Jump,
    Kernel,
    Loop,
    Operation,
    Scalar,
    walk,
)

_BUDGET_SECONDS = 60


def reduce(kernel: Kernel, still_fails: Callable[[Kernel], bool]) -> Kernel:
    deadline = time.monotonic() + _BUDGET_SECONDS
    tried = {kernel}
    while True:
        for body in _smaller(kernel.body):
            candidate = replace(kernel, body=body)
            if time.monotonic() > deadline:
                return kernel
            if candidate in tried or not _declares_all_scalars(candidate):
                continue
            tried.add(candidate)
            if still_fails(candidate):
                kernel = candidate
                break
        else:
            return kernel


def _declares_all_scalars(kernel: Kernel) -> bool:
    nodes = list(walk(kernel.body))
    declared = {node.target for node in nodes if isinstance(node, Assign) and node.declares}
    return all(node in declared for node in nodes if isinstance(node, Scalar))


def _smaller(node: Any) -> Iterator[Any]:
    """Yield copies of a node with one part simplified, the largest changes first."""
    if isinstance(node, tuple):
        for index, item in enumerate(node):
            for items in _replacements(item):
                yield (*node[:index], *items, *node[index + 1 :])
        for index, item in enumerate(node):
            for smaller in _smaller(item):
                yield (*node[:index], smaller, *node[index + 1 :])
        return
    if isinstance(node, Operation):
        yield from (operand for operand in node.operands if operand.type == node.type)
        if node.type in ("f32", "f64", "u32", "u64"):
            yield Constant(node.type, 1)
    elif isinstance(node, Loop) and (node.step != 1 or node.is_reversed):
        yield replace(node, step=1, is_reversed=False, step_source="")
    if is_dataclass(node) and not isinstance(node, Affine | Divided | type):
        for part in fields(node):
            for smaller in _smaller(getattr(node, part.name)):
                yield replace(node, **{part.name: smaller})
    if isinstance(node, Element) and not node.is_folded:
        for dim, subscript in enumerate(node.subscripts):
            if subscript != Affine():
                rest = node.subscripts
                yield replace(node, subscripts=(*rest[:dim], Affine(), *rest[dim + 1 :]))


def _replacements(item: object) -> Iterator[tuple[object, ...]]:
    """Yield what a statement could give way to: nothing, or its inside."""
    if isinstance(item, Assign | Loop | If):
        yield ()
    if isinstance(item, If):
        yield item.body
    if isinstance(item, Loop):
        sums = (node for node in walk(item.body) if isinstance(node, tuple | str))
        if item.counter not in sums and not any(isinstance(n, Jump) for n in walk(item)):
            yield item.body
