"""Long calls that run in slices, on the real clock. The tests look at how the sides ran, and at no speed."""

import pytest
from pairing import assert_incomparable, compare
from running import CPUS, buffer

# Copies x to y, after so many milliseconds of its own CPU time. A signal may come at any point of that.
SOURCE = """#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return 1e3 * time.tv_sec + 1e-6 * time.tv_nsec;
}
static void spin(clockid_t clock, double milliseconds) {
    for (double end = now(clock) + milliseconds; now(clock) < end;) {}
}
static void work(double milliseconds) { spin(CLOCK_THREAD_CPUTIME_ID, milliseconds); }
static int is_sliced(void) {
    struct sigaction action;
    sigaction(SIGRTMAX - 2, NULL, &action);
    return action.sa_handler != SIG_DFL;
}
static void ignore(int number) { (void)number; }
void f(float *x, float *y) {
    for (int i = 0; i < 8; i++) y[i] = x[i];
    %s;
}
"""
ARGS = [buffer("x", shape=[8]), buffer("y", shape=[8], role="out")]
pytestmark = pytest.mark.slow


def compare_bodies(bench, base, head, status=None, **keys):
    for folder, body in (("old", base), ("new", head)):
        kernel = {"name": "f", "source": "f.c", "args": ARGS, "check": {"source": "copy.c", "symbol": "f"}, **keys}
        bench.suite({"f.c": SOURCE % body, "copy.c": SOURCE % ""}, kernel, folder=folder)
    return compare(bench, "old", "new", "--measure-same-code", status=status)["cases"][0]


def test_each_side_is_charged_its_own_time(bench):
    case = compare_bodies(bench, "work(20)", "work(20.6)", status=1)
    comparison = case["comparison"]
    assert comparison["sliced"] and comparison["ratio"] == pytest.approx(1.03, abs=0.005)
    assert 3 <= len(case["metrics"]["time"]["samples"]) < comparison["pairs"]


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_so_is_a_kernel_with_threads(bench):
    body = '_Pragma("omp parallel") work(%s)'
    keys = {"cflags": "-fopenmp", "params": {"threads": [2]}}
    case = compare_bodies(bench, body % 20, body % 20.6, **keys)
    assert case["status"] == "ok" and case["comparison"]["verdict"] not in ("same", "faster")


@pytest.mark.parametrize(
    "head",
    [
        "work(20); usleep(2000)",
        "work(20); if (is_sliced()) usleep(100)",
        "signal(SIGRTMAX - 2, ignore); work(20)",
        "work(20); static sigset_t all; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, NULL); work(40 * is_sliced())",
    ],
    ids=["sleeps", "sleeps-in-slices", "takes-the-signal", "blocks-the-signal"],
)
def test_whole_calls_decide_for_a_kernel_that(bench, head):
    comparison = compare_bodies(bench, "work(20)", head)["comparison"]
    assert "sliced" not in comparison and comparison["pairs"] >= 8


@pytest.mark.parametrize(
    ("milliseconds", "fault", "status", "message"),
    [
        (10, "abort()", "crashed", "SIGABRT"),
        (10, "x[1] = 9", "wrong", "x[1]"),
        (110, "y[2] += 1", "wrong", "y[2]"),
        (10, "for (;;) {}", "timeout", "timeout"),
    ],
)
def test_a_fault_in_slices_is_that_of_its_own_side(bench, milliseconds, fault, status, message):
    sound, faulty = f"work({milliseconds})", f"work({milliseconds}); if (is_sliced()) {fault}"
    case = compare_bodies(bench, sound, faulty, status=1, timeout="1s")
    assert case["status"] == status and message in case["message"]
    if status != "timeout":
        assert_incomparable(compare_bodies(bench, faulty, sound), message)
