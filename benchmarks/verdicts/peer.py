"""One trial of Google Benchmark: ten repetitions of the base, ten of the head, then compare.py's U test."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cells import Cell
from programs import HERE, SIDES, side_folder

REPETITIONS = 10
ALPHA = 0.05
DEFAULT_MIN_TIME = 0.5
# Google Benchmark aims a repetition at 1.4 times min_time, and first spends about half of one finding the count.
MIN_TIMES_A_SIDE = 1.4 * REPETITIONS + 0.5
DEFAULT_SECONDS = 2 * MIN_TIMES_A_SIDE * DEFAULT_MIN_TIME

Json = dict[str, Any]


class UTest:
    """The other end of u_test.py."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self.requests, self.replies = process.stdin, process.stdout
        if not self.replies.readline():
            raise SystemExit("compare.py did not load. It needs the packages libbenchmark-tools and python3-scipy.")

    def p_values(self, base: Json, head: Json) -> Json:
        print(json.dumps([base, head]), file=self.requests, flush=True)
        reply: Json = json.loads(self.replies.readline())
        return reply


@contextmanager
def u_test() -> Iterator[UTest]:
    # The system's Python is the one that has compare.py's SciPy. Its own process group spares it a Ctrl-C.
    command: list[str | Path] = ["/usr/bin/python3", "-B", HERE / "u_test.py"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, start_new_session=True) as process:
        yield UTest(process)


def run_side(folder: Path, kernel: str, cpus: list[int], seconds: float | None) -> Json:
    flags = [f"--benchmark_filter=^{kernel}/", f"--benchmark_repetitions={REPETITIONS}", "--benchmark_format=json"]
    if seconds:
        flags.append(f"--benchmark_min_time={seconds / MIN_TIMES_A_SIDE:f}")
    command: list[str | Path] = ["taskset", "-c", ",".join(map(str, cpus)), folder / "peer", *flags]
    env = os.environ | {"OMP_NUM_THREADS": str(len(cpus)), "OMP_PROC_BIND": "true"}
    output: Json = json.loads(subprocess.run(command, env=env, capture_output=True, check=True).stdout)
    return output


def median_seconds(output: Json, clock: str) -> float:
    nanoseconds: list[float] = [run[clock] for run in output["benchmarks"] if run["run_type"] == "iteration"]
    return statistics.median(nanoseconds) * 1e-9


def judge(base: Json, head: Json, clock: str, p_value: float) -> Json:
    ratio = median_seconds(head, clock) / median_seconds(base, clock)
    # A U test that finds nothing does not show that the sides are the same.
    verdict = "inconclusive" if p_value >= ALPHA else "slower" if ratio > 1 else "faster"
    return {"verdict": verdict, "ratio": ratio, "p": p_value}


def trial(test: UTest, work: Path, cell: Cell, cpus: list[int], seconds: float | None) -> Json:
    start = time.perf_counter()
    if cell.kernel == "empty":
        output = run_side(side_folder(work, cell, "base"), cell.kernel, cpus, seconds)
        return {"wall": time.perf_counter() - start, "cpus": cpus, "call": median_seconds(output, "real_time")}
    each = seconds / 2 if seconds else None
    base, head = (run_side(side_folder(work, cell, side), cell.kernel, cpus, each) for side in SIDES)
    p_values = test.p_values(base, head)
    return {
        "wall": time.perf_counter() - start,
        "cpus": cpus,
        "call": median_seconds(head, "real_time"),
        **judge(base, head, "real_time", p_values["time_pvalue"]),
        "by_cpu_time": judge(base, head, "cpu_time", p_values["cpu_pvalue"]),
    }
