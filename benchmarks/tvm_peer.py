#!/usr/bin/env python3
"""Times the kernels of suites/tvm with bench-run and with TVM's own time_evaluator, and prints a Markdown table.

Both get the same code, CPUs and thread count. They take turns in the order ABBA, so that drift cancels.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from peers import CACHE, ROOT, Case, bench_run_parser, output_of, parse_with_bin, with_unit

SUITE = ROOT / "suites/tvm"
TVM_PYTHON = CACHE / "generators/tvm/bin/python3"

PLAIN, BLOCKED = "tvm/matmul_plain/n=1024", "tvm/matmul_blocked/n=1024"
# The seconds that the notebook's saved output shows for these two.
NOTEBOOK_GAIN = 3.692298 / 0.391784


@dataclass
class Times:
    """Seconds a call, the median over the rounds."""

    bench_run: float
    time_evaluator: float


def bench_run(options: argparse.Namespace, scratch: Path, pattern: str) -> list[Case]:
    run_file = scratch / "run.json"
    flags = ["--filter", pattern, "--time", options.time, "--json", run_file, "--data", scratch / "data"]
    output_of([options.bin / "bench-run", SUITE, *flags])
    cases: list[Case] = json.loads(run_file.read_text())["cases"]
    return cases


def generate(case: Case, library: Path) -> None:
    kernel = case["id"].split("/")[1]
    values = [f"{name}={value}" for name, value in case["params"].items() if name in ("n", "block")]
    output_of([TVM_PYTHON, SUITE / "generate.py", kernel, library, *values])


def time_evaluator(case: Case, library: Path) -> float:
    rank = 2 if "/matmul_" in case["id"] else 1
    shape = ",".join([str(case["params"]["n"])] * rank)
    cpus = ",".join(map(str, case["placement"]["cpus"]))
    # NumPy's own OpenBLAS would start threads that spin beside TVM's.
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return float(output_of([TVM_PYTHON, ROOT / "benchmarks/tvm_time_evaluator.py", library, cpus, shape], env))


def measure(options: argparse.Namespace, scratch: Path, case: Case) -> Times:
    print(f"Measuring {case['id']}", file=sys.stderr)
    library = scratch / "kernel.so"
    generate(case, library)
    ours: list[float] = []
    theirs: list[float] = []
    for turn in range(2 * options.rounds):
        if turn % 4 in (0, 3):
            # An id as a filter also selects the cases that add parameters to it.
            (again,) = (found for found in bench_run(options, scratch, case["id"]) if found["id"] == case["id"])
            ours.append(again["metrics"]["time"]["value"])
        else:
            theirs.append(time_evaluator(case, library))
    return Times(statistics.median(ours), statistics.median(theirs))


def print_table(cases: list[Case], times: dict[str, Times]) -> None:
    print("| Case | Threads | `bench-run` | `time_evaluator` | Ratio |")
    print("|---|--:|--:|--:|--:|")
    for case in cases:
        ours, theirs = times[case["id"]].bench_run, times[case["id"]].time_evaluator
        threads = len(case["placement"]["cpus"])
        print(f"| `{case['id']}` | {threads} | {with_unit(ours)} | {with_unit(theirs)} | {ours / theirs:.3f} |")


def print_blocking_gain(plain: Times, blocked: Times) -> None:
    print(
        f"\nBlocked over plain at 1024: {plain.bench_run / blocked.bench_run:.1f}x by `bench-run`, "
        f"{plain.time_evaluator / blocked.time_evaluator:.1f}x by `time_evaluator`, "
        f"{NOTEBOOK_GAIN:.1f}x in the notebook."
    )


def parse_options() -> argparse.Namespace:
    parser = bench_run_parser(__doc__)
    parser.add_argument("--filter", default="*", metavar="GLOB", help="only the cases whose id matches")
    parser.add_argument("--rounds", type=int, default=4, help="turns of each timer on each case (default: 4)")
    parser.add_argument("--time", default="1s", help="bench-run's time for one turn (default: 1s)")
    options = parse_with_bin(parser)
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    subprocess.run([ROOT / "scripts/install-generator", "tvm"], stdout=sys.stderr, check=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        print("Building and checking the cases", file=sys.stderr)
        cases = [case for case in bench_run(options, scratch, options.filter) if "tvm" in case.get("toolchain", {})]
        if not cases:
            sys.exit(f"No TVM kernel matches {options.filter}")
        times = {case["id"]: measure(options, scratch, case) for case in cases}
    print(f"TVM {cases[0]['toolchain']['tvm']['version']}; each time is the median of {options.rounds} turns.\n")
    print_table(cases, times)
    if PLAIN in times and BLOCKED in times:
        print_blocking_gain(times[PLAIN], times[BLOCKED])


if __name__ == "__main__":
    main()
