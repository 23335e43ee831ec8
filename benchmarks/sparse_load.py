#!/usr/bin/env python3
"""Prints the time and memory that a first run of SpMV takes, for Matrix Market files of growing size in random order.

That run reads, sorts and packs the file, evaluates the expression, and checks and times the kernel.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import bench_run_parser, parse_with_bin

SUITE = """
[[kernel]]
name = "spmv"
kind = "taco"
expression = "y(i) = A(i,j) * x(j)"
tensors.A = { format = "csr", file = "a.mtx" }
"""
MATRIX = """BEGIN {
    print "%%MatrixMarket matrix coordinate real general"
    print n, n, 10 * n
    for (i = 0; i < 10 * n; i++) printf "%d %d %.6f\\n", 1 + int(rand() * n), 1 + int(rand() * n), rand()
}"""


def first_run(program: Path, folder: Path, nonzeros: int) -> tuple[float, int]:
    """Gives the seconds, and the bytes of the largest process."""
    with (folder / "a.mtx").open("w") as file:
        subprocess.run(["awk", "-v", f"n={nonzeros // 10}", MATRIX], stdout=file, check=True)
    start = time.perf_counter()
    command: list[str | Path] = [program, folder, "--time", "1ms", "--strict", "--data", folder / "data"]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=sys.stderr).pid, 0)
    if status:
        sys.exit("bench-run failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def main() -> None:
    program = parse_with_bin(bench_run_parser(__doc__)).bin / "bench-run"
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "suite.toml").write_text(SUITE)
        first_run(program, Path(scratch), 100)  # compiles the kernel
        print("| Non-zeros | Time | Memory | For each non-zero |\n|--:|--:|--:|--:|")
        for nonzeros in (10**6, 3 * 10**6, 10**7):
            seconds, size = first_run(program, Path(scratch), nonzeros)
            each = f"{seconds / nonzeros * 1e6:.2f} µs, {size / nonzeros:.0f} B"
            print(f"| {nonzeros:,} | {seconds:.1f} s | {size / 1e6:.0f} MB | {each} |")


if __name__ == "__main__":
    main()
