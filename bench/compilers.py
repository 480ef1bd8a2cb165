"""The commands with which each contender turns a kernel into an object file."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from suite import BENCH_DIR, Kernel

PEERS = ("clang", "gcc", "polly", "polly-tuned", "affine-tile", "affine-vector")
# What a kernel is held against, without being compiled from it.
YARDSTICKS = ("openblas", "roofline")
CONTENDERS = (*PEERS, *YARDSTICKS, "scop")

_OPTIMIZE = ["-O3", "-march=native"]
_LLVM_DRIVERS = {
    ".c": ["clang-22", "-std=gnu23"],
    ".cpp": ["clang++-22", "-std=gnu++23"],
    ".f90": ["flang-22"],
}
_GNU_DRIVERS = {".c": ["gcc", "-std=gnu23"], ".cpp": ["g++", "-std=gnu++23"], ".f90": ["gfortran"]}
_EMIT_PLAIN_LOOPS = (
    "-O2 -march=native -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -S -emit-llvm -o -"
).split()
_POLLY = {
    "polly": ["-polly"],
    "polly-tuned": ["-polly", "-polly-vectorizer=stripmine", "-polly-invariant-load-hoisting"],
}
_AFFINE = {
    "affine-tile": ["--affine-loop-tile=tile-size=32"],
    "affine-vector": ["--affine-super-vectorize=virtual-vector-size=8", "--convert-vector-to-scf"],
}
_UPSTREAM_LOWERING = (
    "--expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-vector-to-llvm "
    "--convert-to-llvm --reconcile-unrealized-casts"
).split()
_TO_LLVM_IR = ["mlir-translate-22", "--mlir-to-llvmir"]
_COMPILE_IR = ["clang-22", *_OPTIMIZE, "-Wno-override-module", "-x", "ir", "-"]

Pipe = list[list[str]]


@dataclass(frozen=True)
class Options:
    """What the command line says about how to build."""

    build_dir: Path
    via: str = "plugin"
    threads: int = 1
    plugin_flags: list[str] = field(default_factory=list)
    pass_options: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Recipe:
    """Commands piped into each other; the last still lacks `-c -o OBJECT`."""

    source: Path
    pipe: Pipe
    libraries: tuple[str, ...] = ()


def driver_for(suffix: str, contender: str) -> list[str]:
    """Return the compiler that a contender uses for a source language."""
    return (_GNU_DRIVERS if contender == "gcc" else _LLVM_DRIVERS)[suffix]


def recipe_for(kernel: Kernel, contender: str, options: Options) -> Recipe | None:
    """Return how a contender builds a kernel, or None if it does not apply."""
    if contender == "openblas":
        source = BENCH_DIR / "openblas" / f"{kernel.workload}.c"
        if not source.exists():
            return None
        return Recipe(source, [["clang-22", "-O2", str(source)]], ("-lopenblas",))
    if contender == "roofline":
        source = BENCH_DIR / "roofline" / "Probes.cpp"
        return Recipe(source, [[*_LLVM_DRIVERS[".cpp"], *_OPTIMIZE, str(source)]])
    choose = _scop_pipe if contender == "scop" else _peer_pipe
    pipe = choose(kernel.source, contender, options)
    libraries = ("-fopenmp",) if options.threads > 1 else ()
    return Recipe(kernel.source, pipe, libraries) if pipe else None


def _llvm_options(names: list[str]) -> list[str]:
    return [word for name in names for word in ("-mllvm", name)]


def _peer_pipe(source: Path, contender: str, options: Options) -> Pipe | None:
    polly = _POLLY.get(contender, [])
    if polly and options.threads > 1:
        polly = [*polly, "-polly-parallel", "-polly-omp-backend=LLVM"]
    if source.suffix == ".mlir":
        if contender == "gcc":
            return None
        passes = ["--convert-linalg-to-affine-loops", *_AFFINE.get(contender, [])]
        lower = ["mlir-opt-22", str(source), *passes, *_UPSTREAM_LOWERING]
        return [lower, _TO_LLVM_IR, _COMPILE_IR + _llvm_options(polly)]
    if contender in _AFFINE:
        return None
    return [[*driver_for(source.suffix, contender), *_OPTIMIZE, *_llvm_options(polly), str(source)]]


def _scop_pipe(source: Path, contender: str, options: Options) -> Pipe:
    is_parallel = options.threads > 1
    pass_options = " ".join(options.pass_options + ["parallel"] * is_parallel)
    optimize = [
        str(options.build_dir / "bin" / "scop-opt"),
        f"--scop-optimize={pass_options}" if pass_options else "--scop-optimize",
        "--scop-to-llvm",
    ]
    if source.suffix == ".mlir":
        return [[*optimize, str(source)], _TO_LLVM_IR, _COMPILE_IR]
    driver = driver_for(source.suffix, contender)
    if options.via == "opt":
        emit = [*driver, *_EMIT_PLAIN_LOOPS, str(source)]
        return [emit, ["mlir-translate-22", "--import-llvm"], optimize, _TO_LLVM_IR, _COMPILE_IR]
    flags = [f"-fpass-plugin={options.build_dir / 'lib' / 'ScopLLVMPlugin.so'}"]
    if is_parallel:
        flags += ["-fopenmp", *_llvm_options(["-scop-parallel"])]
    return [[*driver, *_OPTIMIZE, *flags, *options.plugin_flags, str(source)]]
