# ruff: noqa: F821
import os
import shlex
import shutil
import sys
from pathlib import Path

import lit.formats

build = Path(config.scop_build_dir)
libraries = Path(config.llvm_library_dir)

config.name = "Scop"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".c", ".cpp", ".f90", ".ll", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), os.environ["PATH"], str(libraries.parent / "bin")]
)

if shutil.which("qemu-aarch64") and Path("/usr/aarch64-linux-gnu/lib/libc.a").exists():
    config.available_features.add("emulated-aarch64")

if config.sanitizer_runtime:
    # LLVM's libraries are not instrumented, so they neither mark containers nor unpoison what
    # they allocate. isl leaks when it runs out of operations, and compilers do at exit.
    config.environment["ASAN_OPTIONS"] = (
        "detect_container_overflow=0:allow_user_poisoning=0:detect_leaks=0:abort_on_error=1"
    )
    config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:abort_on_error=1"

runner_libraries = ",".join(
    str(libraries / f"libmlir_{name}_utils.so") for name in ("runner", "c_runner")
)
config.substitutions += [
    (name, shlex.quote(str(value)))
    for name, value in {
        "%scop_plugin": build / "lib/ScopLLVMPlugin.so",
        "%scop_build": build,
        "%llvm_prefix": libraries.parent,
        "%mlir_plugin": build / "lib/ScopMLIRPlugin.so",
        "%runner_libs": f"--shared-libs={runner_libraries}",
        "%cxx": config.cxx,
        "%python": sys.executable,
    }.items()
]
