"""The exceptions, and the source locations that they carry."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

RawLocation = tuple[str, int, int] | None


class Location(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


def to_location(raw: RawLocation) -> Location | None:
    return Location(*raw) if raw else None


class ScopError(Exception):
    """The base of all of Scop's exceptions."""

    def __init__(self, message: str, location: RawLocation = None) -> None:
        super().__init__(message, location)
        self.message = message
        self.location = to_location(location)

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


class ParseError(ScopError):
    """The source or the IR is not valid."""


class PassError(ScopError):
    """A pipeline does not parse, or has failed. The module is as it was."""


class IllegalTransform(ScopError):
    """A step would change the results, or cannot be done. The region is as it was."""


class StaleHandle(ScopError, LookupError):
    """What a handle or a name stands for is not there, or no longer."""


class CompileError(ScopError):
    """A function cannot be compiled, or cannot be called from Python."""


class ArgumentError(ScopError, TypeError, ValueError):
    """An argument does not fit the kernel."""


class Mismatch(ScopError, AssertionError):
    """Two kernels gave different bits."""


def import_extra(name: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to get it."""
    try:
        return import_module(name)
    except ImportError as error:
        package = name.partition(".")[0]
        raise ImportError(f"this needs the extra scop[{extra}]: pip install {package}") from error
