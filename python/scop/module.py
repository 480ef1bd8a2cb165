"""A program: its regions, passes over it, and its compiled functions."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _core
from .errors import CompileError, Location, to_location
from .measure import compare
from .region import Region


@dataclass(frozen=True, repr=False)
class Remark:
    """What a pass did (`passed`), declined (`missed`) or counted (`analysis`)."""

    kind: str
    category: str
    name: str
    location: Location | None
    #: Keys such as "Reason" and "Suggestion", or the names of counts.
    details: tuple[tuple[str, str], ...]

    @property
    def message(self) -> str:
        prose = ("Remark", "Reason", "Suggestion")
        return "; ".join(text if key in prose else f"{key}: {text}" for key, text in self.details)

    def __repr__(self) -> str:
        place = f"{self.location}: " if self.location else ""
        return f"<{place}{self.kind} {self.category} {self.name}: {self.message}>"


class Module:
    """An MLIR module, as `scop.load` and `scop.parse` make it. Methods change it in place."""

    def __init__(self, core: _core.Module, source: _core.Module, *, column_major: bool) -> None:
        self._core = core
        self._source = source
        self._column_major = column_major
        #: Of all the passes run so far.
        self.remarks: list[Remark] = []

    def __str__(self) -> str:
        return self._core.print(False)

    def __repr__(self) -> str:
        return f"<scop.Module functions={self.functions} regions={len(self.regions)}>"

    def copy(self) -> "Module":
        """A module that can be changed without changing this one."""
        other = Module(self._core.copy(), self._source, column_major=self._column_major)
        other.remarks = list(self.remarks)
        return other

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> "Module":
        return self.copy()

    @property
    def original(self) -> "Module":
        """A copy of the module as it was read, before any pass."""
        return Module(self._source.copy(), self._source, column_major=self._column_major)

    @property
    def regions(self) -> list[Region]:
        return [Region(self, key) for key in self._core.region_keys()]

    @property
    def functions(self) -> list[str]:
        """The source names of the functions that can be compiled."""
        return [name for _, name in self._core.functions()]

    def run(self, pipeline: str) -> list[Remark]:
        """Run passes, written as for `--pass-pipeline`, and return their remarks."""
        remarks = [
            Remark(kind, category, name, to_location(location), tuple(details))
            for kind, category, name, location, details in self._core.run(pipeline)
        ]
        self.remarks += remarks
        return remarks

    def optimize(self, **options: int) -> list[Remark]:
        """Run the optimizer up to lowering, so that its regions can be inspected.

        The options are those of `--scop-optimize`, such as `parallel=True` or `vector_bits=128`.
        """
        text = " ".join(f"{name.replace('_', '-')}={int(value)}" for name, value in options.items())
        return self.run(f"scop-plan{{{text}}}")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write IR for `scop-opt` and `scop.load`, which check a schedule edited in it."""
        Path(path).write_text(self._core.print(True), "utf-8")

    def _find_symbol(self, function: str | None) -> str:
        known = self._core.functions()
        if function is None:
            nested = {region.function for region in self.regions}
            found = [symbol for symbol, _ in known if symbol in nested or len(known) == 1]
            found = [symbol for symbol in found if symbol != "main"] or found
        else:
            # Fortran adds an underscore, and the name of the module if there is one.
            found = [symbol for symbol, name in known if function in (symbol, name)] or [
                symbol
                for symbol, _ in known
                if symbol == f"{function}_" or symbol.endswith(f"P{function}")
            ]
        if len(found) != 1:
            names = self.functions if len(set(self.functions)) == len(known) else dict(known)
            raise CompileError(f"name one of the functions {', '.join(names)}")
        return found[0]

    def compile(self, function: str | None = None, *, check_bounds: bool = True) -> _core.Kernel:
        """Compile a function for this machine; by default the only one, or the one with regions.

        With `check_bounds`, a call raises rather than let a nest leave its arrays.
        """
        return self._core.compile(self._find_symbol(function), check_bounds, self._column_major)

    def check(self, *arguments: Any, function: str | None = None) -> None:
        """Raise `Mismatch` unless the function gives the same bits as the original does."""
        kernel = self.compile(function)
        compare(self.original.compile(kernel.name), kernel, *arguments)
