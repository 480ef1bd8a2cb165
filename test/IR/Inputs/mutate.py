"""Fuzz the dialect's text: mutate.py FIRST_SEED COUNT FILE...

Each seed makes a few edits to one function of the files. The parser and the verifier must accept or
refuse the result, and whatever they accept must survive every pass. A failure prints its input.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

SECONDS = 60
BATCH = 25
SEPARATOR = "\n// -----\n"
PASSES = (
    "--scop-describe --scop-print-loops --scop-mark-reductions --scop-to-llvm",
    "--scop-simplify",
    "--scop-forward",
    "--scop-delicm",
    "--scop-split",
    "--scop-expand --scop-contract",
    "--scop-schedule=force --scop-lower",
    "--scop-optimize=parallel",
)
# A token is replaced by another of its kind, so that many mutants still parse.
KINDS = {
    r"(?<![\w.%^])\d+(?![\w.])": "0 1 2 3 -1 64 4294967296 9223372036854775807",
    r"(?<![\w.%])[ijkn](?![\w\"])": "i j k n 0 2i -j (n-i) (i+j) floor(i/2) (i%3)",
    r"(?<= )(?:<=?|>=?|!=)(?= )": "< <= > >= = !=",
    r"\b(?:and|or)\b": "and or",
    r"\b[fi](?:1|8|32|64)\b": "f32 f64 i1 i8 i32 i64 i128 index vector<2xf64> !llvm.ptr",
    r"\bloop\b": "loop loop~parallel loop~vector(4) loop~jam(2) loop~vector(2)~jam(3)",
}


def mutate(text: str, choose: random.Random) -> str:
    if choose.random() < 0.25:
        lines = text.split("\n")
        source, target = (choose.randrange(1, len(lines) - 1) for _ in range(2))
        line = lines[source] if choose.random() < 0.3 else lines.pop(source)
        if choose.random() < 0.5:
            lines.insert(target, line)
        return "\n".join(lines)
    if choose.random() < 0.05:
        at = choose.randrange(len(text))
        return text[:at] + choose.choice('{}[]()<>":,;-%') + text[at + choose.randrange(2) :]
    kinds = {**KINDS, r"%\w+": " ".join(re.findall(r"%\w+", text)) or "%x"}
    pattern = choose.choice(list(kinds))
    if not (tokens := list(re.finditer(pattern, text))):
        return text
    token = choose.choice(tokens)
    replacement = choose.choice(kinds[pattern].split()).replace("~", " ")
    return text[: token.start()] + replacement + text[token.end() :]


def uses_unknown_value(text: str) -> bool:
    """Whether a value is used outside the scope of its definition.

    MLIR's parser binds such a use to a later definition. If a later block of that region
    then fails to parse, it writes to freed memory, as it does in upstream's own dialects.
    """
    scopes: list[set[str]] = [set()]
    results: list[str] = []
    tokens = r'"[^"\n]*"|[{}\n]|(%\w+)(:|(?:, %\w+)* =)?'
    for token in re.finditer(tokens, text):
        if token[2]:
            results += re.findall(r"%\w+", token[0])
        elif token[1] and not any(token[1] in scope for scope in scopes):
            return True
        elif token[0] in "{\n":
            scopes[-1].update(results)
            results = []
            scopes += [set()] * (token[0] == "{")
        elif token[0] == "}" and len(scopes) > 1:
            scopes.pop()
    return False


def make_mutant(functions: list[str], seed: int) -> str:
    choose = random.Random(seed)
    text = original = choose.choice(functions)
    while text == original or choose.random() < 0.3:
        if not uses_unknown_value(mutant := mutate(text, choose)):
            text = mutant
    return text


def run(modules: list[str], flags: str) -> str:
    """Return what is printed for the modules that get no error. Exit at a crash or a hang."""
    command = ["scop-opt", "--split-input-file", *flags.split()]
    try:
        result = subprocess.run(
            command,
            input=SEPARATOR.join(modules),
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS,
        )
        if result.returncode in (0, 1) and "LLVM ERROR" not in result.stderr:
            return result.stdout
        problem = f"ends with {result.returncode}:\n{result.stderr}"
    except subprocess.TimeoutExpired:
        problem = "does not end"
    if len(modules) > 1:
        for module in modules:
            run([module], flags)
    sys.exit(f"scop-opt {flags} {problem}\n{SEPARATOR.join(modules)}")


def read_functions(path: str) -> list[str]:
    text = re.sub(r" *//.*\n", "\n", Path(path).read_text())
    functions = re.findall(r"^func\.func @.*?^}$", text, re.MULTILINE | re.DOTALL)
    return [text for text in functions if "scop.region" in text and not uses_unknown_value(text)]


def main(first: str, count: str, *paths: str) -> None:
    functions = [function for path in paths for function in read_functions(path)]
    seeds = range(int(first), int(first) + int(count))
    verified = 0
    for start in range(0, len(seeds), BATCH):
        printed = run([make_mutant(functions, seed) for seed in seeds[start : start + BATCH]], "")
        modules = [module for module in printed.split("// -----") if "scop.region" in module]
        verified += len(modules)
        for flags in PASSES:
            run(modules, flags)
    print(f"{verified} mutants verified and survived, {len(seeds) - verified} were refused")


if __name__ == "__main__":
    main(*sys.argv[1:])
