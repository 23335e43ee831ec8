"""Counts equal those of the CPU's trap flag, and the counted call computes what a plain one does."""

import os
import struct
import subprocess

import pytest
from counting import COUNT, cpu_has, is_sanitized, needs_x86, value
from running import CODE, assert_ok, buffer, compile_library

pytestmark = [needs_x86, pytest.mark.slow]

NEEDS = {"avx2": ["avx2", "fma"], "avx512": ["avx512f", "avx512bw", "avx512vl"]}
ALONE = ["plain", "jump_table", "system_call", "strings", "flags_and_red_zone", "all_registers"]
# The sanitizers put code of their own in place of malloc(), qsort(), __tls_get_addr() and longjmp().
INTERCEPTED = ["library_calls", "function_pointers", "thread_locals", "long_jump", "openmp"]
KERNELS = [*ALONE, *INTERCEPTED, *NEEDS]
RUNNABLE = [name for name in KERNELS if cpu_has(*NEEDS.get(name, []))]


@pytest.fixture(scope="module")
def library(shared_bench):
    source = (CODE / "counted.c").read_text()
    return compile_library(shared_bench.folder / "s/counted.so", source, "-O2", "-fopenmp", "-lm")


@pytest.fixture(scope="module")
def cases(shared_bench, library):
    inputs = struct.pack("1024f", *(i * 7919 % 1009 / 64 for i in range(1024)))
    kernels = [{"name": name, "check": {"library": library, "symbol": name, "rtol": 0}} for name in RUNNABLE]
    args = [buffer("x", shape=[1024], file="x.bin"), buffer("y", shape=[1024], role="out")]
    return shared_bench.measure(shared_bench.suite({"x.bin": inputs}, *kernels, library=library, args=args), *COUNT)


@pytest.fixture(scope="module")
def steps(shared_bench, library):
    program = shared_bench.folder / "step"
    subprocess.run(["cc", "-O1", "-D_GNU_SOURCE", CODE / "step.c", "-o", program], check=True)
    env = {**os.environ, "OMP_NUM_THREADS": "1", "OMP_DYNAMIC": "false", "OMP_PROC_BIND": "false"}
    lines = subprocess.check_output([program, library, *RUNNABLE], text=True, env=env).splitlines()
    return {name: int(count) for name, count in map(str.split, lines)}


@pytest.mark.parametrize("name", KERNELS)
def test_the_count_is_that_of_single_stepping(shared_bench, cases, steps, name):
    if name not in RUNNABLE:
        pytest.skip(f"this CPU lacks {name}")
    assert_ok(cases[name])
    count, kinds = value(cases[name]), cases[name]["counts"]
    assert sum(kinds["by_class"].values()) == sum(kinds["by_vector_bits"].values()) == count
    if name == "openmp" and not is_sanitized(shared_bench):  # its team comes from a heap in another state
        assert count == pytest.approx(steps[name], abs=400)
    elif name == "long_jump" and is_sanitized(shared_bench):  # theirs clears the shadow of the whole stack
        assert count > steps[name]
    elif name in INTERCEPTED and is_sanitized(shared_bench):
        assert count == pytest.approx(steps[name], abs=1500)
    else:
        assert count == steps[name]


def test_the_run_file_tells_what_was_executed(cases):
    assert cases["strings"]["counts"]["repeats"] >= 99 + 49 + 100
    assert [cases[name]["counts"]["system_calls"] for name in ("plain", "system_call")] == [0, 1]
    assert list(cases["plain"]["metrics"])[:3] == ["instructions", "l1_misses", "llc_misses"]
    for name, bits, gathers in [("avx2", "256", 128), ("avx512", "512", 2 * 64)]:
        if name in RUNNABLE:
            assert cases[name]["counts"]["by_class"]["gather"] == gathers
            assert cases[name]["counts"]["by_vector_bits"][bits] > 2 * gathers
