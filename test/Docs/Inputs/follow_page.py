"""Follow a page of the manual in the current directory, as a reader would.

A block that opens with a file's name is saved, and a shell block is run. The lines of a text block
must appear, in their order, within what the last shell block printed.
"""

import re
import subprocess
import sys
from pathlib import Path

output = ""
page = Path(sys.argv[1]).read_text()
for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
    if name := re.match(r"// (\w+\.\w+)\n", block):
        Path(name[1]).write_text(block)
    elif language == "sh":
        shell = ["bash", "-e", "-o", "pipefail", "-c", f"exec 2>&1\n{block}"]
        done = subprocess.run(shell, stdout=subprocess.PIPE, text=True, check=False)
        output = done.stdout
        if done.returncode != 0:
            sys.exit(f"{block}fails:\n{output}")
    elif language == "text":
        for line in block.splitlines():
            _, found, rest = output.partition(line.strip())
            if not found:
                sys.exit(f"no '{line.strip()}' in:\n{output}")
            output = rest
        print("output as shown")
