"""Wherever a kernel's work runs, it is counted, or the count is absent with the reason."""

import struct
import subprocess

import pytest
from counting import COUNT, needs_x86, value
from running import CODE, assert_ok, scalar

pytestmark = [needs_x86, pytest.mark.slow]

COUNTED = ["exception", "new_thread", "thread_pool", "generated_once"]
REASONS = {
    "child_process": "another process",
    "signal_handler": "signals",
    "differs_by_process": "does not repeat",
    "wrong_when_counted": "only while counted, the return value is 2, expected 1",
}


@pytest.fixture(scope="module")
def cases(shared_bench):
    kernels = [{"name": name, "params": {"n": [1000, 2000]}} for name in COUNTED]
    kernels += [{"name": name, "params": {"n": [1000]}} for name in REASONS]
    top = {"library": "flow.so", "args": [scalar("n", "int64", "n")], "returns": "int32"}
    suite = shared_bench.suite({"1.bin": struct.pack("i", 1)}, *kernels, **top, check={"files": {"return": "1.bin"}})
    flags = ["-O1", "-fopenmp", "-shared", "-fPIC"]
    subprocess.run(["c++", *flags, CODE / "control_flow.cpp", "-o", suite / "flow.so"], check=True)
    return shared_bench.measure(suite, *COUNT)


@pytest.mark.parametrize("name", COUNTED)
def test_added_work_is_counted_exactly(cases, name):
    less, more = cases[f"{name}/n=1000"], cases[f"{name}/n=2000"]
    assert_ok(less, more)
    assert value(more) - value(less) == 2 * 1000


@pytest.mark.parametrize("name", ["new_thread", "thread_pool"])
def test_misses_of_threads_are_absent(cases, name):
    case = cases[f"{name}/n=1000"]
    assert "threads" in case["absent"]["l1_misses"] and "l1_misses" not in case["metrics"]


@pytest.mark.parametrize("name", REASONS)
def test_what_cannot_be_counted_is_absent_with_the_reason(cases, name):
    case = cases[f"{name}/n=1000"]
    assert REASONS[name] in case["absent"]["instructions"]
    assert not case.get("metrics") and "counts" not in case
