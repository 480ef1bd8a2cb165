"""Runs the Python blocks of each Markdown file in order."""

import re
import sys
from pathlib import Path

for path in sys.argv[1:]:
    names = {}
    for block in re.findall(r"^```python\n(.*?)^```", Path(path).read_text(), re.M | re.S):
        exec(block, names)
