"""One trial of the sweep: a slower commit's run meets a fault, another run follows, and nothing may be lost."""

import json
import shutil
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from pairing import taking, virtual_clock
from running import Bench, Repository, compile_library, suite_text
from tracking import Collector, exported, report

SHIM = Path(__file__).parent / "code/faults.c"
# What runs after the fault: the same commit, a later one that changes only the docs, or `history` over both.
NEXT_RUNS = ("docs", "same", "history")


class Operation(NamedTuple):
    """A line of the shim's log."""

    effect: str
    call: str
    path: str

    def __str__(self):
        return " ".join(self)


class Fault(NamedTuple):
    """Strikes the `number`th time that `operation` is done, or without one at the `number`th operation of all."""

    kind: str
    number: int
    operation: Operation | None = None

    def variables(self):
        only = {"FAULT_OPERATION": str(self.operation)} if self.operation else {}
        return {"FAULT": self.kind, "FAULT_NUMBER": str(self.number), **only}


def printing(name):
    """A kernel that takes as many microseconds as its file says."""
    metric = {"name": "time", "pattern": "([0-9]+)", "unit": "us"}
    return {"name": name, "kind": "command", "command": ["cat", name], "metrics": [metric]}


class Scenario:
    """A project whose first two commits are measured and uploaded. The third, `guilty`, doubles the time of s/slow.

    As a command, that case comes before s/other, and as a compiled kernel after it.
    """

    def __init__(self, folder, compiled=False):
        self.folder, self.saved = folder.resolve() / "state", folder / "saved"
        self.bench, self.repository = Bench(folder.resolve()), Repository(folder / "project")
        self.bench.data, self.collected, self.log = (self.folder / name for name in ("data", "collected", "log"))
        self.shim = compile_library(folder / "faults.so", SHIM.read_text(), "-D_GNU_SOURCE", "-ldl")
        if compiled:
            kernels = [printing("other"), {"name": "slow", "source": "slow.c", "env": virtual_clock(self.bench)}]
            fast, slow = ({"s/slow.c": taking(time, "slow")} for time in (1000, 2000))
        else:
            kernels = [printing("slow"), printing("other")]
            fast, slow = ({"s/slow": str(time)} for time in (1000, 2000))
        self.before = []
        with Collector(self.collected) as collector:
            for files in ({"s/suite.toml": suite_text(*kernels), "s/other": "500", **fast}, {"README": "One"}):
                self.before.append(self.repository.commit(files))
                self.run(collector)
        self.guilty = self.repository.commit(slow)
        self.docs = self.repository.commit({"README": "Two"})
        self.token = collector.token
        self.folder.rename(self.saved)

    def run(self, collector, *words, status=0, variables=None):
        usual = self.bench.env
        self.bench.env = {**usual, "BENCH_TOKEN": collector.token, **(variables or {})}
        try:
            options = ("--time", "10ms", "--machine", "lab-1", "--upload", collector.url)
            return self.bench.run(*words, "project/s", *options, status=status)
        finally:
            self.bench.env = usual

    def restore(self):
        """To the same path, which the build cache may know, and with its hard links."""
        shutil.rmtree(self.folder, ignore_errors=True)
        subprocess.run(["cp", "--archive", self.saved, self.folder], check=True)
        self.repository.git("reset", "--hard", self.guilty)

    def run_with_shim(self, collector, variables, status):
        shim = {"LD_PRELOAD": str(self.shim), "ASAN_OPTIONS": "verify_asan_link_order=0"}
        shim |= {"FAULT_FOLDER": str(self.bench.data), "FAULT_LOG": str(self.log)}
        return self.run(collector, "--upload-wait", "1ms", status=status, variables=shim | variables)

    def operations(self):
        """Those of the guilty commit's run, when nothing goes wrong."""
        self.restore()
        with Collector(self.collected, token=self.token) as collector:
            self.run_with_shim(collector, {}, status=1)
        return [Operation(*line.split(" ", 2)) for line in self.log.read_text().splitlines()]

    def faulted_operation(self):
        """The last trial's, or None if its run ended before the fault."""
        lines = self.log.read_text().splitlines()
        return lines[lines.index("fault") - 1] if "fault" in lines else None

    def trial(self, fault, next_run):
        self.restore()
        with Collector(self.collected, token=self.token) as collector:
            faulted = self.run_with_shim(collector, fault.variables(), status=None)
            if next_run != "same":
                self.repository.git("reset", "--hard", self.docs)
            words = ("history", f"{self.before[-1]}..") if next_run == "history" else ()
            clean = self.run(collector, *words, status=None)
        try:
            self.check_statuses(fault, faulted.returncode, next_run, clean.returncode)
            self.check_runs(next_run)
            for data in (self.bench.data, self.collected):
                self.check_changes(data, was_seen=fault.kind in ("kill", "term") and "slower" in faulted.stdout)
        except AssertionError as error:
            outputs = (f"-> {done.returncode}\n{done.stdout}{done.stderr}" for done in (faulted, clean))
            raise AssertionError("\n".join((str(error), *outputs))) from None

    @staticmethod
    def check_statuses(fault, faulted, next_run, clean):
        allowed = {"kill": (-9, 128 + 9), "term": (-15,)}.get(fault.kind, (2, 3))
        assert faulted in (1, *allowed), "the faulted run passed or crashed"
        assert clean in (0, 1), "the next run did not get over the fault"
        assert clean == 1 or next_run != "same", "a retry made the regression pass"

    def check_runs(self, next_run):
        with closing(sqlite3.connect(self.bench.data / "store.sqlite")) as store:
            assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        here, there = (sorted(exported(data), key=lambda run: run["id"]) for data in (self.bench.data, self.collected))
        assert [run["id"] for run in here] == [run["id"] for run in there], "the store and the collector differ"
        assert here == there, "a run differs between the store and the collector"
        counts = Counter(run["commit"]["id"] for run in here)
        most = Counter([*self.before, self.guilty])
        most.update({"same": [self.guilty], "docs": [self.docs], "history": [self.guilty, self.docs]}[next_run])
        assert counts <= most, "a run is stored twice"
        assert all(counts[commit] for commit in self.before), "an earlier run is lost"
        assert not list(self.bench.data.glob("spool/[!.]*")), "a run stays in the spool"

    def check_changes(self, data, was_seen):
        """`was_seen`: the faulted run had finished the slower case, so its commit must be known."""
        changes = json.loads(report(data, "changes", "--json", "-").stdout)
        names = {self.before[0]: "first", self.before[1]: "parent", self.guilty: "guilty", self.docs: "docs"}
        found = [(c["case"], c["kind"], c["open"], names.get(c["from"]), names[c["commit"]]) for c in changes]
        ends = ["guilty"] if was_seen else ["guilty", "docs"]
        assert found in [[("s/slow", "step", True, "parent", end)] for end in ends], f"{data.name} has {found}"
        assert changes[0]["ratio"] == 2
        assert changes[0]["blamed"] == (changes[0]["commit"] == self.guilty)
