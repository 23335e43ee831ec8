"""Compiles one kernel of the suite: generate.py KERNEL LIBRARY NAME=INTEGER..."""

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

SKIPPED = 77


def main(kernel: str, library: str, *parameters: str) -> int:
    # A TVM that is there but cannot be imported is a failure, not a skip.
    if importlib.util.find_spec("tvm") is None:
        print("TVM is not installed. Run: bench-install-generator tvm", file=sys.stderr)
        return SKIPPED

    import notebook
    import tuned

    builders: dict[str, Callable[..., Any]] = {
        "add_plain": notebook.add_plain,
        "add_parallel": notebook.add_parallel,
        "matmul_plain": notebook.matmul_plain,
        "matmul_blocked": notebook.matmul_blocked,
        "matmul_tuned": tuned.matmul_tuned,
    }
    values = {name: int(value) for name, value in (parameter.split("=") for parameter in parameters)}
    module = builders[kernel](**values)
    module.export_library(library)
    # Text beside the library is kept with the build, and a change of speed comes with its diff.
    Path(library).with_suffix(".ll").write_text(module.inspect_source("ll"))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
