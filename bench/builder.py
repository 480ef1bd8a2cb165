"""Compiles kernels and links them with the harness, reusing what has not changed."""

from __future__ import annotations

import functools
import hashlib
import resource
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from compilers import Pipe, Recipe, driver_for
from suite import BENCH_DIR

_TIMEOUT_SECONDS = 180
# The symbol of a function named `kernel`, where that is not its name.
_SYMBOLS = {".f90": "kernel_", ".mlir": "_mlir_ciface_kernel"}


class StepError(Exception):
    """A compiler or a benchmark program failed."""


@dataclass(frozen=True)
class Program:
    """A kernel linked with the harness, and the CPU time that compiling the kernel took."""

    path: Path
    compile_seconds: float


def run_step(
    command: list[str], stdin: str = "", env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Run a command; raise StepError if it fails or hangs."""
    try:
        done = subprocess.run(
            command,
            input=stdin,
            env=env,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise StepError(str(error)) from error
    if done.returncode != 0:
        raise StepError(f"{shlex.join(command)}: status {done.returncode}\n{done.stderr[:2000]}")
    return done


class Builder:
    """Keeps programs in a directory, under a digest of what they were built from."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._headers = sorted(BENCH_DIR.glob("*/*.h"))
        directory.mkdir(parents=True, exist_ok=True)

    def build(self, recipe: Recipe, contender: str) -> Program:
        """Build a kernel. Scop's is never reused, as Scop is what changes between runs."""
        path = self._directory / f"{recipe.source.stem}.{contender}"
        if contender == "scop":
            kernel = path.with_name(f"{path.name}.o")
            seconds = _compile(recipe.pipe, kernel)
        else:
            kernel, seconds = self._compile_cached(recipe.pipe, recipe.source)
        run_step([*self._linker(recipe, contender), str(kernel), "-o", str(path)])
        return Program(path, seconds)

    def _linker(self, recipe: Recipe, contender: str) -> list[str]:
        suffix = recipe.source.suffix
        alias = f"-Wl,--defsym=kernelEntry={_SYMBOLS.get(suffix, 'kernel')}"
        inputs = [*self._harness, alias, *recipe.libraries, "-lstdc++", "-lm"]
        if suffix != ".f90":
            return ["clang-22", "-fuse-ld=lld", *inputs]
        fortran = driver_for(suffix, contender)
        adapter = BENCH_DIR / "harness" / "AssumedShape.f90"
        compiled, _ = self._compile_cached([[*fortran, "-O2", str(adapter)]], adapter)
        # gfortran drops libraries that come before their users.
        return [*fortran, "-Wl,--no-as-needed", str(compiled), *inputs]

    @functools.cached_property
    def _harness(self) -> list[str]:
        sources = sorted([*BENCH_DIR.glob("harness/*.cpp"), *BENCH_DIR.glob("workloads/*.cpp")])
        compiler = ["clang++-22", "-std=c++23", "-O1"]
        return [str(self._compile_cached([[*compiler, str(s)]], s)[0]) for s in sources]

    def _compile_cached(self, pipe: Pipe, source: Path) -> tuple[Path, float]:
        digest = hashlib.sha256(repr((pipe, _version(pipe[-1][0]))).encode())
        for path in [source, *(self._headers if source.suffix == ".cpp" else [])]:
            digest.update(path.read_bytes())
        output = self._directory / f"{source.stem}.{digest.hexdigest()[:12]}.o"
        record = output.with_suffix(".seconds")
        if not record.exists():
            record.write_text(str(_compile(pipe, output)))
        return output, float(record.read_text())


@functools.cache
def _version(compiler: str) -> str:
    return run_step([compiler, "--version"]).stdout


def _compile(pipe: Pipe, output: Path) -> float:
    """Run a pipe into `output`, pass its remarks on, and return the CPU seconds it took."""
    start = _children_seconds()
    text = ""
    for command in [*pipe[:-1], [*pipe[-1], "-c", "-o", str(output)]]:
        done = run_step(command, text)
        text = done.stdout
        sys.stderr.write(done.stderr)
    return _children_seconds() - start


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
