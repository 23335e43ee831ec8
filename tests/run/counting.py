"""What the tests of --engine count share."""

import platform
from pathlib import Path

import pytest

needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 is counted")
COUNT = ("--engine", "count")


def cpu_has(*features):
    return set(features) <= set(Path("/proc/cpuinfo").read_text().split())


def value(case, metric="instructions"):
    assert case["status"] == "ok" and metric in case["metrics"], case
    return case["metrics"][metric]["value"]


def is_sanitized(bench):
    return b"libasan" in (bench.programs / "bench-worker").read_bytes()
