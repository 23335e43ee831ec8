#!/usr/bin/env python3
"""Makes a store of 5,000 series by 2,000 commits, and times one more run and a site export in it."""

import hashlib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from peers import bench_run_parser, parse_with_bin

CASES = 1000
SERIES_PER_CASE = 5
REPEATS = 5
STEPS_PER_POINT = 1 / 1000


@dataclass
class Cost:
    seconds: float
    megabytes: float


def commit_id(number: int) -> str:
    return hashlib.sha1(str(number).encode()).hexdigest()


class History:
    """Unpaired series, which cost the most to analyse: 1% of noise, and now and then a step of 10%."""

    def __init__(self, machines: int) -> None:
        self.random = random.Random(1)
        self.machines = machines
        self.metrics = ["time", "latency", "energy", "memory", "traffic"][: SERIES_PER_CASE // machines]
        self.levels = [[1e-4] * (CASES * len(self.metrics)) for _ in range(machines)]
        self.noise = [self.random.gauss(1, 0.01) for _ in range(1 << 18)]
        self.steps = 0
        metrics = ",".join(f'"{name}":{{"value":%.5g,"unit":"s","better":"lower"}}' for name in self.metrics)
        ids = (f"suite/kernel{i // 5}/n={256 << i % 5}" for i in range(CASES))
        self.cases = ",".join(f'{{"id":"{name}","status":"ok","metrics":{{{metrics}}}}}' for name in ids)

    def advance(self, machine: int) -> None:
        levels = self.levels[machine]
        for _ in range(round(len(levels) * STEPS_PER_POINT)):
            levels[self.random.randrange(len(levels))] *= self.random.choice([1.1, 1 / 1.1])
            self.steps += 1

    def run(self, machine: int, number: int, levels: list[float]) -> str:
        moment = (datetime(2024, 1, 1) + timedelta(hours=number)).strftime("%Y-%m-%dT%H:%M:%SZ")
        commit = {"id": commit_id(number), "parents": [commit_id(number - 1)], "depth": number + 1, "time": moment}
        commit |= {"branch": "main", "subject": f"Commit {number}", "author": "Generator"}
        head = {"type": "run", "format": 1, "id": f"run-{machine}-{number}", "machine": {"name": f"lab-{machine}"}}
        values = tuple(map(float.__mul__, levels, self.random.choices(self.noise, k=len(levels))))
        start = json.dumps({**head, "started": moment, "commit": commit}, separators=(",", ":"))
        return f'{start[:-1]},"cases":[{self.cases % values}]}}\n'

    def runs(self, commits: range, late: list[str]) -> Iterator[str]:
        """Holds back a few runs from the middle."""
        held = range(len(commits) // 2, len(commits), len(commits) // 20)[:REPEATS]
        for number in commits:
            for machine in range(self.machines):
                self.advance(machine)
                text = self.run(machine, number, self.levels[machine])
                if machine == 0 and number in held:
                    late.append(text)
                else:
                    yield text


class Store:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder
        folder.mkdir(parents=True)

    def call(self, *words: str | Path, lines: Iterator[str] | None = None) -> Cost:
        start = time.perf_counter()
        command = [self.program, *words, "--data", "store"]
        process = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)
        assert process.stdin
        with process.stdin as stream:
            stream.writelines(lines or [])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"bench-report {words[0]} failed")
        return Cost(time.perf_counter() - start, usage.ru_maxrss / 1000)

    def add_and_analyse(self, run: str) -> float:
        """Listing the newest commit's changes makes the store analyse all that has come."""
        commit = json.loads(run)["commit"]["id"]
        stored = self.call("import", "-", lines=iter([run]))
        return stored.seconds + self.call("changes", "--machine", "lab-0", "--commit", commit).seconds


def measure(store: Store, machines: int, commits: int) -> tuple[float, float]:
    history = History(machines)
    late: list[str] = []
    made = store.call("import", "-", lines=history.runs(range(commits), late))
    analysed = store.call("changes", "--json", "changes.json")
    found = len(json.loads((store.folder / "changes.json").read_text()))
    print(f"{CASES * SERIES_PER_CASE} series by {commits} commits on {machines} machines")
    print(f"  storing all: {made.seconds:.1f} s; analysing and listing all: {analysed.seconds:.1f} s")
    print(f"  changes: {found}, of {history.steps} steps planted")
    newest = [store.add_and_analyse(history.run(0, commits + i, history.levels[0])) for i in range(REPEATS)]
    older = [store.add_and_analyse(run) for run in late]
    for name, times in (("one more run", newest), ("one late run", older)):
        print(f"  {name}: {statistics.median(times):.3f} s (from {min(times):.3f} to {max(times):.3f})", flush=True)
    return statistics.median(newest), statistics.median(older)


def measure_site(store: Store) -> None:
    cost = store.call("site", "site")
    size = sum(path.stat().st_size for path in (store.folder / "site").rglob("*")) / 1e6
    index = (store.folder / "site/data/index.js").stat().st_size / 1e3
    print(f"site export: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB of memory; {size:.0f} MB, the index {index:.0f} kB")


def main() -> None:
    parser = bench_run_parser(__doc__)
    parser.add_argument("--commits", type=int, default=2000)
    parser.add_argument("--machines", type=int, choices=[1, 5], default=5, help="with 1, each case has five metrics")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder in which to leave the store and the site")
    options = parse_with_bin(parser)
    if options.commits < 200 or (options.keep and options.keep.exists()):
        parser.error("--commits must be 200 or more, and --keep must not exist")
    program = (options.bin / "bench-report").resolve()
    with tempfile.TemporaryDirectory() as scratch:
        small = measure(Store(program, Path(scratch, "tenth")), options.machines, options.commits // 10)
        shutil.rmtree(Path(scratch, "tenth"))
        store = Store(program, options.keep or Path(scratch, "whole"))
        large = measure(store, options.machines, options.commits)
        print(f"ten times the history: one more run costs {large[0] / small[0]:.2f}x, a late one {large[1] / small[1]:.2f}x")
        measure_site(store)


if __name__ == "__main__":
    main()
