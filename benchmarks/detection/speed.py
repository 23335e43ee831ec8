"""CPU time. Ours is that of the whole program, JSON included; asv's is that of one call in a running Python."""

import math
import random
import resource
import time
from pathlib import Path
from statistics import median

from asv.step_detect import detect_steps
from common import Series, detect

POINTS = 10_000


def simulated(count: int, seed: int) -> Series:
    """1% noise, spikes, and a step of 5% in every 500 points or so."""
    rng = random.Random(seed)
    level, values = 1.0, []
    for _ in range(count):
        if rng.random() < 0.002:
            level *= 1.05 ** rng.choice((1, -1))
        values.append(level * math.exp(rng.gauss(0, 0.01)) * (1.3 if rng.random() < 0.03 else 1))
    return {"name": f"simulated-{seed}", "values": values}


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def our_seconds(program: Path, series: Series) -> float:
    times = []
    for _ in range(3):
        start = children_seconds()
        detect(program, [series])
        times.append(children_seconds() - start)
    return median(times)


def asv_seconds(series: Series) -> float:
    start = time.process_time()
    detect_steps(series["values"])
    return time.process_time() - start


def report_against_asv(program: Path, label: str, series: list[Series]) -> None:
    cut = [one | {"values": one["values"][:POINTS]} for one in series if len(one["values"]) >= POINTS]
    pairs = [(our_seconds(program, one), asv_seconds(one)) for one in cut]
    ours, theirs = (median(times) for times in zip(*pairs, strict=True))
    ratios = [asv / own for own, asv in pairs]
    print(f"{POINTS:,} points, {len(cut)} {label}: {ours * 1e3:.1f} ms, asv {theirs * 1e3:.0f} ms (medians)")
    print(f"  asv takes {median(ratios):.0f} times as long; at the least {min(ratios):.0f} times")


def report_growth(program: Path) -> None:
    for count in (POINTS, 10 * POINTS, 100 * POINTS):
        seconds = our_seconds(program, simulated(count, 1))
        print(f"{count:>9,} simulated points: {seconds * 1e3:.1f} ms, {seconds / count * 1e6:.2f} µs a point")
