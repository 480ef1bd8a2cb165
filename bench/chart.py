#!/usr/bin/env python3
"""Draws the speed-ups in a file that `run.py --json` wrote, as SVG on standard output."""

import json
import math
import sys
from html import escape
from pathlib import Path

from report import Measurement, Result

_LEFT, _TOP, _ROW, _OCTAVE, _OCTAVES = 170, 46, 13, 64, 8


def _x(speedup: float) -> float:
    return _LEFT + _OCTAVE * (math.log2(speedup) + 1)


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def draw(speedups: dict[str, float]) -> str:
    """Return one bar for each kernel, from 1x on a logarithmic axis."""
    width, height = _LEFT + _OCTAVE * _OCTAVES + 40, _TOP + _ROW * len(speedups) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="10">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(_LEFT, 16, "Scop's speed-up over the best peer for each kernel, on one thread"),
    ]
    for tick in (2.0**power for power in range(-1, _OCTAVES)):
        parts.append(f'<path d="M{_x(tick):.0f} {_TOP - 6}V{height - 6}" stroke="#ddd"/>')
        parts.append(_text(_x(tick), _TOP - 10, f"{tick:g}x", "middle"))
    for row, (kernel, speedup) in enumerate(sorted(speedups.items(), key=lambda s: -s[1])):
        y = _TOP + _ROW * row + 5
        colour = "#2a6fb0" if speedup >= 1 else "#c0392b"
        parts += [
            _text(_LEFT - 8, y + 3, kernel, "end"),
            f'<path d="M{_x(1):.0f} {y}H{_x(speedup):.0f}" stroke="{colour}" stroke-width="9"/>',
            _text(_x(max(speedup, 1)) + 4, y + 3, f"{speedup:.1f}"),
        ]
    return "\n".join([*parts, "</svg>"])


def main() -> None:
    speedups = {}
    for entry in json.loads(Path(sys.argv[1]).read_text()):
        times = {name: Measurement(**fields) for name, fields in entry["measurements"].items()}
        if speedup := Result(entry["family"], entry["kernel"], times).speedup("best peer"):
            speedups[entry["kernel"]] = speedup
    print(draw(speedups))


if __name__ == "__main__":
    main()
