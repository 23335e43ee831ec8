#!/usr/bin/env python3
"""Uploads runs while the collector is killed again and again and once meets a full disk, then checks the store."""

import argparse
import errno
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from lab import ROOT, Collector, Run, Uploader, make_run, wait_until

CASES = 10


def require(holds: bool, claim: str) -> None:
    print(f"{'ok' if holds else 'FAILED'}: {claim}", flush=True)
    if not holds:
        sys.exit(1)


def fill(path: Path) -> None:
    with path.open("ab", buffering=0) as filler:
        try:
            while True:
                filler.write(bytes(1 << 20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise


class Soak:
    """The runs come in waves, and each fault strikes when half of a wave is still waiting."""

    def __init__(self, collector: Collector, uploaders: list[Uploader]) -> None:
        self.collector, self.uploaders = collector, uploaders
        self.sent: dict[str, Run] = {}
        self.over = threading.Event()
        self.jobs: list[Future[None]] = []
        self.kills_under_load = 0

    def upload(self, uploader: Uploader) -> None:
        while not self.over.wait(0.02):
            if uploader.waiting():
                uploader.flush()

    def waiting(self) -> int:
        for job in self.jobs:
            if job.done():
                job.result()
        return sum(uploader.waiting() for uploader in self.uploaders)

    def add_runs(self, count: int) -> None:
        first, machines = len(self.sent), len(self.uploaders)
        runs = {n: make_run(n % machines, n // machines, CASES) for n in range(first, first + count)}
        for number, run in runs.items():
            self.sent[run["id"]] = run
            self.uploaders[number % machines].add(run)

    def kill_in_wave(self, size: int) -> None:
        self.add_runs(size)
        wait_until(lambda: self.waiting() <= size // 2, "half of a wave has gone")
        self.collector.kill()
        self.kills_under_load += self.waiting() > 0
        self.collector.start()

    def fill_in_wave(self, size: int) -> None:
        filler = self.collector.data.parent / "filler"

        def is_refusing() -> bool:
            fill(filler)  # again, as the collector frees room by folding its log
            return self.collector.answers()[503] >= len(self.uploaders) or not self.waiting()

        fill(filler)
        self.add_runs(size)
        wait_until(is_refusing, "uploads are refused")
        require("disk is full" in self.collector.log.read_text(), "uploads met the full disk")
        require(self.collector.get("api/v1/health")[0] == 503, "the collector said that it was unwell")
        require(self.collector.get("data/index.js")[0] == 200, "the site was served meanwhile")
        filler.unlink()
        wait_until(lambda: not self.waiting(), "the uploads have resumed")
        require(self.collector.get("api/v1/health")[0] == 200, "it recovered without a restart")

    def run(self, runs: int, kills: int) -> None:
        with ThreadPoolExecutor(len(self.uploaders)) as pool:
            self.jobs = [pool.submit(self.upload, uploader) for uploader in self.uploaders]
            try:
                for wave in range(kills + 1):
                    size = runs * (wave + 1) // (kills + 1) - len(self.sent)
                    (self.fill_in_wave if wave == kills // 2 else self.kill_in_wave)(size)
                wait_until(lambda: not self.waiting(), "every spool is empty")
            finally:
                self.over.set()
        self.waiting()


def check_store(collector: Collector, sent: dict[str, Run]) -> None:
    stored = sorted(map(json.loads, collector.report("export").splitlines()), key=lambda run: str(run["id"]))
    wanted = [{"type": "run", **sent[name]} for name in sorted(sent)]
    require(stored == wanted, f"each of the {len(sent):,} runs is stored exactly once, as it was sent")
    with closing(sqlite3.connect(collector.data / "store.sqlite")) as database:
        results = database.execute("SELECT count(*) FROM results").fetchone()[0]
        require(results == len(sent) * CASES, "each of their cases is indexed once")
        require(database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "the integrity check passes")
        require(not database.execute("PRAGMA foreign_key_check").fetchall(), "no row refers to a missing one")


def soak(options: argparse.Namespace, folder: Path) -> None:
    collector = Collector(options.bin.resolve(), folder / "disk/data", folder / "log")
    trial = Soak(collector, [Uploader(collector, folder, number) for number in range(options.uploaders)])
    start = time.perf_counter()
    with collector:
        trial.run(options.runs, options.kills)
    answers = collector.answers()
    print(f"{options.uploaders} uploaders sent {len(trial.sent):,} runs in {time.perf_counter() - start:.0f} s")
    print(f"{options.kills} kills, {trial.kills_under_load} of them with runs on their way")
    print(f"Answers: {dict(sorted(answers.items()))}; a 200 is a run whose first answer was lost")
    print(f"Flushes that gave up and were run again: {sum(uploader.gave_up for uploader in trial.uploaders)}")
    require(set(answers) <= {200, 201, 503}, "no upload was refused for good, or met an internal error")
    check_store(collector, trial.sent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="the programs (default: build/bin)")
    parser.add_argument("--uploaders", type=int, default=50)
    parser.add_argument("--runs", type=int, default=5000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not (options.bin / "bench-run").exists():
        parser.error(f"{options.bin} is not built. Run: cmake -B build && cmake --build build")
    if options.uploaders < 1 or options.kills < 0 or options.runs < options.uploaders * (options.kills + 1):
        parser.error("each uploader needs a run for each kill, and one more")
    if not options.unshared:  # The small disk is mounted where only this process and its children see it.
        as_root = ["--map-root-user"] if os.geteuid() else []
        os.execvp("unshare", ["unshare", "--mount", *as_root, sys.executable, *sys.argv, "--unshared"])
    with tempfile.TemporaryDirectory() as scratch:
        disk = Path(scratch, "disk")
        disk.mkdir()
        subprocess.check_call(["mount", "-t", "tmpfs", "-o", f"size={16_000 + 20 * options.runs}k", "tmpfs", disk])
        try:
            soak(options, Path(scratch))
        finally:
            subprocess.check_call(["umount", "--lazy", disk])


if __name__ == "__main__":
    main()
