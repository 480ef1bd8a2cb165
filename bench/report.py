"""Turns measurements into Markdown tables."""

from __future__ import annotations

import statistics
from dataclasses import dataclass, field

from compilers import CONTENDERS, PEERS, YARDSTICKS

# These families are all matrix products and their kin, so the others also get a mean alone.
_PRODUCT_FAMILIES = ("products", "styles")
_RIVALS = ("clang", "polly", "best peer", *YARDSTICKS)


@dataclass(frozen=True)
class Measurement:
    """One kernel as one contender built it."""

    seconds: float
    bits: str
    compile_seconds: float
    # Run-time tests passed and made, if Scop was asked to report them.
    tests: tuple[int, int] | None = None


@dataclass
class Result:
    """One kernel under every contender."""

    family: str
    kernel: str
    measurements: dict[str, Measurement] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    def speedup(self, rival: str) -> float | None:
        """Return how many times faster Scop is than a contender, or than the best peer."""
        names = PEERS if rival == "best peer" else (rival,)
        times = [self.measurements[name].seconds for name in names if name in self.measurements]
        scop = self.measurements.get("scop")
        return min(times) / scop.seconds if scop and times else None

    def has_same_bits(self, contender: str = "scop") -> bool | None:
        """Return whether a contender's output is clang's, or None if either is missing."""
        if not {contender, "clang"} <= self.measurements.keys():
            return None
        return self.measurements[contender].bits == self.measurements["clang"].bits


def format_report(results: list[Result]) -> str:
    """Return the tables of run times, geometric means and compile times."""
    names = [n for n in CONTENDERS if any(n in r.measurements or n in r.errors for r in results)]
    rivals = [rival for rival in _RIVALS if any(r.speedup(rival) for r in results)]
    times = _run_times(results, names, rivals)
    sections = [("Run time (~: other bits than clang's), and Scop's speed-up", times)]
    if rivals and len(results) > 1:
        sections.append(("Geometric mean of Scop's speed-up", _means(results, rivals)))
    sections.append(("Compile time in seconds", _compile_times(results, names)))
    return "\n\n".join(f"### {title}\n\n{_table(rows)}" for title, rows in sections)


def _run_times(results: list[Result], names: list[str], rivals: list[str]) -> list[list[str]]:
    rows = [["kernel", *names, *(f"vs {rival}" for rival in rivals), "bits", "tests passed"]]
    for result in results:
        scop = result.measurements.get("scop")
        rows.append(
            [
                result.kernel,
                *(_time_cell(result, name) for name in names),
                *(_ratio(result.speedup(rival)) for rival in rivals),
                {None: "", True: "same", False: "DIFFERENT"}[result.has_same_bits()],
                f"{scop.tests[0]} of {scop.tests[1]}" if scop and scop.tests else "",
            ]
        )
    return rows


def _means(results: list[Result], rivals: list[str]) -> list[list[str]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.family, []).append(result)
    others = [result for result in results if result.family not in _PRODUCT_FAMILIES]
    if len(groups) > 1:
        if 0 < len(others) < len(results):
            groups["all but products and styles"] = others
        groups["all"] = results
    rows = [["family", "kernels", *(f"vs {rival}" for rival in rivals)]]
    for label, members in groups.items():
        rows.append([label, str(len(members)), *(_mean(members, rival) for rival in rivals)])
    return rows


def _mean(results: list[Result], rival: str) -> str:
    ratios = [ratio for result in results if (ratio := result.speedup(rival))]
    if not ratios:
        return ""
    count = "" if len(ratios) == len(results) else f" (of {len(ratios)})"
    return _ratio(statistics.geometric_mean(ratios)) + count


def _compile_times(results: list[Result], names: list[str]) -> list[list[str]]:
    compilers = [name for name in names if name not in YARDSTICKS]
    rows = [["kernel", *compilers]]
    for result in results:
        found = [result.measurements.get(name) for name in compilers]
        rows.append([result.kernel, *(f"{m.compile_seconds:.2f}" if m else "" for m in found)])
    return rows


def _time_cell(result: Result, name: str) -> str:
    if name not in result.measurements:
        return "failed" if name in result.errors else ""
    seconds = result.measurements[name].seconds
    mark = "~" if name != "roofline" and result.has_same_bits(name) is False else ""
    if seconds < 1e-6:
        return f"{mark}{seconds * 1e9:.1f} ns"
    return f"{mark}{seconds * 1e6:.1f} us" if seconds < 1e-3 else f"{mark}{seconds * 1e3:.1f} ms"


def _ratio(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}x"


def _table(rows: list[list[str]]) -> str:
    """Lay out rows under their first one, leaving out the columns that are empty."""
    columns = []
    for index, (title, *cells) in enumerate(zip(*rows, strict=True)):
        if not any(cells):
            continue
        width = max(len(cell) for cell in (title, *cells))
        align, rule = (str.rjust, "-" * (width - 1) + ":") if index else (str.ljust, "-" * width)
        columns.append([align(cell, width) for cell in (title, rule, *cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))
