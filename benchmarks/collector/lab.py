"""A collector, machines that upload to it with bench-run flush, and their runs."""

import http.client
import json
import os
import random
import re
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 600  # seconds; only a hang comes near it
Run = dict[str, Any]


def make_run(machine: int, commit: int, cases: int) -> Run:
    """The same arguments give the same run. Each case has 1% of noise, and a step of 10% every 200 commits."""
    noise = random.Random(f"{machine} {commit}")
    when = (datetime(2026, 1, 1, tzinfo=timezone.utc) + timedelta(hours=commit)).strftime("%Y-%m-%dT%H:%M:%SZ")

    def case(number: int) -> Run:
        level = 1e-4 * (1.1 if (commit + 37 * number) // 200 % 2 else 1)
        samples = sorted(round(level * noise.gauss(1, 0.01), 10) for _ in range(7))
        metric = {"value": samples[3], "unit": "s", "better": "lower", "samples": samples}
        return {"id": f"soak/k{number}", "status": "ok", "checked": True, "metrics": {"time": metric}}

    return {
        "format": 1,
        "id": f"{commit:06}-lab-{machine}",
        "project": "soak",
        "started": when,
        "machine": {"name": f"lab-{machine}"},
        "commit": {"id": f"{commit + 1:040x}", "parents": [f"{commit:040x}"], "branch": "main", "time": when},
        "cases": [case(number) for number in range(cases)],
    }


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting until {what}")
        time.sleep(0.01)


class Collector:
    """It keeps its port from one start to the next."""

    def __init__(self, programs: Path, data: Path, log: Path, *options: str) -> None:
        self.programs, self.data, self.log, self.options = programs, data, log, options
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reservation.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.reservation.getsockname()[1]}"

    def command(self, *words: str | Path) -> list[str | Path]:
        return [self.programs / "bench-report", *words, "--data", self.data]

    def report(self, *words: str | Path) -> str:
        return subprocess.check_output(self.command(*words), text=True)

    def start(self) -> None:
        with self.log.open("a") as log:
            command = self.command("serve", "--listen", self.address, *self.options)
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log)
        assert self.process.stdout
        with self.process.stdout as output:
            if not output.readline():
                sys.exit(f"The collector did not start:\n{self.log.read_text()[-2000:]}")

    def kill(self) -> None:
        if self.process.poll() is not None:
            sys.exit(f"The collector had died by itself:\n{self.log.read_text()[-2000:]}")
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> "Collector":
        self.start()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.process.terminate()
        if self.process.wait(PATIENCE) and not failure:
            sys.exit(f"The collector did not stop cleanly:\n{self.log.read_text()[-2000:]}")

    def get(self, path: str) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE)
        try:
            connection.request("GET", f"/{path}")
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()

    def answers(self) -> Counter[int]:
        """How often each status was given to an upload."""
        return Counter(map(int, re.findall(r"^PUT \S+ (\d+)", self.log.read_text(), re.MULTILINE)))

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


class Uploader:
    def __init__(self, collector: Collector, folder: Path, machine: int) -> None:
        self.collector = collector
        self.data = folder / f"lab-{machine}"
        self.spool = self.data / "spool"
        self.spool.mkdir(parents=True)
        self.token = collector.report("token", "add", f"lab-{machine}").strip()
        self.gave_up = 0

    def add(self, run: Run) -> None:
        (self.data / "partial").write_text(json.dumps(run))
        (self.data / "partial").rename(self.spool / f"{run['id']}.json")

    def waiting(self) -> int:
        return len(os.listdir(self.spool))

    def flush(self) -> None:
        """Status 3 leaves the runs for the next flush. Any other failure is a fault."""
        words = ["flush", "--upload", f"http://{self.collector.address}", "--data", str(self.data)]
        environment = {**os.environ, "BENCH_TOKEN": self.token, "no_proxy": "*"}
        done = subprocess.run([self.collector.programs / "bench-run", *words], env=environment, capture_output=True)
        if done.returncode not in (0, 3):
            raise RuntimeError(f"bench-run flush ended with status {done.returncode}: {done.stderr.decode()}")
        self.gave_up += done.returncode == 3
