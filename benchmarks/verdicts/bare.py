"""One trial of the bare alternating loop, which shows what the machine's noise allows."""

import math
import os
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from cells import Cell
from programs import KERNELS, side_folder

MOST_BLOCKS = 20
# Student's t for a 99% interval, near enough from 8 blocks on.
T_99 = 3.0


def time_pairs(work: Path, cell: Cell, cpus: list[int], seconds: float) -> list[tuple[float, float]]:
    """The seconds of the base's and the head's call."""
    shapes = re.findall(r"shape = \[(.*?)\]", (KERNELS / cell.kernel / "suite.toml").read_text())
    library = side_folder(work, cell, "base") / "kernel.so"
    words = [work / "bare", library, cell.kernel, seconds, cell.extra, cell.block]
    words += [math.prod(map(int, shape.split(","))) for shape in shapes]
    env = os.environ | {"OMP_NUM_THREADS": str(len(cpus)), "OMP_PROC_BIND": "true"}
    command = ["taskset", "-c", ",".join(map(str, cpus)), *map(str, words)]
    lines = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout.splitlines()
    return [(float(base), float(head)) for base, head in map(str.split, lines)]


def trial(work: Path, cell: Cell, cpus: list[int], seconds: float) -> dict[str, Any]:
    """Each stretch of time gives the median of its ratios, and the interval is over those."""
    start = time.perf_counter()
    logs = [math.log(head / base) for base, head in time_pairs(work, cell, cpus, seconds)]
    count = min(MOST_BLOCKS, len(logs))
    blocks = [statistics.median(logs[i * len(logs) // count : (i + 1) * len(logs) // count]) for i in range(count)]
    middle = statistics.fmean(blocks)
    half = T_99 * statistics.stdev(blocks) / math.sqrt(count) if count > 1 else 1
    threshold = float((cell.threshold or "0.5%").rstrip("%")) / 100
    is_change = abs(middle) > max(half, threshold)
    return {
        "wall": time.perf_counter() - start,
        "verdict": "inconclusive" if not is_change else "slower" if middle > 0 else "faster",
        "ratio": math.exp(middle),
        "low": math.exp(middle - half),
        "high": math.exp(middle + half),
    }


def seconds_of_call(work: Path, cell: Cell, cpus: list[int]) -> float:
    return statistics.median(base for base, _ in time_pairs(work, cell, cpus, 0.3))
