"""`python -m scop`: prints what a build needs in order to use this package's plugins."""

import argparse
import os
import shlex
import sys

from . import toolchain


def run_scop_opt() -> None:
    os.execv(toolchain.scop_opt(), ["scop-opt", *sys.argv[1:]])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scop", description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--flags", action="store_true", help="flags for clang-22 and flang-22")
    choice.add_argument("--llvm-plugin", action="store_true", help="the plugin for opt-22")
    choice.add_argument("--mlir-plugin", action="store_true", help="the plugin for mlir-opt-22")
    choice.add_argument("--cmake-dir", action="store_true", help="the value for Scop_DIR")
    parser.add_argument("--parallel", action="store_true", help="with --flags: use threads")
    arguments = parser.parse_args()
    if arguments.flags:
        print(shlex.join(toolchain.clang_flags(parallel=arguments.parallel)))
    elif arguments.llvm_plugin:
        print(toolchain.llvm_plugin())
    elif arguments.mlir_plugin:
        print(toolchain.mlir_plugin())
    else:
        print(toolchain.cmake_dir())


if __name__ == "__main__":
    main()
