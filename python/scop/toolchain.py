"""The programs and plugins that come with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def scop_opt() -> Path:
    """The driver."""
    return _PACKAGE / "bin/scop-opt"


def llvm_plugin() -> Path:
    """The pass plugin for clang, flang and opt."""
    return _PACKAGE / "lib/ScopLLVMPlugin.so"


def mlir_plugin() -> Path:
    """The dialect and pass plugin for mlir-opt."""
    return _PACKAGE / "lib/ScopMLIRPlugin.so"


def cmake_dir() -> Path:
    """The directory in which `find_package(Scop)` finds the package."""
    return _PACKAGE / "lib/cmake/Scop"


def clang_flags(*, parallel: bool = False) -> list[str]:
    """What to add to `clang-22 -O3` to turn Scop on."""
    threads = ["-fopenmp", "-mllvm", "-scop-parallel"] if parallel else []
    return [f"-fpass-plugin={llvm_plugin()}", *threads]
