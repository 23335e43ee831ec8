"""The examples in docs/, as files that a test can run."""

import re

from running import ROOT, write

# A fenced block whose first line is a comment that holds only a file's name.
NAMED_BLOCK = re.compile(r"^```\w+\n((?:#|//|/\*|%) ([\w./-]+\.\w+)(?: \*/)?\n)(.*?)^```$", re.MULTILINE | re.DOTALL)


def write_example(page, folder):
    """Writes the named blocks of docs/PAGE into the folder, without their first lines, and gives the folder."""
    files = {name: body for _, name, body in NAMED_BLOCK.findall((ROOT / "docs" / page).read_text())}
    assert files, f"{page} has no example"
    return write(folder, files)
