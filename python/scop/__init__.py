"""Inspect, transform, run and measure loop nests. Start with `load` or `parse`."""

from . import plot
from ._build import VERSION as __version__  # noqa: F401
from ._core import Kernel
from .errors import (
    ArgumentError,
    CompileError,
    IllegalTransform,
    Location,
    Mismatch,
    ParseError,
    PassError,
    ScopError,
    StaleHandle,
)
from .frontend import load, parse
from .isl import Map, Set
from .measure import Timings, benchmark, compare
from .model import Access, Array, Dependence, Lifetime, Loop, Reduction, Scalar, Statement
from .module import Module, Remark
from .region import Region
from .toolchain import clang_flags, cmake_dir, llvm_plugin, mlir_plugin, scop_opt
from .tuning import Trial, Tuning, autotune

__all__ = [
    "Access",
    "ArgumentError",
    "Array",
    "CompileError",
    "Dependence",
    "IllegalTransform",
    "Kernel",
    "Lifetime",
    "Location",
    "Loop",
    "Map",
    "Mismatch",
    "Module",
    "ParseError",
    "PassError",
    "Reduction",
    "Region",
    "Remark",
    "Scalar",
    "ScopError",
    "Set",
    "StaleHandle",
    "Statement",
    "Timings",
    "Trial",
    "Tuning",
    "autotune",
    "benchmark",
    "clang_flags",
    "cmake_dir",
    "compare",
    "llvm_plugin",
    "load",
    "mlir_plugin",
    "parse",
    "plot",
    "scop_opt",
]
