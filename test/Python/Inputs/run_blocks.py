"""Runs the Python blocks of the manual, and of the pages at the top, in order."""

import re
from pathlib import Path

root = Path(__file__).parents[3]
for path in [*sorted(root.glob("docs/*.md")), *sorted(root.glob("*.md"))]:
    names = {}
    for block in re.findall(r"^```python\n(.*?)^```", path.read_text(), re.M | re.S):
        exec(block, names)
