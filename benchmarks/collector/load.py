#!/usr/bin/env python3
"""Times uploads by 50 machines at once, reads of the site meanwhile, and the memory that oversized bodies cost."""

import argparse
import http.client
import json
import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from lab import ROOT, Collector, Uploader, make_run

MACHINES = 50
MEMORY = 200  # MB, for the flood


def time_reads(collector: Collector, go_on: Callable[[int], bool]) -> str:
    """The index is the first file that the page loads, and depends on every run."""
    times: list[float] = []
    while go_on(len(times)):
        start = time.perf_counter()
        status = collector.get("data/index.js")[0]
        times.append(1e3 * (time.perf_counter() - start))
        if status != 200:
            sys.exit(f"A read got status {status}")
        time.sleep(0.1)
    return f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms, of {len(times)}"


def time_sync(folder: Path) -> float:
    """The disk's own limit: no upload is acknowledged without one."""
    with (folder / "synced").open("wb", buffering=0) as file:
        start = time.perf_counter()
        for _ in range(100):
            file.write(bytes(4096))
            os.fdatasync(file.fileno())
        return (time.perf_counter() - start) / 100


def drain(uploader: Uploader) -> float:
    while uploader.waiting():
        uploader.flush()
    return time.perf_counter()


def import_history(collector: Collector, folder: Path, commits: int, cases: int) -> None:
    runs = (make_run(machine, commit, cases) for commit in range(commits) for machine in range(MACHINES))
    with (folder / "history.jsonl").open("w") as lines:
        lines.writelines(json.dumps({"type": "run", **run}) + "\n" for run in runs)
    collector.report("import", folder / "history.jsonl")
    collector.report("changes")


def measure(programs: Path, folder: Path, runs: int, cases: int, stored: int = 0) -> None:
    collector = Collector(programs, folder / "data", folder / "log")
    uploaders = [Uploader(collector, folder, number) for number in range(MACHINES)]
    if stored:
        import_history(collector, folder, stored // MACHINES, cases)
    for number in range(stored, stored + runs):
        uploaders[number % MACHINES].add(make_run(number % MACHINES, number // MACHINES, cases))
    os.sync()
    print(f"{runs:,} runs of {cases:,} cases, after {stored:,}; a sync takes {1e3 * time_sync(folder):.1f} ms")
    with collector, ThreadPoolExecutor(MACHINES) as pool:
        start = time.perf_counter()
        jobs = [pool.submit(drain, uploader) for uploader in uploaders]
        busy = time_reads(collector, lambda count: not count or not all(job.done() for job in jobs))
        rate = runs / (max(job.result() for job in jobs) - start)
        print(f"  uploads: {rate:.1f} runs/s, {rate * cases:,.0f} results/s; answers {dict(collector.answers())}")
        print(f"  reads meanwhile: {busy}")
        print(f"  reads afterwards: {time_reads(collector, lambda count: count < 9)}")
        print(f"  peak memory: {collector.peak_megabytes():.0f} MB", flush=True)


def put(collector: Collector, token: str, body: bytes | Iterable[bytes]) -> str:
    connection = http.client.HTTPConnection(collector.address)
    try:
        connection.request("PUT", "/api/v1/runs/000000-lab-0", body, {"Authorization": f"Bearer {token}"})
        return str(connection.getresponse().status)
    except ConnectionError:
        return "closed"
    finally:
        connection.close()


def flood(programs: Path, folder: Path) -> None:
    collector = Collector(programs, folder / "data", folder / "log", "--memory", f"{MEMORY}MB")
    token = collector.report("token", "add", "lab-0").strip()
    # Each is just within what may be parsed, and all but one are conflicts, which are parsed again.
    paddings: list[object] = [[{}] * 220_000, [[]] * 280_000, [0] * 1_100_000, [""] * 600_000, "x" * 24_000_000]
    paddings.append({f"{number:x}": 0 for number in range(290_000)})
    within: list[bytes | Iterable[bytes]] = [
        json.dumps({**make_run(0, 0, 1), "padding": each}).encode() for each in paddings
    ]
    over: list[bytes | Iterable[bytes]] = [bytes(100 << 20), [bytes(1 << 20)] * 1000, b"[" + b"{}," * 5_000_000 + b"0]"]
    with collector, ThreadPoolExecutor(MACHINES) as pool:
        print(f"With --memory {MEMORY}MB; idle, it has {collector.peak_megabytes():.0f} MB")
        for name, bodies, at_once in [
            ("over a limit", over * 20, True),
            ("at the limits", within, False),
            ("at the limits", within * 10, True),
        ]:
            send = partial(put, collector, token)
            answers = dict(Counter(pool.map(send, bodies) if at_once else map(send, bodies)))
            manner = f"{MACHINES} at once" if at_once else "in turn"
            print(f"  bodies {name}, {manner}: {answers}; peak {collector.peak_megabytes():.0f} MB", flush=True)


def main() -> None:
    trials: dict[str, Callable[[Path, Path], None]] = {
        "small": partial(measure, runs=5000, cases=10),
        "large": partial(measure, runs=250, cases=1000),
        "old": partial(measure, runs=1000, cases=10, stored=50_000),
        "flood": flood,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="optimised programs (default: build/bin)")
    parser.add_argument("--only", action="append", choices=list(trials))
    parser.add_argument("--folder", type=Path, default=ROOT / "build", help="on the disk to test (default: build)")
    options = parser.parse_args()
    if not (options.bin / "bench-run").exists():
        parser.error(f"{options.bin} is not built. Run: cmake -B build && cmake --build build")
    for name in options.only or trials:
        with tempfile.TemporaryDirectory(dir=options.folder) as scratch:
            trials[name](options.bin.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
