#!/usr/bin/env python3
"""Prints what bench-run reads for an empty kernel, and what a cached case costs beyond its measuring time.

Each case is a build of its own with a reference check, and is measured for 1 ms. In a repository it has an anchor.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from peers import ROOT, bench_run_parser, parse_with_bin

CASE_SECONDS = 0.001

SOURCE = """\
void add(const float *x, float *y) { for (int i = 0; i < 16; i++) y[i] = x[i] + K; }
"""
REFERENCE = """\
void reference(const float *x, float *y) { for (int i = 15; i >= 0; i--) y[i] = K + x[i]; }
"""
SUITE = """\
name = "overhead"

[[kernel]]
name = "add"
source = "add.c"
cflags = ["-DK={k}"]
params = { k = %s }
args = [
  { name = "x", type = "float32", shape = [16] },
  { name = "y", type = "float32", shape = [16], role = "out" },
]
check = { source = "reference.c", symbol = "reference" }
"""

Case = dict[str, Any]


def call(command: Sequence[str | Path]) -> None:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")


def bench_run(program: Path, suite: Path, scratch: Path, seconds: float) -> tuple[list[Case], float]:
    """The cases, and the wall time of the whole command."""
    run_file = scratch / "run.json"
    start = time.perf_counter()
    call([program, suite, "--time", f"{seconds:g}s", "--json", run_file, "--data", scratch / "data"])
    wall = time.perf_counter() - start
    return json.loads(run_file.read_text())["cases"], wall


def write_suite(folder: Path, count: int) -> None:
    folder.mkdir()
    (folder / "add.c").write_text(SOURCE)
    (folder / "reference.c").write_text(REFERENCE)
    (folder / "suite.toml").write_text(SUITE % list(range(count)))


def commit(repo: Path) -> None:
    settings = ["-c", "user.name=overhead", "-c", "user.email=overhead@example.invalid", "-c", "commit.gpgsign=false"]
    call(["git", "-C", repo, "add", "."])
    call(["git", "-C", repo, *settings, "commit", "--allow-empty", "--message", "Change no kernel"])


def print_row(program: Path, suite: Path, scratch: Path, title: str) -> None:
    cases, wall = bench_run(program, suite, scratch, CASE_SECONDS)
    anchored = sum("comparison" in case for case in cases)
    processes = statistics.median(case["sampling"]["processes"] for case in cases)
    beyond = wall / len(cases) - CASE_SECONDS
    print(f"| {title} | {len(cases)} | {anchored} | {processes:g} | {wall:.1f} s | {beyond * 1e3:.1f} ms |", flush=True)


def measure(program: Path, scratch: Path, count: int) -> None:
    (empty,), _ = bench_run(program, ROOT / "benchmarks/verdicts/kernels/empty", scratch, 1)
    print(f"An empty kernel reads {empty['metrics']['time']['value'] * 1e9:.2f} ns.\n")
    suite = scratch / "suite"
    write_suite(suite, count)
    print(f"Building {count} cases", file=sys.stderr)
    bench_run(program, suite, scratch, CASE_SECONDS)
    print("| Cached cases | Count | With an anchor | Processes a case | Wall time | A case, beyond its 1 ms |")
    print("|---|--:|--:|--:|--:|--:|")
    print_row(program, suite, scratch, "Outside a repository")
    call(["git", "init", "--initial-branch", "main", suite])
    commit(suite)
    bench_run(program, suite, scratch, CASE_SECONDS)  # sets the anchors
    commit(suite)
    print_row(program, suite, scratch, "In a repository, at the next commit")


def main() -> None:
    parser = bench_run_parser(__doc__)
    parser.add_argument("--cases", type=int, default=1000, help="how many cases (default: 1000)")
    options = parse_with_bin(parser)
    if options.cases < 1:
        parser.error("--cases must be at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.bin / "bench-run", Path(scratch), options.cases)


if __name__ == "__main__":
    main()
